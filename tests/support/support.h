/* What every test program shares. */
#pragma once

#include <clwrap.h>

G_BEGIN_DECLS

/* Starts GTest, and points every cache at a scratch directory.  PoCL shows two devices. */
void support_init (int *argc, char ***argv);

/* Runs the tests, and removes the scratch directory. */
int support_run (void);

/* A new, empty directory inside the scratch directory. */
char *support_make_dir (void);

/* Writes a file below dir, making its parents, and returns its path.  length may be -1. */
char *support_write_file (const char *dir, const char *name, const char *contents, gssize length);

/* The path of a file that lies in tests/, or beside the installed tests. */
char *support_data_path (const char *name);

/* A context on the default device.  A missing driver fails the test. */
ClwrapContext *support_context (void);

/* Skips the test, naming the feature, and returns TRUE if the device does not have it. */
gboolean support_lacks (ClwrapContext *context, const char *feature);

/* Sets LC_NUMERIC to a locale that writes 0,5. */
void support_use_decimal_comma (void);

/* Whether the default device is Oclgrind's simulator, which is some hundred times slower. */
gboolean support_is_simulated (void);

/* Skips the test, and returns TRUE, if threads cannot share the default device's driver. */
gboolean support_lacks_threads (void);

/* Collects what the library logs, until support_log_end() returns it, one message to a line. */
void support_log_begin (void);
char *support_log_end (void);

void support_check_error (const char *file, int line, gboolean succeeded, GError **error,
                          ClwrapError code, const char *pattern);
void support_check_match (const char *file, int line, const char *text, const char *pattern);

/* These two need a `GError *error` in scope, and expect the call to be given its address. */
#define assert_ok(call)                          \
  G_STMT_START                                   \
  {                                              \
    gboolean succeeded_ = (call) ? TRUE : FALSE; \
    g_assert_no_error (error);                   \
    g_assert_true (succeeded_);                  \
  }                                              \
  G_STMT_END

/* The message must match the glob pattern.  Clears the error. */
#define assert_fails(call, code, pattern) \
  support_check_error (__FILE__, __LINE__, (call) ? TRUE : FALSE, &error, code, pattern)

/* g_assert_cmpmem() keeps sizes in an int. */
#define assert_bytes(actual, expected, size) \
  g_assert_cmpint (memcmp ((gconstpointer) (actual), (gconstpointer) (expected), size), ==, 0)

#define assert_matches(text, pattern) support_check_match (__FILE__, __LINE__, text, pattern)

G_END_DECLS
