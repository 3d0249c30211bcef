/* Grids, broadcasting and views, against plain C.  Every array is a box within a larger grid of
 * ints, and the rest of that grid must stay as it is. */
#include "primitives/samples.h"

typedef struct
{
  gsize size[3];   /* planes, rows, columns */
  gsize margin[3]; /* around it, on both sides */
  gsize whole_length;
  gint32 *data;
  ClwrapArray *whole, *array;
} Box;

static const gsize shapes[][3] = {
  { 2, 2, 2 }, { 3, 5, 7 }, { 9, 10, 70 }, { 5, 37, 1100 }, { 70, 3, 2 }
};

static void
box_free (Box *box)
{
  clwrap_array_unref (box->array);
  clwrap_array_unref (box->whole);
  g_free (box->data);
  g_free (box);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Box, box_free)

static Box *
box_new (ClwrapContext *context, gsize planes, gsize rows, gsize cols, gsize margin)
{
  g_autoptr (GError) error = NULL;
  Box *box = g_new (Box, 1);
  gsize outer[] = { planes + 2 * margin, rows + 2 * margin, cols + 2 * margin };
  guint32 state = (guint32) g_test_rand_int ();

  *box = (Box){ .size = { planes, rows, cols },
                .margin = { margin, margin, margin },
                .whole_length = outer[0] * outer[1] * outer[2] };
  box->data = g_new (gint32, box->whole_length + 1);
  for (gsize i = 0; i < box->whole_length; i++)
    box->data[i] = (gint32) ((state = state * 1664525 + 1013904223) >> 22) - 500;
  assert_ok (box->whole =
                 clwrap_array_new_3d (context, CLWRAP_INT, outer[0], outer[1], outer[2], &error));
  assert_ok (clwrap_array_write (box->whole, 0, box->whole_length, box->data, &error));
  assert_ok (box->array = clwrap_array_view_3d (box->whole, margin, margin, margin, planes, rows,
                                                cols, &error));

  /* Otherwise a device with its own memory would be given just the box, packed. */
  if (g_test_rand_bit ())
    assert_ok (clwrap_array_fetch (box->whole, context, CLWRAP_FETCH_DEFAULT, &error));
  return box;
}

/* A dimension of one is broadcast. */
static gint32 *
cell (const Box *box, const gsize place[3])
{
  gsize index = 0;

  for (int d = 0; d < 3; d++)
    index = index * (box->size[d] + 2 * box->margin[d]) + box->margin[d]
            + (box->size[d] == 1 ? 0 : place[d]);
  return box->data + index;
}

static void
assert_box (const Box *box)
{
  assert_array_bytes (box->whole, box->data, box->whole_length * sizeof (gint32));
}

#define FOR_CELLS(place, size)                                                              \
  for (gsize place[3] = { 0 }; place[0] < (size)[0]; place[2] = (place[2] + 1) % (size)[2], \
             place[1] = (place[1] + (place[2] == 0)) % (size)[1],                           \
             place[0] += place[1] == 0 && place[2] == 0)

static gsize
count_shapes (void)
{
  return samples_are_small () ? 2 : G_N_ELEMENTS (shapes);
}

/* Operand k lacks the dimensions whose bits k has.  Odd ones are views. */
static void
test_broadcasting (ClwrapContext *context)
{
  for (const gsize (*size)[3] = shapes; size < shapes + count_shapes (); size++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (Box) sums = box_new (context, (*size)[0], (*size)[1], (*size)[2], 1);
      g_autoptr (Box) places = box_new (context, (*size)[0], (*size)[1], (*size)[2], 0);
      const ClwrapOutput results[] = {
        { sums->array, "a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h + old", NULL },
        { places->array, "old + 1000000 * plane + 10000 * row + col", NULL }
      };
      ClwrapArg args[9] = { [8] = clwrap_named ("old", sums->array) };
      Box *operands[8];

      for (int k = 0; k < 8; k++)
        {
          operands[k] = box_new (context, k & 4 ? 1 : (*size)[0], k & 2 ? 1 : (*size)[1],
                                 k & 1 ? 1 : (*size)[2], (gsize) (k % 3 == 0));
          args[k] = clwrap_arg (operands[k]->array);
        }
      assert_ok (clwrap_map_manyv (context, results, 2, args, G_N_ELEMENTS (args), &error));
      FOR_CELLS (place, *size)
        {
          static const gint32 factors[8] = { 1, 2, 3, 5, 7, 11, 13, 17 };

          *cell (places, place) =
              *cell (sums, place) + (gint32) (1000000 * place[0] + 10000 * place[1] + place[2]);
          for (int k = 0; k < 8; k++)
            *cell (sums, place) += factors[k] * *cell (operands[k], place);
        }
      assert_box (sums);
      assert_box (places);
      for (int k = 0; k < 8; k++)
        box_free (operands[k]);
    }
}

