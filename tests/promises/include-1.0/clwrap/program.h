/** @file
 * Programs: OpenCL C, built for a context. */
#pragma once

#include <clwrap/build-options.h>
#include <clwrap/context.h>

G_BEGIN_DECLS

/** @defgroup program Programs
 * @ingroup kernel
 * Every build reads its sources and headers afresh, and compiles them only if neither the context
 * nor the disk cache has the result.  See @ref programs and @ref kernel-cache.
 * @{ */

/** A built program.  It never changes. */
typedef struct _ClwrapProgram ClwrapProgram;

/** Builds the file at @p path: OpenCL C, or a module as for clwrap_program_new_from_spirv().
 * @p options may be NULL.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_FILE if a file cannot be read or is not UTF-8; #CLWRAP_ERROR_BUILD, with
 * the compiler's log; #CLWRAP_ERROR_INVALID for a malformed option; #CLWRAP_ERROR_LIMIT. */
CLWRAP_API ClwrapProgram *clwrap_program_new_from_file (ClwrapContext *context, const char *path,
                                                        ClwrapBuildOptions *options,
                                                        GError **error);

/** Builds the text @p source.  Messages call it @p name, or `<source>` if that is NULL.
 * @owned @threadsafe
 * @errors As clwrap_program_new_from_file(). */
CLWRAP_API ClwrapProgram *clwrap_program_new_from_source (ClwrapContext *context, const char *name,
                                                          const char *source,
                                                          ClwrapBuildOptions *options,
                                                          GError **error);

/** Builds several sources as one, as if each were included in turn.  Where `sources[i]` is NULL, or
 * @p sources is, `names[i]` is the path of a file to read.  The program is named after the last.
 * @owned @threadsafe
 * @errors As clwrap_program_new_from_file(). */
CLWRAP_API ClwrapProgram *
clwrap_program_new_from_sources (ClwrapContext *context, const char *const *names,
                                 const char *const *sources, gsize n_sources,
                                 ClwrapBuildOptions *options, GError **error);

/** Builds a SPIR-V module of @p size bytes, and caches it like any program.  Messages call it
 * @p name, or `<module>` if that is NULL.  Of @p options, include directories and headers have no
 * effect, and defines are refused.
 * @owned @threadsafe
 * @errors #CLWRAP_ERROR_UNSUPPORTED if the device takes no SPIR-V, or not this version or size of
 * address; #CLWRAP_ERROR_INVALID if @p data is not a whole module for OpenCL; #CLWRAP_ERROR_BUILD;
 * #CLWRAP_ERROR_LIMIT. */
CLWRAP_API ClwrapProgram *clwrap_program_new_from_spirv (ClwrapContext *context, const char *name,
                                                         gconstpointer data, gsize size,
                                                         ClwrapBuildOptions *options,
                                                         GError **error);

/** Takes a reference.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapProgram *clwrap_program_ref (ClwrapProgram *program);

/** Gives up a reference.  Kernels keep their program alive.  On a driver whose binaries are costly
 * to get, the last reference waits for the queue and stores the binary in the disk cache.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_program_unref (ClwrapProgram *program);

/** Returns the context that the program was built for.
 * @lent @threadsafe @nofail */
CLWRAP_API ClwrapContext *clwrap_program_get_context (ClwrapProgram *program);

/** Returns the names of the kernels in the source, sorted, with NULL after the last.
 * @lent @threadsafe @nofail */
CLWRAP_API const char *const *clwrap_program_get_kernel_names (ClwrapProgram *program);

/** Returns a kernel's signature, such as `scale (float a, global float *x)`, or NULL if the source
 * has no kernel called @p name.
 * @lent @threadsafe @nofail */
CLWRAP_API const char *clwrap_program_get_signature (ClwrapProgram *program, const char *name);

/** Returns the compiler's warnings, which may be empty.  They are kept with a cached binary.
 * @lent @threadsafe @nofail */
CLWRAP_API const char *clwrap_program_get_log (ClwrapProgram *program);

/** Tells whether the program needed no compiler, because the context or the disk cache had it.
 * @threadsafe @nofail */
CLWRAP_API gboolean clwrap_program_is_from_cache (ClwrapProgram *program);

/** Writes the program to the disk cache now, unless it is there already.  Call it in a process that
 * will not release its programs, best after the first launches.
 * @threadsafe
 * @errors #CLWRAP_ERROR_UNSUPPORTED, with the reason, if the cache is off or read-only, the
 * program's inputs cannot be known or the driver gives no binary; #CLWRAP_ERROR_FILE;
 * #CLWRAP_ERROR_LIMIT if the binary is larger than the whole cache may be. */
CLWRAP_API gboolean clwrap_program_store (ClwrapProgram *program, GError **error);

/** @} */

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapProgram, clwrap_program_unref)

G_END_DECLS
