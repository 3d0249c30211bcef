/* A sort of arrays that do not fit the device. */
#pragma once

#include <clwrap/primitives.h>

#include "primitives/key-order.h"
#include "primitives/rearrange.h"

/* A sort whose arguments have been checked. */
typedef struct
{
  const char *name;
  ClwrapContext *context; /* no team */
  ClwrapArray *keys;      /* also where they are a field of the values */
  ClwrapSorted sorted;
  const ClwrapKeyNumbers *numbers;
  ClwrapOrder order;
  gsize scratch; /* the bytes of temporary arrays that it takes for each element */
} ClwrapSortCall;

typedef gboolean (*ClwrapSortFunc) (const ClwrapSortCall *call, GError **error);

/* Calls sort_whole once if everything fits the device, and otherwise on pieces. */
gboolean clwrap_cut_sort_run (const ClwrapSortCall *call, ClwrapSortFunc sort_whole,
                              GError **error);
