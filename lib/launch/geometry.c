/* Checks a range, and chooses its work-groups and whether two commands run it.  It enqueues
 * nothing. */
#include "launch/geometry.h"

#include "base/process.h"

/* A good work-group on every device, and the smallest that still keeps a GPU busy. */
#define GOOD_GROUP 256
#define FAIR_GROUP 128

/* Below this many work-items, a second command costs more than poor work-groups do. */
#define SPLIT_THRESHOLD 65536

/* Some GPUs count work-groups along y and z in 16 bits. */
#define MAX_SPLIT_ROWS 65535

/* A size above this is a negative number that was converted.  With 32 bits, most of the upper half
 * is made of sizes that a caller may mean. */
#define LARGEST_SIZE (sizeof (gsize) > 4 ? G_MAXSIZE / 2 : G_MAXSIZE - (1 << 24))

#define AXES "xyz"

char *
clwrap_geometry_format (const gsize sizes[3], guint dimensions)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < dimensions; i++)
    g_string_append_printf (text, "%s%zu", i > 0 ? " x " : "", sizes[i]);
  return g_string_free (text, FALSE);
}

static gsize
device_limit (const ClwrapFunction *function)
{
  const ClwrapDevice *device = function->context->device;
  gsize limit = (gsize) device->number[CLWRAP_DEVICE_MAX_GROUP_SIZE];

  return function->required[0] != 0 && (device->quirks & CLWRAP_QUIRK_RUNS_LARGER_REQUIRED_GROUPS)
             ? MAX (limit, function->max_group_size)
             : limit;
}

static gsize
axis_limit (const ClwrapFunction *function, guint axis)
{
  return (gsize) function->context->device->number[CLWRAP_DEVICE_MAX_GROUP_SIZE_X + axis];
}

gsize
clwrap_geometry_group_limit (const ClwrapFunction *function)
{
  gsize cap = function->context->max_group_size;
  gsize limit = MIN (function->max_group_size, device_limit (function));

  return MAX (cap != 0 ? MIN (cap, limit) : limit, 1);
}

static gboolean
read_range (const ClwrapRange *range, ClwrapGeometry *geometry, GError **error)
{
  if (G_UNLIKELY (range->dimensions < 1 || range->dimensions > 3))
    return clwrap_fail (error, CLWRAP_ERROR_RANGE, "a range has 1, 2 or 3 dimensions, not %u",
                        range->dimensions);
  if (G_UNLIKELY ((range->flags & ~(guint32) (CLWRAP_RANGE_ROUND_UP | CLWRAP_RANGE_IN_GROUPS)) != 0
                  || (range->reserved[0] | range->reserved[1]) != 0))
    return clwrap_fail (error, CLWRAP_ERROR_RANGE,
                        "the range has flags or reserved bits that this release does not know");

  geometry->dimensions = range->dimensions;
  geometry->rest = geometry->rest_local = 0;
  for (guint i = 0; i < 3; i++)
    {
      gboolean used = i < range->dimensions;

      if (G_UNLIKELY (!used
                      && (range->size[i] > 1 || range->local[i] > 1 || range->offset[i] != 0)))
        return clwrap_fail (error, CLWRAP_ERROR_RANGE,
                            "a %u-D range cannot have a size, a local size or an offset along %c",
                            range->dimensions, AXES[i]);
      if (G_UNLIKELY (used && (range->local[i] == 0) != (range->local[0] == 0)))
        return clwrap_fail (error, CLWRAP_ERROR_RANGE,
                            "the local size is given along some dimensions, and 0 along others");
      if (G_UNLIKELY ((range->size[i] | range->local[i] | range->offset[i]) > G_MAXSIZE))
        return clwrap_fail (error, CLWRAP_ERROR_RANGE, "the range is too large along %c", AXES[i]);
      geometry->global[i] = used ? (gsize) range->size[i] : 1;
      geometry->local[i] = used ? (gsize) range->local[i] : range->local[0] != 0;
      geometry->offset[i] = (gsize) range->offset[i];
    }
  return TRUE;
}

static gboolean
follow_requirement (const ClwrapFunction *function, ClwrapGeometry *geometry, GError **error)
{
  gboolean fits = TRUE;

  for (guint i = 0; i < 3; i++)
    fits = fits && (geometry->local[i] == 0 || geometry->local[i] == function->required[i])
           && (i < geometry->dimensions || function->required[i] == 1);
  if (!fits)
    {
      g_autofree char *required = clwrap_geometry_format (function->required, 3);
      g_autofree char *given = geometry->local[0] != 0
                                   ? clwrap_geometry_format (geometry->local, geometry->dimensions)
                                   : g_strdup_printf ("a %u-D range", geometry->dimensions);

      return clwrap_fail (error, CLWRAP_ERROR_RANGE,
                          "the kernel requires work-groups of %s, and was given %s", required,
                          given);
    }
  memcpy (geometry->local, function->required, sizeof geometry->local);
  return TRUE;
}

