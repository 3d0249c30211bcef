/* What a context keeps for its primitives: its settings, and the kernels built so far. */
#pragma once

#include <clwrap/kernel.h>

#include "base/lock.h"
#include "platform/quirks.h"
#include "primitives/shapes.h"
#include "primitives/snippet.h"

#define CLWRAP_MODULE_KERNELS 2

/* What messages call the program of any primitive. */
#define CLWRAP_PRIMITIVE_NAME "a primitive"

/* Files of kernels/ that make a program, after common.cl, and the kernels in it. */
typedef struct
{
  const char *files[9]; /* NULL after the last */
  const char *kernels[CLWRAP_MODULE_KERNELS];
} ClwrapModule;

/* Everything that a program is made from. */
typedef struct
{
  const ClwrapModule *module;
  GString *defines;
  ClwrapSnippet snippets[3];
  guint n_snippets;
} ClwrapRecipe;

typedef struct
{
  ClwrapContext *context; /* not counted */
  ClwrapPath native;      /* the device's own path */
  ClwrapQuirks quirks;
  ClwrapLock lock;
  gboolean chosen; /* whether portable has been set or read */
  gboolean portable;
  ClwrapShape shapes[CLWRAP_N_PATHS][CLWRAP_N_PRIMITIVES]; /* only the tuner changes them */
  GHashTable *built;
  guint64 clock;
} ClwrapShelf;

ClwrapShelf *clwrap_shelf_of (ClwrapContext *context);

/* Fails if CLWRAP_PORTABLE makes no sense. */
gboolean clwrap_shelf_choose_path (ClwrapShelf *shelf, ClwrapPath *path, GError **error);

/* Gives a reference to each of the recipe's kernels, building them if need be.  They do not keep
 * the context alive. */
gboolean clwrap_shelf_get (ClwrapShelf *shelf, const ClwrapRecipe *recipe,
                           ClwrapKernel *kernels[CLWRAP_MODULE_KERNELS], GError **error);