static void
check_reductions (ClwrapContext *context, const gsize size[3], ClwrapOver over)
{
  g_autoptr (GError) error = NULL;
  gsize kept[] = { over & CLWRAP_OVER_PLANES ? 1 : size[0], over & CLWRAP_OVER_ROWS ? 1 : size[1],
                   over & CLWRAP_OVER_COLS ? 1 : size[2] };
  g_autoptr (Box) in = box_new (context, size[0], size[1], size[2], 1);
  g_autoptr (Box) weights = box_new (context, 1, 1, size[2], 0);
  g_autoptr (Box) sums = box_new (context, kept[0], kept[1], kept[2], 0);
  g_autoptr (Box) least = box_new (context, kept[0], kept[1], kept[2], 0);
  g_autoptr (Box) where = box_new (context, kept[0], kept[1], kept[2], 0);
  g_autoptr (Box) seen = box_new (context, kept[0], kept[1], kept[2], 0);
  const ClwrapOutput results[] = { { sums->array, "a * b", CLWRAP_OP_SUM },
                                   { least->array, "a", CLWRAP_OP_MIN },
                                   { where->array, "a", CLWRAP_OP_ARG_MIN } };

  assert_ok (clwrap_reduce_many (context, results, 3, over, &error, in->array, weights->array));
  memset (seen->data, 0, seen->whole_length * sizeof (gint32));
  FOR_CELLS (place, size)
    {
      gint32 value = *cell (in, place), index = (*cell (seen, place))++;

      *cell (sums, place) = (gint32) ((index == 0 ? 0 : (guint32) *cell (sums, place))
                                      + (guint32) (value * *cell (weights, place)));
      if (index == 0 || value < *cell (least, place))
        {
          *cell (least, place) = value;
          *cell (where, place) = index;
        }
    }
  assert_box (sums);
  assert_box (least);
  assert_box (where);
}

static void
test_reducing_over_any_dimensions (ClwrapContext *context)
{
  for (gsize k = 0; k < count_shapes (); k++)
    for (ClwrapOver over = CLWRAP_OVER_COLS; over <= CLWRAP_OVER_ALL; over++)
      check_reductions (context, shapes[k], over);
}

/* A row and a column give the shape between them, and two of one length pair up as they always
 * have. */
static void
test_operands_give_the_shape (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) row = ARRAY (context, gint32, 1, 2, 3);
  g_autoptr (ClwrapArray) two = ARRAY (context, gint32, 10, 20);
  g_autoptr (ClwrapArray) column = clwrap_array_reshape (two, 2, 1, NULL);
  gint32 sum;

  assert_ok (
      clwrap_map_reduce_to_host (context, &sum, CLWRAP_OP_SUM, "a * b", &error, row, column));
  g_assert_cmpint (sum, ==, 180);
  assert_ok (
      clwrap_map_reduce_to_host (context, &sum, CLWRAP_OP_SUM, "a * b", &error, two, column));
  g_assert_cmpint (sum, ==, 500);
}

static gint32
look (const Box *in, ClwrapEdge edge, const gsize place[3], const gssize offset[3])
{
  gsize there[3];

  for (int d = 0; d < 3; d++)
    {
      gssize size = (gssize) in->size[d], position = (gssize) place[d] + offset[d];

      if (edge == CLWRAP_EDGE_CONSTANT && (position < 0 || position >= size))
        return 7;
      there[d] = (gsize) (edge == CLWRAP_EDGE_CYCLIC ? (position % size + size) % size
                                                     : CLAMP (position, 0, size - 1));
    }
  return *cell (in, there);
}

static void
check_stencil (ClwrapContext *context, ClwrapEdge edge, gsize margin)
{
  static const gssize offsets[][3] = { { 0, 0, 0 },  { 0, 0, -1 }, { 0, 1, 2 },
                                       { -1, 0, 0 }, { 3, -1, 1 }, { 5, 5, -5 } };

  for (const gsize (*size)[3] = shapes; size < shapes + count_shapes (); size++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (Box) in = box_new (context, (*size)[0], (*size)[1], (*size)[2], margin);
      g_autoptr (Box) out = box_new (context, (*size)[0], (*size)[1], (*size)[2], 2 * margin);

      assert_ok (clwrap_stencil (context, in->array, out->array, edge, 7,
                                 "plane + x + 2 * at (-1) + 3 * at2 (1, 2) + 4 * at3 (-1, 0, 0) + "
                                 "5 * at3 (3, -1, 1) + 6 * at3 (a, a, -a)",
                                 &error, 5));
      FOR_CELLS (place, *size)
        {
          *cell (out, place) = (gint32) place[0];
          for (gint32 k = 0; k < (gint32) G_N_ELEMENTS (offsets); k++)
            *cell (out, place) += (k + 1) * look (in, edge, place, offsets[k]);
        }
      assert_box (out);
    }
}

