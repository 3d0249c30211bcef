/* The model: what each element holds, and where it is current.  It knows nothing of the library. */
#pragma once

#include <glib.h>

/* A set of places.  The host is bit 0, and siblings share a bit. */
typedef guint8 Places;
#define HOST 1
#define EVERYWHERE 0xf

/* Evictions and shared memory are the library's choice, so the model keeps two bounds. */
typedef struct
{
  guint32 value;
  Places sure;          /* it is current at least here */
  Places maybe;         /* and at most here; nowhere if it is lost */
  guint8 zero : 1;      /* it needs no copy at all */
  guint8 doubtful : 1;  /* it may read as lost */
  guint8 in_flight : 1; /* it depends on a command that nobody has waited for */
  guint8 passes : 1;    /* scratch for patch_fetch() */
} Cell;

typedef struct
{
  Cell *cells;
  gsize rows, cols;
  Places sharing;       /* the places that may be one copy with the host */
  gboolean scattered;   /* it has had many small writes */
  gsize rows_per_plane; /* 0 for a matrix */
} Ledger;

/* A rectangle or box of a ledger's cells.  `rows` counts through all planes. */
typedef struct
{
  Ledger *ledger;
  gsize start, rows, cols, pitch;
  gsize rows_per_plane, plane_pitch; /* zeros for a rectangle */
} Patch;

/* The bytes that may cross. */
typedef struct
{
  guint64 up, down;
} Allowance;

static inline gsize
patch_length (const Patch *patch)
{
  return patch->rows * patch->cols;
}

/* Where element i of the patch lies in memory that has these pitches. */
static inline gsize
patch_offset (const Patch *patch, gsize i, gsize pitch, gsize plane_pitch)
{
  gsize row = i / patch->cols, per_plane = patch->rows_per_plane;

  return i % patch->cols
         + (per_plane > 0 ? row / per_plane * plane_pitch + row % per_plane * pitch : row * pitch);
}

static inline Cell *
patch_cell (const Patch *patch, gsize i)
{
  return &patch->ledger
              ->cells[patch->start + patch_offset (patch, i, patch->pitch, patch->plane_pitch)];
}

#define FOR_CELLS(cell, i, patch)                  \
  for (gsize i = 0; i < patch_length (patch); i++) \
    for (Cell *cell = patch_cell (patch, i); cell != NULL; cell = NULL)

Patch ledger_whole (Ledger *ledger);

/* The number of cells that two patches share. */
gsize patch_overlap (const Patch *a, const Patch *b);

void cell_write (const Ledger *ledger, Cell *cell, Places place, guint32 value);
void cell_clear (Cell *cell);

/* Allows for bringing the patch to a place.  If that was only tried, any part may have moved. */
void patch_fetch (const Patch *patch, Places place, gboolean done, Allowance *allowance);

/* Forgets the copies in some places. */
void patch_drop (const Patch *patch, Places places);

/* Allows for any of the ledger's copies on a device having gone back to the host. */
void ledger_evict (Ledger *ledger, Places device, Allowance *allowance);

/* Forgets where the cells are current. */
void ledger_blur (Ledger *ledger);

typedef enum
{
  NO,
  PERHAPS,
  YES
} Answer;

/* Whether any cell is lost.  After a failure on a device, those in flight may be. */
Answer patch_is_lost (const Patch *patch, gboolean after_failure);

/* Whether every cell is current in a place. */
Answer patch_is_current (const Patch *patch, Places place);

/* Whether any cell is current only in this place. */
Answer patch_is_only_in (const Patch *patch, Places place);
