/* Random programs of several files, from a grammar of the preprocessor. */
#pragma once

#include <glib.h>

#define TREE_MAIN "src/main.cl"

/* What every compiler of a tree defines, and the library is not told. */
#define TREE_PREDEFINES "-D__OPENCL_VERSION__=120", "-Dcl_khr_on=1", "-D__DEVICE__=2"

/* Paths are relative.  The main file defines the kernel k. */
typedef struct
{
  GPtrArray *paths, *texts;
  GPtrArray *include_dirs;
  GPtrArray *defines; /* NAME=VALUE, for the options */
  gboolean vendor;    /* the compiler also defines VENDOR, which looks like the user's own */
} Tree;

/* The directories that a tree's files may lie in, with NULL after the last. */
extern const char *const tree_dirs[];

Tree *tree_new (guint32 seed);
void tree_free (Tree *tree);

/* A path at which some header of a tree could lie. */
char *tree_pick_header_path (GRand *rand);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Tree, tree_free)