static void
test_stencils_over_grids (ClwrapContext *context)
{
  gboolean portable = context == shared_context (TRUE);

  for (ClwrapEdge edge = CLWRAP_EDGE_CLAMP; edge <= CLWRAP_EDGE_CONSTANT; edge++)
    for (gsize margin = 0; margin <= 1; margin++)
      if (g_test_thorough ()
          || (edge == (portable ? CLWRAP_EDGE_CYCLIC : CLWRAP_EDGE_CONSTANT)
              && margin != (gsize) portable))
        check_stencil (context, edge, margin);
}

typedef struct
{
  float position, velocity;
  gint32 id;
} Body;

/* With the whole array on the device, no memory is taken there for a copy. */
static void
test_fields_are_used_in_place (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapContext) context = fresh_context (FALSE);
  g_autoptr (ClwrapArray) bodies = NULL;
  g_autoptr (ClwrapArray) positions = NULL;
  g_autoptr (ClwrapArray) ids = NULL;
  g_autoptr (ClwrapArray) tail = NULL;
  guint64 allocated, pooled;

  clwrap_context_set_zero_copy (context, FALSE);
  clwrap_context_set_debug (context, 0);
  bodies = ARRAY (context, Body, { 1, 10, 3 }, { 2, 20, -1 }, { 3, 30, 2 });
  assert_ok (clwrap_array_set_description (
      bodies, clwrap_describe (Body, NULL, position, velocity, id), &error));
  assert_ok (positions =
                 clwrap_array_view_field (bodies, offsetof (Body, position), CLWRAP_FLOAT, &error));
  assert_ok (ids = clwrap_array_view_field (bodies, offsetof (Body, id), CLWRAP_INT, &error));
  assert_ok (tail = clwrap_array_view (bodies, 1, 2, &error));
  assert_ok (clwrap_array_fetch (bodies, context, CLWRAP_FETCH_DEFAULT, &error));
  allocated = clwrap_context_get_counter (context, CLWRAP_COUNTER_ALLOCATIONS);
  pooled = clwrap_context_get_counter (context, CLWRAP_COUNTER_POOL_HITS);

  assert_ok (clwrap_map (context, positions, "a.position + b * a.velocity", &error, bodies, 0.5));
  assert_ok (clwrap_scan (context, ids, ids, CLWRAP_OP_SUM, CLWRAP_SCAN_INCLUSIVE, &error));
  assert_ok (clwrap_map (context, tail, "(Body) { a.position, -a.velocity, a.id }", &error, tail));
  g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_ALLOCATIONS), ==,
                    allocated);
  g_assert_cmpuint (clwrap_context_get_counter (context, CLWRAP_COUNTER_POOL_HITS), ==, pooled);
  assert_array (bodies, Body, { 6, 10, 3 }, { 12, -20, 2 }, { 18, -30, 4 });

  /* The checking mode takes packed copies, and must give the same. */
  clwrap_context_set_debug (context, CLWRAP_DEBUG_CHECK);
  assert_ok (clwrap_map (context, positions, "a.position + b * a.velocity", &error, bodies, 0.5));
  clwrap_context_set_debug (context, 0);
  assert_ok (clwrap_sort (context, ids, bodies, CLWRAP_ASCENDING, &error));
  assert_array (bodies, Body, { 2, -20, 2 }, { 11, 10, 3 }, { 3, -30, 4 });
}

int
main (int argc, char **argv)
{
  int status;

  support_init (&argc, &argv);
  samples_start ();
  add_for_paths ("broadcasting", test_broadcasting);
  add_for_paths ("reducing-over-any-dimensions", test_reducing_over_any_dimensions);
  add_once ("operands-give-the-shape", test_operands_give_the_shape);
  add_for_paths ("stencils-over-grids", test_stencils_over_grids);
  g_test_add_func ("/primitives/fields-are-used-in-place", test_fields_are_used_in_place);
  status = support_run ();
  samples_end ();
  return status;
}
