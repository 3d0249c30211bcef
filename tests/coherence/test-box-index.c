/* The index of boxes, against a search through all of them.  No device is needed. */
#include "coherence/box-index.h"
#include "coherence/byte-map.h"

#define N_NODES 40

static gboolean
note_visit (ClwrapBoxNode *node, gpointer visited)
{
  g_assert_true (g_hash_table_add (visited, node));
  return FALSE;
}

static GHashTable *
search (const ClwrapBoxIndex *index, const ClwrapBox *box)
{
  GHashTable *visited = g_hash_table_new (NULL, NULL);

  g_assert_null (clwrap_box_index_search (index, box, note_visit, visited));
  return visited;
}

static gboolean
overlap (const ClwrapBox *a, const ClwrapBox *b)
{
  ByteMap map = map_of_box (a);

  for (gsize i = 0; i < clwrap_box_size (b); i++)
    if (map.has[box_byte (b, i)])
      return TRUE;
  return FALSE;
}

static void
test_finds_every_overlap (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  gboolean present[N_NODES] = { FALSE };
  ClwrapBoxNode nodes[N_NODES];
  ClwrapBoxIndex index = { 0 };

  for (guint round = 0; round < rounds (5000); round++)
    {
      gsize changed = below (random, N_NODES);
      ClwrapBox box = random_box (random);
      g_autoptr (GHashTable) visited = NULL;

      if ((present[changed] = !present[changed]))
        {
          nodes[changed].box = random_box (random);
          clwrap_box_index_add (&index, &nodes[changed]);
        }
      else
        clwrap_box_index_remove (&index, &nodes[changed]);
      visited = search (&index, &box);
      for (gsize i = 0; i < N_NODES; i++)
        if (!present[i] || overlap (&nodes[i].box, &box))
          g_assert_cmpint (g_hash_table_contains (visited, &nodes[i]), ==, present[i]);
    }
}

static guint
height_of (const ClwrapBoxNode *node)
{
  guint left = node != NULL ? height_of (node->children[0]) : 0;
  guint right = node != NULL ? height_of (node->children[1]) : 0;

  return node != NULL ? 1 + MAX (left, right) : 0;
}

/* The subtrees whose outline a search cannot rule out are those on the way to what it visits. */
static void
check_tiling (gsize width, gsize rows, gsize planes)
{
  const gsize side = 64, across = side / width, down = side / rows;
  const gsize count = across * down * (side / planes);
  g_autofree ClwrapBoxNode *nodes = g_new (ClwrapBoxNode, count);
  ClwrapBoxIndex index = { 0 };

  for (gsize i = 0; i < count; i++)
    {
      gsize offset = i % across * width + i / across % down * rows * side
                     + i / across / down * planes * side * side;

      nodes[i].box =
          clwrap_box_simplify ((ClwrapBox){ offset, width, rows, planes, side, side * side });
      clwrap_box_index_add (&index, &nodes[i]);
    }
  g_assert_cmpuint (height_of (index.root), <=, 3 * g_bit_storage (count));
  for (gsize i = 0; i < count; i++)
    {
      g_autoptr (GHashTable) visited = search (&index, &nodes[i].box);

      g_assert_cmpuint (g_hash_table_size (visited), ==, 1);
    }
}

static void
test_tells_neighbours_apart (void)
{
  check_tiling (64, 1, 1);
  check_tiling (1, 64, 1);
  check_tiling (1, 1, 64);
  check_tiling (1, 64, 64);
  check_tiling (4, 4, 4);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/box-index/finds-every-overlap", test_finds_every_overlap);
  g_test_add_func ("/box-index/tells-neighbours-apart", test_tells_neighbours_apart);
  return support_run ();
}
