#include "model/ledger.h"

/* The documented rounding: a transfer of more pieces than this may bridge gaps of up to 4 KiB. */
#define BRIDGE_PIECES 64
#define BRIDGE_CELLS (4096 / sizeof (guint32))

Patch
ledger_whole (Ledger *ledger)
{
  return (Patch){ ledger,
                  0,
                  ledger->rows,
                  ledger->cols,
                  ledger->cols,
                  ledger->rows_per_plane,
                  ledger->rows_per_plane * ledger->cols };
}

gsize
patch_overlap (const Patch *a, const Patch *b)
{
  gsize shared = 0;

  if (a->ledger != b->ledger)
    return 0;
  for (gsize i = 0, j = 0; i < patch_length (a) && j < patch_length (b);)
    {
      const Cell *left = patch_cell (a, i), *right = patch_cell (b, j);

      shared += left == right;
      i += left <= right;
      j += right <= left;
    }
  return shared;
}

static void
may_be_in (const Ledger *ledger, Cell *cell, Places places)
{
  cell->maybe |= places;
  if (cell->maybe & ledger->sharing)
    cell->maybe |= ledger->sharing;
}

void
cell_write (const Ledger *ledger, Cell *cell, Places place, guint32 value)
{
  *cell = (Cell){ .value = value, .sure = place, .in_flight = place != HOST };
  may_be_in (ledger, cell, place);
}

void
cell_clear (Cell *cell)
{
  *cell = (Cell){ .sure = EVERYWHERE, .maybe = EVERYWHERE, .zero = TRUE };
}

static gboolean
may_travel (const Cell *cell, Places destination, Places stop)
{
  return cell->maybe != 0 && !(cell->sure & (destination | stop));
}

/* An upper bound on the pieces in which the stale cells go. */
static gsize
count_pieces (const Patch *patch, Places destination, Places stop)
{
  const Ledger *ledger = patch->ledger;
  const Cell *last = NULL;
  gsize pieces = 0;

  FOR_CELLS (cell, i, patch)
    if (may_travel (cell, destination, stop))
      {
        pieces += last == NULL || cell != last + 1 || cell->sure != last->sure
                  || (gsize) (cell - ledger->cells) % ledger->cols == 0
                  || (ledger->scattered && cell->sure != cell->maybe);
        last = cell;
      }
  return pieces;
}

/* The bytes that may arrive at stop, on the way to destination. */
static guint64
travel (const Patch *patch, Places destination, Places stop)
{
  gboolean bridges = count_pieces (patch, destination, stop) > BRIDGE_PIECES;
  Cell *last = NULL;
  guint64 cells = 0;

  FOR_CELLS (cell, i, patch)
    if (may_travel (cell, destination, stop))
      {
        Cell *first =
            bridges && last != NULL && (gsize) (cell - last - 1) <= BRIDGE_CELLS ? last + 1 : cell;

        for (; first <= cell; first++, cells++)
          if (first->maybe != 0)
            may_be_in (patch->ledger, first, stop);
        last = cell;
      }
  return cells * sizeof (guint32);
}

void
patch_fetch (const Patch *patch, Places place, gboolean done, Allowance *allowance)
{
  /* What is surely stale on a device passes through the host. */
  FOR_CELLS (cell, i, patch)
    cell->passes = done && cell->maybe != 0 && !(cell->maybe & place);
  allowance->down += travel (patch, place, HOST);
  if (place != HOST)
    allowance->up += travel (patch, place, place);
  FOR_CELLS (cell, i, patch)
    if (done && cell->maybe != 0)
      cell->sure |= place | (cell->passes ? HOST : 0);
}

void
patch_drop (const Patch *patch, Places places)
{
  FOR_CELLS (cell, i, patch)
    if (!cell->zero && (cell->maybe & places))
      {
        cell->sure &= (Places) ~places;
        cell->maybe &= (Places) ~places | patch->ledger->sharing;
        cell->in_flight = TRUE;
      }
}

void
ledger_evict (Ledger *ledger, Places device, Allowance *allowance)
{
  Patch whole = ledger_whole (ledger);
  gboolean bridges = ledger->scattered || ledger->rows > BRIDGE_PIECES;

  FOR_CELLS (cell, i, &whole)
    if (cell->maybe & device)
      {
        /* A copy that is current on another device too need not be saved. */
        if (bridges || !(cell->sure & (Places) ~device))
          {
            allowance->down += sizeof (guint32);
            may_be_in (ledger, cell, HOST);
          }
        if (!cell->zero)
          cell->sure &= (Places) ~device;
      }
}

void
ledger_blur (Ledger *ledger)
{
  Patch whole = ledger_whole (ledger);

  FOR_CELLS (cell, i, &whole)
    if (!cell->zero && cell->maybe != 0)
      {
        cell->sure = 0;
        cell->maybe = EVERYWHERE;
      }
}

Answer
patch_is_lost (const Patch *patch, gboolean after_failure)
{
  Answer answer = NO;

  FOR_CELLS (cell, i, patch)
    if (cell->maybe == 0)
      return YES;
    else if (cell->doubtful || (after_failure && cell->in_flight))
      answer = PERHAPS;
  return answer;
}

Answer
patch_is_current (const Patch *patch, Places place)
{
  Answer answer = YES;

  FOR_CELLS (cell, i, patch)
    if (!(cell->maybe & place))
      return NO;
    else if (!(cell->sure & place))
      answer = PERHAPS;
  return answer;
}

Answer
patch_is_only_in (const Patch *patch, Places place)
{
  Answer answer = NO;

  FOR_CELLS (cell, i, patch)
    if (cell->maybe == place && !cell->doubtful && cell->sure == place)
      return YES;
    else if ((cell->maybe & place) && !(cell->sure & (Places) ~place))
      answer = PERHAPS;
  return answer;
}
