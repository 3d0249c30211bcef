/* A picture's grey values, put through a look-up table that raises the contrast, with no kernel. */
#include <clwrap.h>

#define N_PIXELS ((gsize) 640 * 480)

static gboolean
to_grey (const guint8 *rgba, const guint8 table[256], guint8 *grey, GError **error)
{
  g_autoptr (ClwrapContext) context = NULL;
  g_autoptr (ClwrapArray) picture = NULL;
  g_autoptr (ClwrapArray) out = NULL;

  return (context = clwrap_context_new (NULL, error))
         && (picture = clwrap_array_new_copy (context, CLWRAP_VECTOR (CLWRAP_UCHAR, 4), N_PIXELS,
                                              rgba, error))
         && (out = clwrap_array_new (context, CLWRAP_UCHAR, N_PIXELS, error))
         && clwrap_map (context, out, "table[(77 * a.x + 150 * a.y + 29 * a.z) / 256]", error,
                        picture, clwrap_named ("table", clwrap_host_in (table, 256)))
         && clwrap_array_read (out, 0, N_PIXELS, grey, error);
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree guint8 *rgba = g_malloc (4 * N_PIXELS);
  g_autofree guint8 *grey = g_malloc (N_PIXELS);
  guint8 table[256];
  gsize n_wrong = 0;

  for (int k = 0; k < 256; k++)
    table[k] = (guint8) (k * k * (765 - 2 * k) / (255 * 255));
  for (gsize i = 0; i < 4 * N_PIXELS; i++)
    rgba[i] = (guint8) (i * 2654435761u >> 13);
  if (!to_grey (rgba, table, grey, &error))
    {
      g_printerr ("grey: %s\n", error->message);
      return 1;
    }
  for (gsize i = 0; i < N_PIXELS; i++)
    n_wrong +=
        grey[i] != table[(77 * rgba[4 * i] + 150 * rgba[4 * i + 1] + 29 * rgba[4 * i + 2]) / 256];
  g_print ("%zu pixels of %zu differ from plain C.\n", n_wrong, N_PIXELS);
  return n_wrong > 0;
}
