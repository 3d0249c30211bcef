/* Map, iota, stencil, gather, scatter and transpose. */
#include "primitives/samples.h"

static void
check_map (const Round *round)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Sample) a = input_for (round);
  g_autoptr (Sample) b = output_for (round, round->type, round->n);
  g_autoptr (Sample) apart = output_for (round, round->type, round->n);
  Sample *out = round->number % 2 == 0 ? apart : b;

  assert_ok (clwrap_map (round->context, out->array, "i % c == 0 ? a : max (a, b) / 2", &error,
                         a->array, b->array, 3));
  for (gsize i = 0; i < round->n; i++)
    set_number (out->type, out->data, i,
                i % 3 == 0 ? sample_at (a, i) : fmaxl (sample_at (a, i), sample_at (b, i)) / 2);
  assert_sample (out);
  assert_sample (a);
}

static void
check_iota (const Round *round)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Sample) out = input_for (round);
  gint64 start = g_test_rand_int_range (-1000, 1000);
  gint64 step = g_test_rand_int_range (-9, 10);

  assert_ok (clwrap_iota (round->context, out->array, start, step, &error));
  for (gsize i = 0; i < round->n; i++)
    set_number (out->type, out->data, i, (Number) (start + (gint64) i * step));
  assert_sample (out);
}

static Number
look (const Sample *in, ClwrapEdge edge, gssize rows, gssize cols, gssize row, gssize col)
{
  if (edge == CLWRAP_EDGE_CYCLIC)
    return sample_at (in, (gsize) ((row % rows + rows) % rows * cols + (col % cols + cols) % cols));
  if (edge == CLWRAP_EDGE_CONSTANT && (row < 0 || row >= rows || col < 0 || col >= cols))
    return 7;
  return sample_at (in, (gsize) (CLAMP (row, 0, rows - 1) * cols + CLAMP (col, 0, cols - 1)));
}

/* Each place shows one neighbour, so that the result is exact.  The last is past what the text
 * says. */
static void
check_stencil (const Round *round)
{
  static const gssize offsets[][2] = { { 0, 0 },  { 0, -2 }, { 0, 1 },
                                       { -1, 0 }, { 2, -1 }, { -5, 5 } };
  g_autoptr (GError) error = NULL;
  g_autoptr (Sample) in = NULL;
  g_autoptr (Sample) out = NULL;
  ClwrapEdge edge = (ClwrapEdge) round->variant;
  gsize rows, cols;

  shape_for (round, &rows, &cols);
  in = sample_new (round, round->type, rows * cols, round->pattern);
  out = output_for (round, round->type, rows * cols);
  sample_reshape (in, rows, cols);
  sample_reshape (out, rows, cols);
  if (round->number % 3 == 0)
    {
      clwrap_array_unref (out->array);
      out->array = clwrap_array_ref (in->array);
    }
  assert_ok (
      clwrap_stencil (round->context, in->array, out->array, edge, 7,
                      "(row + col) % 6 == 0 ? x : (row + col) % 6 == 1 ? at (-2)\n"
                      ": (row + col) % 6 == 2 ? at (1) : (row + col) % 6 == 3 ? at2 (-1, 0)\n"
                      ": (row + col) % 6 == 4 ? at2 (2, -1) : at2 (-far, far)",
                      &error, clwrap_named ("far", 5)));
  for (gsize i = 0; i < out->n; i++)
    {
      const gssize *offset = offsets[(i / cols + i % cols) % 6];

      set_number (out->type, out->data, i,
                  look (in, edge, (gssize) rows, (gssize) cols, (gssize) (i / cols) + offset[0],
                        (gssize) (i % cols) + offset[1]));
    }
  assert_sample (out);
}

/* The indices are distinct, and some lie past either end. */
static void
check_permute (const Round *round)
{
  g_autoptr (GError) error = NULL;
  gboolean scatter = round->variant;
  gsize n = round->n, limit = n - n / 8;
  gsize size = CLWRAP_TYPE_SIZE (round->type);
  g_autoptr (Sample) in = sample_new (round, round->type, scatter ? n : limit, round->pattern);
  g_autoptr (Sample) out = output_for (round, round->type, scatter ? limit : n);
  g_autoptr (Sample) indices = output_for (round, size < 8 ? CLWRAP_INT : CLWRAP_ULONG, n);

  for (gsize i = 0; i < n; i++)
    set_bits (indices->type, indices->data, i, (guint64) i * 1000003 % n - n / 16);
  sample_upload (indices);
  assert_ok ((scatter ? clwrap_scatter : clwrap_gather) (round->context, in->array, indices->array,
                                                         out->array, &error));
  for (gsize i = 0; i < n; i++)
    {
      guint64 index = bits_at (indices->type, indices->data, i);

      if (index < limit)
        memcpy (out->data + (scatter ? index : i) * size, in->data + (scatter ? i : index) * size,
                size);
      else if (!scatter)
        memset (out->data + i * size, 0, size);
    }
  assert_sample (out);
}