static gboolean
check_group (const ClwrapFunction *function, const ClwrapGeometry *geometry, GError **error)
{
  const ClwrapContext *context = function->context;
  gsize cap = context->max_group_size, limit = device_limit (function), size = 1;
  const char *whose = "the device's limit";

  for (guint i = 0; i < geometry->dimensions; i++)
    {
      if (G_UNLIKELY (geometry->local[i] > axis_limit (function, i)
                      || !g_size_checked_mul (&size, size, geometry->local[i])))
        return clwrap_fail (error, CLWRAP_ERROR_RANGE,
                            "a local size of %zu along %c is past the device's limit of %zu",
                            geometry->local[i], AXES[i], axis_limit (function, i));
    }
  if (function->max_group_size < limit
      && !(context->device->quirks & CLWRAP_QUIRK_UNDERSTATES_GROUP_SIZE))
    {
      limit = function->max_group_size;
      whose = "the kernel's limit";
    }
  if (cap != 0 && cap < limit)
    {
      limit = cap;
      whose = "the context's cap";
    }
  return size <= limit
         || clwrap_fail (error, CLWRAP_ERROR_RANGE, "a work-group of %zu items is past %s of %zu",
                         size, whose, limit);
}

/* Sets the local size, with at most `widest` items along x. */
typedef void (*GroupChooser) (const ClwrapFunction *function, ClwrapGeometry *geometry,
                              gsize widest);

/* For a range that may be rounded up: powers of two, no longer than each side needs. */
static void
choose_round_group (const ClwrapFunction *function, ClwrapGeometry *geometry, gsize widest)
{
  gsize room = clwrap_geometry_group_limit (function);

  if (function->context->max_group_count == 0)
    room = MIN (room, GOOD_GROUP);
  for (guint i = 0; i < 3; i++)
    {
      gsize most = MIN (room, axis_limit (function, i)), side = 1;

      if (i == 0)
        most = MIN (most, widest);
      while (side * 2 <= most && side < geometry->global[i])
        side *= 2;
      geometry->local[i] = side;
      room /= side;
    }
}

static gsize
largest_divisor (gsize number, gsize most, gsize least)
{
  for (gsize divisor = MIN (number, most); divisor > least; divisor--)
    if (number % divisor == 0)
      return divisor;
  return least;
}

static void
choose_dividing_group (const ClwrapFunction *function, ClwrapGeometry *geometry, gsize widest)
{
  gsize room = clwrap_geometry_group_limit (function);

  for (guint i = 0; i < 3; i++)
    {
      gsize most = MIN (room, axis_limit (function, i));

      geometry->local[i] =
          largest_divisor (geometry->global[i], i == 0 ? MIN (most, widest) : most, 1);
      room /= geometry->local[i];
    }
}

/* A double, since the sizes have not been checked for overflow yet. */
static double
count_groups (const ClwrapGeometry *geometry)
{
  double groups = 1;

  for (guint i = 0; i < 3; i++)
    {
      gsize global = geometry->global[i], local = geometry->local[i];
      gsize along = global / local + (global % local != 0);

      groups *= (double) along;
    }
  return groups;
}

/* For a context that caps their number.  A narrower group leaves more room along y and z. */
static void
choose_fewest_groups (const ClwrapFunction *function, ClwrapGeometry *geometry, GroupChooser choose)
{
  ClwrapGeometry other = *geometry;

  choose (function, geometry, G_MAXSIZE);
  for (gsize widest = geometry->local[0] / 2; geometry->dimensions > 1 && widest > 0; widest /= 2)
    {
      choose (function, &other, widest);
      if (count_groups (&other) < count_groups (geometry))
        *geometry = other;
    }
}

static gboolean
compiles_per_size (const ClwrapFunction *function)
{
  return (function->context->device->quirks & CLWRAP_QUIRK_COMPILES_PER_LOCAL_SIZE) != 0;
}

