/* The primitives that sort and search. */
#include "primitives/keyed.h"

typedef struct
{
  const Data *keys;
  ClwrapOrder order; /* 0 for that of the first number's remainder by 50 */
} Order;

static int
compare_indices (gconstpointer a, gconstpointer b, gpointer data)
{
  const Order *order = data;
  gsize i = *(const gsize *) a, j = *(const gsize *) b;

  if (order->order == 0)
    return (int) data_get (order->keys, i, 0) % 50 - (int) data_get (order->keys, j, 0) % 50;
  return compare_keys (order->keys, i, order->keys, j, order->order);
}

/* The permutation that sorts each segment.  GLib's sort is stable. */
static gsize *
sort_indices (Order order, const gsize *offsets, gsize segments)
{
  gsize *indices = g_new (gsize, order.keys->n + 1);

  for (gsize i = 0; i < order.keys->n; i++)
    indices[i] = i;
  for (gsize k = 0; k < segments; k++)
    g_qsort_with_data (indices + offsets[k], (int) (offsets[k + 1] - offsets[k]), sizeof *indices,
                       compare_indices, &order);
  return indices;
}

static gsize *
sort_all_indices (Order order)
{
  return sort_indices (order, (const gsize[]){ 0, order.keys->n }, 1);
}

/* `to` may be `from`. */
static void
gather (Data *to, const Data *from, const gsize *indices)
{
  g_autofree guint8 *bytes = g_memdup2 (from->bytes, (from->n + 1) * from->size);

  for (gsize i = 0; i < to->n; i++)
    memcpy (data_element (to, i), bytes + indices[i] * from->size, from->size);
}

static void
assert_rearranged (Data *keys, Data *values, const gsize *indices)
{
  gather (keys, keys, indices);
  assert_data (keys);
  if (values == NULL)
    return;
  gather (values, values, indices);
  assert_data (values);
}

static ClwrapOrder
draw_order (void)
{
  return random_below (2) == 0 ? CLWRAP_ASCENDING : CLWRAP_DESCENDING;
}

static Data *
payloads_new (const Trial *trial)
{
  return trial->values != NULL ? data_new (trial, trial->values->name, trial->n) : NULL;
}

static void
try_sort_segments (const Trial *trial)
{
  g_autoptr (GError) error = NULL;
  g_autofree gsize *meant = NULL;
  g_autoptr (Data) offsets = offsets_new (trial, &meant);
  g_autoptr (Data) keys = keys_at_random (trial, trial->n);
  g_autoptr (Data) values = payloads_new (trial);
  Order order = { keys, draw_order () };
  g_autofree gsize *indices = sort_indices (order, meant, trial->segments);

  assert_ok (clwrap_sort_segments (trial->context, keys->array, array_or_null (values),
                                   offsets->array, order.order, &error));
  assert_rearranged (keys, values, indices);
}

/* The keys of every other segment are equal. */
static void
try_sort_by (const Trial *trial)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Data) keys = data_new (trial, trial->keys->name, trial->n);
  g_autoptr (Data) values = payloads_new (trial);
  const char *first = keys->kind->first;
  g_autofree char *comparison =
      first != NULL ? g_strdup_printf ("(int) a%s %% c < (int) b%s %% c", first, first)
                    : g_strdup ("(int) creal (a) % c < (int) creal (b) % c");
  g_autofree gsize *indices = NULL;

  for (gsize k = 0; k < trial->segments; k++)
    for (gsize i = trial->offsets[k]; i < trial->offsets[k + 1]; i++)
      data_set (keys, i, 0, k % 2 == 0 ? random_below (128) : k % 128);
  data_upload (keys);
  indices = sort_all_indices ((Order){ keys, 0 });
  assert_ok (
      clwrap_sort_by (trial->context, keys->array, array_or_null (values), comparison, &error, 50));
  assert_rearranged (keys, values, indices);
}

static void
try_top_k (const Trial *trial)
{
  g_autoptr (GError) error = NULL;
  const gsize choices[] = { 0, 1, 10, 10, trial->n / 3, trial->n - 1, trial->n };
  gsize chosen = choices[random_below (G_N_ELEMENTS (choices))], k = MIN (chosen, trial->n);
  g_autoptr (Data) in = keys_at_random (trial, trial->n);
  g_autoptr (Data) out = trial->number % 4 != 1 ? data_new (trial, in->kind->name, k) : NULL;
  g_autoptr (Data) indices =
      trial->number % 4 != 2 || !g_test_thorough () ? data_new (trial, "int", k) : NULL;
  Order order = { in, draw_order () };
  g_autofree gsize *expected = sort_all_indices (order);

  assert_ok (clwrap_top_k (trial->context, in->array, array_or_null (out), array_or_null (indices),
                           order.order, &error));
  if (out != NULL)
    {
      gather (out, in, expected);
      assert_data (out);
    }
  if (indices == NULL)
    return;
  for (gsize i = 0; i < k; i++)
    data_set (indices, i, 0, expected[i]);
  assert_data (indices);
}

/* There is a sorted key for each segment, and half of those that are wanted are among them. */
static void
try_search_sorted (const Trial *trial)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (Data) sorted = keys_at_random (trial, trial->segments);
  g_autoptr (Data) wanted = keys_at_random (trial, trial->n);
  g_autoptr (Data) out = data_new (trial, "int", trial->n);
  g_autofree gsize *order = sort_all_indices ((Order){ sorted, CLWRAP_ASCENDING });
  g_autofree gsize *queue = NULL;
  gboolean right = random_below (2) == 0;

  gather (sorted, sorted, order);
  for (gsize i = 0; i < wanted->n; i += 2)
    memcpy (data_element (wanted, i), data_element (sorted, random_below (sorted->n)),
            sorted->size);
  data_upload (sorted);
  data_upload (wanted);
  assert_ok (clwrap_search_sorted (trial->context, sorted->array, wanted->array, out->array,
                                   right ? CLWRAP_SIDE_RIGHT : CLWRAP_SIDE_LEFT, &error));
  queue = sort_all_indices ((Order){ wanted, CLWRAP_ASCENDING });
  for (gsize k = 0, found = 0; k < wanted->n; k++)
    {
      while (found < sorted->n
             && compare_keys (sorted, found, wanted, queue[k], CLWRAP_ASCENDING) < right)
        found++;
      data_set (out, queue[k], 0, found);
    }
  assert_data (out);
}

void
add_order_tests (void)
{
  add_trials ("sort-segments", try_sort_segments, TAKES_KEYS | TAKES_VALUES | IS_SLOW,
              "native/short2/-/whole portable/float/uint/whole portable/int/-/whole");
  add_trials ("sort-by", try_sort_by, TAKES_KEYS | TAKES_VALUES | IS_SLOW,
              "native/record/uint/whole ~portable/int/-/whole");
  add_trials ("top-k", try_top_k, TAKES_KEYS | IS_SLOW,
              "native/float/-/whole portable/char/-/whole");
  add_trials ("search-sorted", try_search_sorted, TAKES_KEYS | IS_SLOW,
              "native/float/-/whole ~portable/record/-/unaligned");
}
