/** @file
 * What a program is built with. */
#pragma once

#include <clwrap/macros.h>

G_BEGIN_DECLS

/** @defgroup build-options Build options
 * @ingroup kernel
 * A build takes a snapshot of its options, so they can be changed and used again.  Setters copy
 * their text.  A name or a value that makes no sense is reported by the build, as
 * #CLWRAP_ERROR_INVALID.  Of two definitions of one name, the later one holds.
 * @{ */

/** Defines, include directories, headers and compiler flags.  NULL stands for none of them. */
typedef struct _ClwrapBuildOptions ClwrapBuildOptions;

/** Makes an empty set of options.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapBuildOptions *clwrap_build_options_new (void);

/** Makes a copy that can be changed on its own.  A copy of NULL is empty.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapBuildOptions *clwrap_build_options_copy (ClwrapBuildOptions *options);

/** Takes a reference.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapBuildOptions *clwrap_build_options_ref (ClwrapBuildOptions *options);

/** Gives up a reference.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_build_options_unref (ClwrapBuildOptions *options);

/** Adds a directory in which to look for headers, after those added before.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_build_options_add_include_dir (ClwrapBuildOptions *options, const char *dir);

/** Supplies the header @p name from memory.  It is found before any file of that name.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_build_options_add_header (ClwrapBuildOptions *options, const char *name,
                                                 const char *source);

/** Adds compiler flags, such as `-cl-fast-relaxed-math -I "my headers" -DN=4`.  They are split and
 * unquoted as by a shell.  `-I`, `-D` and `-U` act as the setters here do; the rest go to the
 * driver.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_build_options_add_flags (ClwrapBuildOptions *options, const char *flags);

/** Defines a macro as one line of OpenCL C, such as `unsigned int`.  NULL means `1`.  @p name may
 * have parameters, as in `SQUARE(x)`.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_build_options_define (ClwrapBuildOptions *options, const char *name,
                                             const char *code);

/** Defines a macro as an `int`, or as a `long` if it needs one.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_build_options_define_int (ClwrapBuildOptions *options, const char *name,
                                                 gint64 value);

/** Defines a macro as a `uint`, or as a `ulong` if it needs one.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_build_options_define_uint (ClwrapBuildOptions *options, const char *name,
                                                  guint64 value);

/** Defines a macro as exactly this `float`, in any locale.  Infinities and NaN are allowed.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_build_options_define_float (ClwrapBuildOptions *options, const char *name,
                                                   float value);

/** Defines a macro as exactly this `double`, in any locale.  Infinities and NaN are allowed.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_build_options_define_double (ClwrapBuildOptions *options, const char *name,
                                                    double value);

/** Defines a macro as a string literal that holds exactly @p text.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_build_options_define_string (ClwrapBuildOptions *options, const char *name,
                                                    const char *text);

/** With TRUE, marks programs as used once, like the candidates of a search.  They are not written
 * to the disk cache unless clwrap_program_store() asks, nor kept in memory after their release.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_build_options_set_transient (ClwrapBuildOptions *options,
                                                    gboolean transient);

/** @} */

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapBuildOptions, clwrap_build_options_unref)

G_END_DECLS
