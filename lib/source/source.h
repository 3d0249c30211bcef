/* What a build is made from: the joined text of sources, headers and defines; a SPIR-V module; or
 * the parts of a link.  Needs no device.  Once it has been built it never changes, and any thread
 * may read it. */
#pragma once

#include "source/signature.h"
#include "source/splice.h"

/* The most questions that the compiler is asked about one program. */
#define CLWRAP_MAX_QUESTIONS 1000

/* A g_atomic_rc_box. */
typedef struct
{
  char *name;                  /* of the last source */
  ClwrapBuildOptions *options; /* a copy, with its precision mode applied */
  ClwrapDialect dialect;

  /* At most one of these three is set.  None is for a program that the caller has built. */
  ClwrapSplice *splice;
  GBytes *module;
  GPtrArray *parts; /* of ClwrapSource */

  GString *text;       /* lent by the splice, or NULL */
  GString *flags;      /* for the driver */
  char *digest;        /* SHA-256 of the flags, and the text, module or parts, in hexadecimal */
  char *unknown;       /* why it must not be cached, or NULL */
  gboolean incomplete; /* other files than those of the splice may go into it */
  GArray *open_dirs;   /* descriptors that the flags name */
} ClwrapSource;

/* The first arguments are those of clwrap_program_new_from_sources().  reading may be NULL. */
ClwrapSource *clwrap_source_new (const char *const *names, const char *const *texts, gsize count,
                                 ClwrapBuildOptions *options, const ClwrapReading *reading,
                                 GError **error);

/* Those of clwrap_program_new_from_spirv(). */
ClwrapSource *clwrap_source_new_module (const char *name, GBytes *module,
                                        ClwrapBuildOptions *options, GError **error);

/* Those of clwrap_program_link(), with an array of ClwrapSource for the parts. */
ClwrapSource *clwrap_source_new_link (const char *name, GPtrArray *parts,
                                      ClwrapBuildOptions *options, GError **error);

/* Stands for a program that was built elsewhere. */
ClwrapSource *clwrap_source_new_foreign (const char *name, gboolean linkable);

ClwrapSource *clwrap_source_ref (ClwrapSource *source);
void clwrap_source_unref (ClwrapSource *source);

/* Takes in the log of a failed build.  If that answers a question, or shows that the library has
 * misjudged a macro, changes the text and returns TRUE: the build is worth another try.  Else
 * returns FALSE, with an error only if the new text could not be made. */
gboolean clwrap_source_revise (ClwrapSource *source, const char *log, GError **error);

/* The sources with a text or a module that went into source, which may be itself.  They are lent.
 */
GPtrArray *clwrap_source_list_units (const ClwrapSource *source);

/* The bytes of text or SPIR-V in all of those. */
gsize clwrap_source_get_size (const ClwrapSource *source);

/* Whether the flags of any of those ask for OpenCL C 2.0 or later. */
gboolean clwrap_source_asks_for_c_2 (const ClwrapSource *source);

/* Sets what the text shows of each kernel in an array of ClwrapSignature, and leaves them as they
 * are if the text does not tell all. */
void clwrap_source_examine_kernels (const ClwrapSource *source, GPtrArray *signatures);

/* As clwrap_call_graph_find_range_query().  It reads the whole text. */
ClwrapRangeQuery *clwrap_source_find_range_query (const ClwrapSource *source, const char *kernel,
                                                  guint axis);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapSource, clwrap_source_unref)
