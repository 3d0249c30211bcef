/* The library as a plug-in.  This program does not link it, and so does without support.h. */
#include <clwrap.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "layer/layer.h"

#define SONAME "libclwrap.so.0"

/* A function of the library, with the type that its header gives it. */
#define CALL(library, function) ((__typeof__ (function) *) find (library, #function))

static gpointer
find (gpointer library, const char *name)
{
  gpointer symbol = dlsym (library, name);

  g_assert_nonnull (symbol);
  return symbol;
}

/* Returns an error, to be looked at when the library has been closed. */
static gpointer
use (gpointer library)
{
  const int seven = 7;
  GError *error = NULL;
  ClwrapContext *context = CALL (library, clwrap_context_new) (NULL, &error);
  ClwrapArray *array;
  int value = 0;

  g_assert_no_error (error);
  array = CALL (library, clwrap_array_new) (context, CLWRAP_INT, 100, &error);
  g_assert_no_error (error);
  g_assert_true (CALL (library, clwrap_array_fill) (array, context, &seven, NULL));
  g_assert_true (CALL (library, clwrap_array_read) (array, 99, 1, &value, NULL));
  g_assert_cmpint (value, ==, 7);
  g_assert_false (CALL (library, clwrap_array_read) (array, 100, 1, &value, &error));
  CALL (library, clwrap_array_unref) (array);
  CALL (library, clwrap_context_unref) (context);
  return error;
}

static void
test_open_and_close (void)
{
  pid_t child;
  int status;

  g_assert_null (dlopen (SONAME, RTLD_NOW | RTLD_NOLOAD));
  for (int round = 0; round < 3; round++)
    {
      g_autoptr (GError) error = NULL;
      gpointer library;

      layer_reset ();
      if ((library = dlopen (SONAME, RTLD_NOW | RTLD_LOCAL)) == NULL)
        g_error ("%s", dlerror ());
      g_assert_cmpuint (layer_count (LAYER_CALLS), ==, 0);
      error = g_thread_join (g_thread_new ("user", use, library));
      g_assert_cmpuint (layer_count (LAYER_LIVE_HANDLES), ==, 0);

      layer_reset ();
      g_assert_cmpint (dlclose (library), ==, 0);
      g_assert_cmpuint (layer_count (LAYER_CALLS), ==, 0);
      g_assert_nonnull (strstr (g_quark_to_string (error->domain), "clwrap"));
    }

  /* The library's fork handler must not be left dangling. */
  if ((child = fork ()) == 0)
    _exit (0);
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  /* PoCL needs a directory that it can write to, though nothing is compiled here. */
  g_setenv ("POCL_CACHE_DIR", g_get_tmp_dir (), FALSE);
  layer_install ();
  g_test_add_func ("/dlopen/open-and-close", test_open_and_close);
  return g_test_run ();
}
