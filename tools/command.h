/* What the subcommands of clwrap share.  A new one is a function here and a row in clwrap.c. */
#pragma once

#include <clwrap.h>

/* Exit statuses. */
enum
{
  STATUS_OK = 0,
  STATUS_FAILED = 1,
  STATUS_USAGE = 2,
};

/* argv[0] is the subcommand's name. */
int command_devices (int argc, char **argv);
int command_build (int argc, char **argv);
int command_embed (int argc, char **argv);
int command_run (int argc, char **argv);
int command_tune (int argc, char **argv);
int command_cache (int argc, char **argv);
int command_tuning (int argc, char **argv);
int command_selftest (int argc, char **argv);

/* Parses the options and leaves the operands in *operands.  On failure, says why.  entries, which
 * may be NULL, are the command's own; see also build-settings.h. */
gboolean command_parse (int argc, char **argv, const char *synopsis, const char *summary,
                        const GOptionEntry *entries, gpointer data, GStrv *operands);

/* These print to standard error, and return the status to exit with. */
int command_usage_error (const char *format, ...) G_GNUC_PRINTF (1, 2);
int command_fail (const GError *error);

/* Shows one line of progress, if standard error is a terminal.  NULL removes it. */
void command_show_progress (const char *text);

/* Whether both paths lead to one file that exists. */
gboolean is_same_file (const char *path, const char *other);

/* Cells are added row by row; the first row is the heading. */
typedef struct
{
  const char *alignment; /* l or r for each column */
  GPtrArray *cells;
} Table;

Table table_new (const char *alignment);
void table_add (Table *table, const char *format, ...) G_GNUC_PRINTF (2, 3);
void table_add_size (Table *table, guint64 bytes);
void table_add_heading (Table *table, const char *const *titles);
void table_print (const Table *table);
void table_clear (Table *table);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Table, table_clear)

/* Text that cannot steer a terminal: control characters, but those in `kept`, become \xNN. */
char *escape_text (const char *text, const char *kept);

/* "1.5 MiB", with a plain space. */
char *format_size (guint64 bytes);