static void
check_transpose (const Round *round)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Sample) in = NULL;
  g_autoptr (Sample) out = NULL;
  gsize rows, cols;

  shape_for (round, &rows, &cols);
  in = sample_new (round, round->type, rows * cols, round->pattern);
  out = output_for (round, round->type, rows * cols);
  sample_reshape (in, rows, cols);
  if (round->number % 5 == 0)
    {
      clwrap_array_unref (out->array);
      out->array = clwrap_array_ref (in->array);
    }
  sample_reshape (out, cols, rows);
  assert_ok (clwrap_transpose (round->context, in->array, out->array, &error));
  for (gsize i = 0; i < in->n; i++)
    set_number (out->type, out->data, i % cols * rows + i / cols, sample_at (in, i));
  assert_sample (out);
}

/* GROUP is also one of the kernels' macros. */
static void
test_operands (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) whole = array_filled (context, CLWRAP_FLOAT, 9, 0);
  g_autoptr (ClwrapArray) matrix = clwrap_array_reshape (whole, 3, 3, NULL);
  g_autoptr (ClwrapArray) corner = clwrap_array_view_2d (matrix, 1, 1, 2, 2, NULL);
  g_autoptr (ClwrapArray) single = ARRAY (context, gint32, 1000);
  const char text[] = { 1, 2, 3, 4 };
  guint8 exact = 1;

  assert_ok (
      clwrap_map (context, corner,
                  "a + GROUP * b + 100 * row + 10 * col\n"
                  "+ (sizeof GROUP == 4 && sizeof c == 1 && sizeof d == 8 ? 0 : NAN) // sizes",
                  &error, single, clwrap_host_in (text, 4), clwrap_value (exact), G_MAXINT64,
                  clwrap_named ("GROUP", 0.5)));
  assert_array (whole, float, 0, 0, 0, 0, 1000.5f, 1011, 0, 1101.5f, 1112);
}

static void
test_overlapping_in_part (ClwrapContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) whole = ARRAY (context, float, 2, 4, 6, 8);
  g_autoptr (ClwrapArray) head = clwrap_array_view (whole, 0, 3, NULL);
  g_autoptr (ClwrapArray) tail = clwrap_array_view (whole, 1, 3, NULL);

  assert_ok (clwrap_map (context, tail, "i % c == 0 ? a : max (a, b) / 2", &error, head, head, 3));
  assert_array (whole, float, 2, 2, 2, 3);
}

static void
test_moving_structs (ClwrapContext *context)
{
  typedef struct
  {
    gint32 fields[4];
  } Record;
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapArray) in = ARRAY (context, Record, { { 1, 2, 3, 4 } }, { { 5, 6, 7, 8 } });
  g_autoptr (ClwrapArray) indices = ARRAY (context, gint8, 1, -1);

  assert_ok (clwrap_gather (context, in, indices, in, &error));
  assert_array (in, gint32, 5, 6, 7, 8, 0, 0, 0, 0);
}

void
add_elementwise_tests (void)
{
  add_property ("map", check_map, 0, "float/ short*");
  add_property ("iota", check_iota, 0, "int/");
  add_property ("stencil/clamp", check_stencil, CLWRAP_EDGE_CLAMP, "float/");
  add_property ("stencil/cyclic", check_stencil, CLWRAP_EDGE_CYCLIC, "int*");
  add_property ("stencil/constant", check_stencil, CLWRAP_EDGE_CONSTANT, "uchar/");
  add_property ("gather", check_permute, FALSE, "float*");
  add_property ("scatter", check_permute, TRUE, "long/");
  add_property ("transpose", check_transpose, 0, "float");
  add_once ("operands-of-every-kind", test_operands);
  add_once ("input-that-overlaps-in-part-is-read-first", test_overlapping_in_part);
  add_once ("structs-can-be-moved", test_moving_structs);
}
