/* Random sequences of calls on three contexts, against a model in plain C.
 *
 * The seeds count from 1, or from a random number with -m thorough.  TEST_MODEL_SEED=N runs just
 * the sequence that a failure names. */
#include "layer/layer.h"
#include "model/model.h"
#include "support/proof.h"

typedef struct
{
  const char *path;
  WorldFlags flags;
  LayerRoles roles;
  guint n_sequences;
  gboolean has_threads;
} Variant;

static void
test_sequences (gconstpointer data)
{
  const Variant *variant = data;
  const char *only = g_getenv ("TEST_MODEL_SEED");
  guint32 first = g_test_thorough () ? (guint32) g_test_rand_int () : 1;
  World *world;
  guint count;
  Tally tally;

#ifdef __SANITIZE_THREAD__
  if (variant->has_threads && (variant->roles & LAYER_CACHED_HOST_MEMORY))
    {
      g_test_skip ("this driver maps by writing the same bytes under another thread's mapping for "
                   "reading, which the sanitizer takes for a race");
      return;
    }
#endif
  if ((variant->has_threads && support_lacks_threads ())
      || !proof_play (variant->roles | LAYER_STRICT_ORDER))
    return;
  count = only != NULL ? 1 : proof_rounds (variant->n_sequences);
  if (only != NULL)
    first = (guint32) g_ascii_strtoull (only, NULL, 10);
  world =
      world_new (support_is_simulated () ? variant->flags & ~(guint) WORLD_LARGE : variant->flags);
  for (guint i = 0; i < count; i++)
    if (variant->has_threads)
      world_run_threads (world, first + i, 60);
    else
      world_run (world, first + i, 40, (Fault){ FAULT_NONE, 0 });
  tally = world_get_tally (world);
  world_free (world);
  proof_assert_no_handles ();

  g_test_message ("%u sequences, %" G_GUINT64_FORMAT " steps, %" G_GUINT64_FORMAT
                  " refused, %" G_GUINT64_FORMAT " evictions; %" G_GUINT64_FORMAT
                  " bytes moved of %" G_GUINT64_FORMAT " allowed",
                  count, tally.steps, tally.refusals, tally.evictions, tally.moved, tally.stale);
  if (count < 100)
    return;
  g_assert_cmpuint (tally.evictions, >, 0);
  g_assert_true (tally.moved > 0 || variant->has_threads);
  g_assert_cmpuint (tally.refusals, <, tally.steps / 5);
}

int
main (int argc, char **argv)
{
  static const Variant variants[] = {
    { "/model/copies/three-contexts", WORLD_LENDS_QUEUES, 0, 500, FALSE },
    { "/model/copies/with-a-sibling", WORLD_SIBLING, 0, 500, FALSE },
    { "/model/copies/large", WORLD_SIBLING | WORLD_LARGE, LAYER_OWN_MEMORY, 6, FALSE },
    { "/model/zero-copy/three-contexts", WORLD_ZERO_COPY | WORLD_LENDS_QUEUES, 0, 400, FALSE },
    { "/model/zero-copy/with-a-sibling", WORLD_ZERO_COPY | WORLD_SIBLING, 0, 400, FALSE },
    { "/model/zero-copy/cached-by-the-driver", WORLD_ZERO_COPY | WORLD_SIBLING,
      LAYER_CACHED_HOST_MEMORY, 400, FALSE },
    { "/model/threads/copies", WORLD_SIBLING, 0, 100, TRUE },
    { "/model/threads/zero-copy", WORLD_ZERO_COPY | WORLD_SIBLING, 0, 100, TRUE },
    { "/model/threads/cached-by-the-driver", WORLD_ZERO_COPY | WORLD_LENDS_QUEUES,
      LAYER_CACHED_HOST_MEMORY, 100, TRUE },
  };

  support_init (&argc, &argv);
  layer_install ();
  for (gsize i = 0; i < G_N_ELEMENTS (variants); i++)
    g_test_add_data_func (variants[i].path, &variants[i], test_sequences);
  return support_run ();
}