/* Tells whether the kernel has had so many sizes that compiling for each would never pay. */
static gboolean
sizes_keep_changing (ClwrapFunction *function, const ClwrapGeometry *geometry)
{
  guint64 key = (geometry->global[0] ^ (guint64) geometry->global[1] << 32
                 ^ (guint64) geometry->global[2] << 48)
                | G_GUINT64_CONSTANT (1) << 63;

  for (guint i = 0; i < CLWRAP_FREE_SIZES; i++)
    {
      guint64 seen = atomic_load_explicit (&function->free_sizes[i], memory_order_relaxed);

      if (seen == 0)
        atomic_store_explicit (&function->free_sizes[i], key, memory_order_relaxed);
      if (seen == 0 || seen == key)
        return FALSE;
    }
  return TRUE;
}

static void
set_line (ClwrapGeometry *geometry, gsize width)
{
  geometry->local[0] = width;
  geometry->local[1] = geometry->local[2] = 1;
}

/* Whether two commands may do the work of one.  Ask only when that would be of use. */
static gboolean
may_split (const ClwrapFunction *function)
{
  const ClwrapSignature *signature = function->signature;

  /* A kernel that plainly asks about its range needs no explanation. */
  if (signature->sees_grid && signature->grid_reason != CLWRAP_GRID_QUERY
      && (function->context->debug & CLWRAP_DEBUG_LAUNCHES))
    clwrap_log ("launch: %s is not split: %s", signature->name,
                clwrap_signature_explain_grid (signature));
  return !signature->sees_grid;
}

/* Runs whole work-groups of this width, and what is left over in a second command. */
static void
split (const ClwrapFunction *function, ClwrapGeometry *geometry, gsize width)
{
  set_line (geometry, width);
  /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a device's limits are at least 1 */
  geometry->rest = geometry->global[0] % width;
  geometry->rest_local = compiles_per_size (function) ? 1 : geometry->rest;
}

/* One of four widths, which leaves work for every compute unit. */
static void
choose_common_group (const ClwrapFunction *function, ClwrapGeometry *geometry, gsize limit)
{
  static const gsize widths[] = { GOOD_GROUP, 64, 8, 1 };
  gsize share = geometry->items
                / MAX ((gsize) function->context->device->number[CLWRAP_DEVICE_COMPUTE_UNITS], 1);
  gsize x = geometry->global[0], i = 0;
  gboolean splits = x >= 4 * GOOD_GROUP && x % GOOD_GROUP != 0 && may_split (function);

  while (widths[i] > 1 && (widths[i] > MIN (limit, share) || (x % widths[i] != 0 && !splits)))
    i++;
  split (function, geometry, widths[i]);
}

/* For exactly the work-items asked for.  The driver chooses, unless that would go badly. */
static void
choose_exact_group (ClwrapFunction *function, ClwrapGeometry *geometry)
{
  const ClwrapContext *context = function->context;
  gsize x = geometry->global[0],
        limit = MIN (clwrap_geometry_group_limit (function), axis_limit (function, 0));
  gsize width = MIN (limit, GOOD_GROUP), cap = context->max_group_size;

  if (context->max_group_count != 0)
    choose_fewest_groups (function, geometry, choose_dividing_group);
  else if (compiles_per_size (function) && sizes_keep_changing (function, geometry))
    choose_common_group (function, geometry, limit);
  else if (geometry->items >= SPLIT_THRESHOLD && x % FAIR_GROUP != 0 && x > width
           && MAX (geometry->global[1], geometry->global[2]) <= MAX_SPLIT_ROWS
           && largest_divisor (x, width, width / 2) == width / 2 && may_split (function))
    split (function, geometry, width);
  else if (cap != 0 && cap < device_limit (function))
    choose_dividing_group (function, geometry, G_MAXSIZE);
}

static gboolean
fit_to_groups (const ClwrapRange *range, ClwrapGeometry *geometry, GError **error)
{
  for (guint i = 0; i < geometry->dimensions; i++)
    {
      gsize *global = &geometry->global[i], local = geometry->local[i], over;

      if (range->flags & CLWRAP_RANGE_IN_GROUPS)
        {
          if (!g_size_checked_mul (global, *global, local))
            return clwrap_fail (error, CLWRAP_ERROR_RANGE, "the range is too large along %c",
                                AXES[i]);
        }
      /* A division takes longer than the rest of this file. */
      else if ((over = (local & (local - 1)) == 0 ? *global & (local - 1) : *global % local) == 0)
        continue;
      else if (!(range->flags & CLWRAP_RANGE_ROUND_UP))
        return clwrap_fail (error, CLWRAP_ERROR_RANGE,
                            "%zu work-items along %c are not a multiple of the local size %zu; if "
                            "the kernel checks its bounds, use clwrap_range_rounded_up()",
                            *global, AXES[i], local);
      else if (!g_size_checked_add (global, *global, local - over))
        return clwrap_fail (error, CLWRAP_ERROR_RANGE, "the range is too large along %c", AXES[i]);
    }
  return TRUE;
}

