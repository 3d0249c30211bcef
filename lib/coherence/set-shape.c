/* Turning boxes into sets of bytes, and back. */
#include "coherence/set-shape.h"

/* `count` copies of item, `stride` apart.  The item is a box with one dimension to spare. */
static ClwrapByteSet
repeat (ClwrapBox item, gsize count, gsize stride)
{
  gsize base = item.offset - item.offset % stride;
  ClwrapRun run = { base, base + count * stride, stride, NULL };
  ClwrapByteSet pattern, set = { 0 };
  ClwrapSpan bounds;

  item.offset -= base;
  bounds = clwrap_box_bounds (&item);
  pattern = clwrap_set_of_box (&item);

  /* Where it can, the run has whole periods, so that all columns of a matrix have the same range.
   * The part of an item that reaches into the next period goes to the start of the pattern. */
  if (bounds.end > stride)
    {
      g_auto (ClwrapByteSet) unwrapped = clwrap_set_copy (&pattern);

      run.start = base + bounds.start;
      run.end = base + (count - 1) * stride + bounds.end;
      clwrap_set_remove_span (&pattern, (ClwrapSpan){ stride, G_MAXSIZE });
      CLWRAP_FOR_RUNS (part, &unwrapped, stride, G_MAXSIZE)
        clwrap_set_add_run (&pattern,
                            &(ClwrapRun){ MAX (part.start, stride) - stride, bounds.end - stride,
                                          part.period, part.pattern });
    }
  run.pattern = clwrap_pattern_new_take (&pattern);
  clwrap_runs_put (&set, run);
  return set;
}

ClwrapByteSet
clwrap_set_of_box (const ClwrapBox *box)
{
  if (box->planes > 1)
    return repeat ((ClwrapBox){ box->offset, box->width, box->rows, 1, box->row_stride, 0 },
                   box->planes, box->plane_stride);
  if (box->rows > 1)
    return repeat (clwrap_box_of_range (box->offset, box->width), box->rows, box->row_stride);
  return clwrap_set_of_span ((ClwrapSpan){ box->offset, box->offset + box->width });
}

static void append_boxes (GArray *boxes, const ClwrapByteSet *set);

/* Appends `count` copies of item, `stride` apart: as one box, if the item has a dimension to spare.
 */
static void
append_repeated (GArray *boxes, ClwrapBox item, gsize count, gsize stride)
{
  if (item.planes == 1)
    {
      item.planes = count;
      item.plane_stride = stride;
      item = clwrap_box_simplify (item);
      count = 1;
    }
  for (; count > 0; count--, item.offset += stride)
    g_array_append_val (boxes, item);
}

/* Appends the part of a pattern's box, in the period that starts at base, that is within the run.
 */
static void
append_clipped (GArray *boxes, ClwrapBox item, gsize base, const ClwrapRun *run)
{
  g_auto (ClwrapByteSet) part = { 0 };

  item.offset += base;
  if (!clwrap_spans_meet (clwrap_box_bounds (&item), (ClwrapSpan){ run->start, run->end }))
    return;
  part = clwrap_set_of_box (&item);
  clwrap_set_remove_span (&part, (ClwrapSpan){ 0, run->start });
  clwrap_set_remove_span (&part, (ClwrapSpan){ run->end, G_MAXSIZE });
  append_boxes (boxes, &part);
}

/* Appends one box of the run's pattern for every period.  Only the first and last can be cut. */
static void
append_periods (GArray *boxes, ClwrapBox item, const ClwrapRun *run)
{
  ClwrapSpan bounds = clwrap_box_bounds (&item);
  gsize period = run->period, first = run->start / period, end = (run->end - 1) / period + 1;

  if (first * period + bounds.start < run->start)
    append_clipped (boxes, item, first++ * period, run);
  if (first < end && (end - 1) * period + bounds.end > run->end)
    append_clipped (boxes, item, --end * period, run);
  item.offset += first * period;
  if (first < end)
    append_repeated (boxes, item, end - first, period);
}

static void
append_boxes (GArray *boxes, const ClwrapByteSet *set)
{
  CLWRAP_FOR_RUNS (run, set, 0, G_MAXSIZE)
    {
      g_autoptr (GArray) items =
          run.pattern != NULL ? clwrap_set_to_boxes (&run.pattern->set) : NULL;
      ClwrapBox range = clwrap_box_of_range (run.start, run.end - run.start);

      if (items == NULL)
        g_array_append_val (boxes, range);
      for (guint i = 0; items != NULL && i < items->len; i++)
        append_periods (boxes, g_array_index (items, ClwrapBox, i), &run);
    }
}

GArray *
clwrap_set_to_boxes (const ClwrapByteSet *set)
{
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (ClwrapBox));

  append_boxes (boxes, set);
  return boxes;
}

/* Also closes the gap from the end of one period to the start of the next. */
static ClwrapPattern *
close_pattern (const ClwrapRun *run, gsize max_gap)
{
  ClwrapByteSet closed = clwrap_set_close_gaps (&run->pattern->set, max_gap);
  ClwrapSpan bounds = clwrap_set_bounds (&closed);

  if (run->period - bounds.end + bounds.start <= max_gap)
    {
      clwrap_set_add_span (&closed, (ClwrapSpan){ 0, bounds.start });
      clwrap_set_add_span (&closed, (ClwrapSpan){ bounds.end, run->period });
    }
  return clwrap_pattern_new_take (&closed);
}

ClwrapByteSet
clwrap_set_close_gaps (const ClwrapByteSet *set, gsize max_gap)
{
  ClwrapByteSet closed = { 0 };
  ClwrapSpan range = { 0, 0 }; /* whole so far, and not yet in closed */

  CLWRAP_FOR_RUNS (run, set, 0, G_MAXSIZE)
    {
      ClwrapSpan bounds = clwrap_run_bounds (&run, (ClwrapSpan){ 0, G_MAXSIZE });

      if (range.end == 0 || bounds.start - range.end > max_gap)
        {
          clwrap_set_add_span (&closed, range);
          range.start = bounds.start;
        }
      if (run.pattern != NULL)
        {
          ClwrapRun wider = { bounds.start, bounds.end, run.period, close_pattern (&run, max_gap) };

          clwrap_set_add_span (&closed, (ClwrapSpan){ range.start, bounds.start });
          clwrap_set_add_run (&closed, &wider);
          clwrap_pattern_unref (wider.pattern);
          range.start = bounds.end;
        }
      range.end = bounds.end;
    }
  clwrap_set_add_span (&closed, range);
  return closed;
}
