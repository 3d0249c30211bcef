/* Saving the programs that are built, so that other compilers can be given them.
 *
 * TEST_LAYER_SAVES names a directory.  Each program becomes DIGEST.cl there, with its flags in
 * DIGEST.flags.  A launch leaves an empty file DIGEST.KERNEL.BYTES.launch, which says how much
 * local memory its arguments took. */
#include "layer/internal.h"

static void
save (const char *stem, const char *suffix, const char *text)
{
  g_autofree char *path = g_strconcat (stem, suffix, NULL);
  g_autoptr (GError) error = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_set_contents (path, text, -1, &error))
    g_error ("TEST_LAYER_SAVES: %s", error->message);
}

void
save_program (cl_program program, const char *options)
{
  const char *dir = g_getenv ("TEST_LAYER_SAVES");
  g_autofree char *source = NULL;
  g_autofree char *digest = NULL;
  g_autofree char *stem = NULL;
  size_t size = 0;

  if (dir == NULL
      || below.clGetProgramInfo (program, CL_PROGRAM_SOURCE, 0, NULL, &size) != CL_SUCCESS
      || size <= 1)
    return;
  source = g_malloc0 (size + 1);
  below.clGetProgramInfo (program, CL_PROGRAM_SOURCE, size, source, NULL);
  digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, source, -1);
  stem = g_strdup_printf ("%s/%.12s", dir, digest);
  save (stem, ".flags", options != NULL ? options : "");
  save (stem, ".cl", source);

  g_mutex_lock (&state_lock);
  if (handle_find (program) != NULL)
    handle_find (program)->saved_as = g_intern_string (stem);
  g_mutex_unlock (&state_lock);
}

void
save_launch (cl_kernel kernel)
{
  g_autofree char *suffix = NULL;
  const char *stem = NULL;
  const Handle *known;
  char name[200] = "";
  size_t bytes = 0;

  g_mutex_lock (&state_lock);
  if ((known = handle_find (kernel)) != NULL && (stem = known->saved_as) != NULL)
    for (guint i = 0; known->arguments != NULL && i < known->arguments->len; i++)
      bytes += g_array_index (known->arguments, Argument, i).local_bytes;
  g_mutex_unlock (&state_lock);
  if (stem == NULL)
    return;
  below.clGetKernelInfo (kernel, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
  suffix = g_strdup_printf (".%s.%zu.launch", name, bytes);
  save (stem, suffix, "");
}