static gboolean
count_items (const ClwrapFunction *function, ClwrapGeometry *geometry, GError **error)
{
  guint64 bits = function->context->device->number[CLWRAP_DEVICE_ADDRESS_BITS];
  gsize largest = bits < 64 ? MIN (G_MAXUINT32, LARGEST_SIZE) : LARGEST_SIZE;

  geometry->items = 1;
  for (guint i = 0; i < geometry->dimensions; i++)
    if (G_UNLIKELY (
            geometry->global[i] > largest || geometry->offset[i] > largest - geometry->global[i]
            || !g_size_checked_mul (&geometry->items, geometry->items, geometry->global[i])))
      return clwrap_fail (
          error, CLWRAP_ERROR_RANGE,
          "%zu work-items along %c, from %zu on, are more than the device can number",
          geometry->global[i], AXES[i], geometry->offset[i]);
  return TRUE;
}

/* Every row would do the same work on the same elements, at the same time. */
static gboolean
refuse_rows (const ClwrapGeometry *geometry, GError **error)
{
  g_autofree char *size = clwrap_geometry_format (geometry->global, geometry->dimensions);

  return clwrap_fail (
      error, CLWRAP_ERROR_RANGE,
      "the range is %s, but the kernel asks only for get_global_id (0), so it would "
      "repeat the first row; use clwrap_range_1d (%zu) to number them all",
      size, geometry->items);
}

static G_GNUC_NO_INLINE gboolean
plan (ClwrapFunction *function, const ClwrapRange *range, ClwrapGeometry *geometry, GError **error)
{
  gsize cap = function->context->max_group_count, groups;

  if (!read_range (range, geometry, error)
      || (function->required[0] != 0 && !follow_requirement (function, geometry, error)))
    return FALSE;
  if (geometry->local[0] == 0 && (range->flags & CLWRAP_RANGE_IN_GROUPS))
    return clwrap_fail (error, CLWRAP_ERROR_RANGE, "a range in work-groups needs a local size");
  if (geometry->local[0] == 0 && (range->flags & CLWRAP_RANGE_ROUND_UP))
    {
      /* Neighbours along y often share data, so a tile beats a line. */
      if (cap == 0)
        choose_round_group (function, geometry, geometry->global[1] >= 8 ? 32 : G_MAXSIZE);
      else
        choose_fewest_groups (function, geometry, choose_round_group);
    }
  if (geometry->local[0] != 0
      && (!check_group (function, geometry, error) || !fit_to_groups (range, geometry, error)))
    return FALSE;
  if (!count_items (function, geometry, error))
    return FALSE;
  if (G_UNLIKELY (geometry->items > geometry->global[0] && function->signature->only_x))
    return refuse_rows (geometry, error);
  if (geometry->items > 0 && geometry->local[0] == 0)
    choose_exact_group (function, geometry);
  if (G_LIKELY (cap == 0 || geometry->items == 0 || geometry->local[0] == 0))
    return TRUE;
  groups = geometry->items / (geometry->local[0] * geometry->local[1] * geometry->local[2]);
  return groups <= cap
         || clwrap_fail (error, CLWRAP_ERROR_RANGE,
                         "%zu work-groups are past the context's cap of %zu", groups, cap);
}

/* A short line with nothing special about it, where the time to plan counts most. */
static inline gboolean
is_plain_line (const ClwrapFunction *function, const ClwrapRange *range)
{
  const ClwrapContext *context = function->context;

  return range->dimensions == 1 && range->size[0] < SPLIT_THRESHOLD
         && (range->size[1] | range->size[2]) <= 1
         && (range->flags | range->local[0] | range->local[1] | range->local[2] | range->offset[0]
             | range->offset[1] | range->offset[2] | range->reserved[0] | range->reserved[1]
             | function->required[0] | context->max_group_size | context->max_group_count)
                == 0;
}

gboolean
clwrap_geometry_plan (ClwrapFunction *function, const ClwrapRange *range, ClwrapGeometry *geometry,
                      GError **error)
{
  if (!is_plain_line (function, range))
    return plan (function, range, geometry, error);
  geometry->dimensions = 1;
  geometry->items = geometry->global[0] = (gsize) range->size[0];
  geometry->global[1] = geometry->global[2] = 1;
  geometry->local[0] = geometry->local[1] = geometry->local[2] = 0;
  geometry->offset[0] = geometry->offset[1] = geometry->offset[2] = 0;
  geometry->rest = geometry->rest_local = 0;
  return !compiles_per_size (function) || !sizes_keep_changing (function, geometry)
         || plan (function, range, geometry, error);
}
