/** @file
 * The autotuner. */
#pragma once

#include <clwrap/candidate.h>
#include <clwrap/kernel.h>

G_BEGIN_DECLS

/** @defgroup tuner Tuners
 * @ingroup tuning
 * A search takes a snapshot of its tuner, and calls back on the caller's thread.  Setters copy
 * their text and keep their `user_data` as it is.  A value that makes no sense is reported by the
 * search, as #CLWRAP_ERROR_INVALID.  See @ref autotuner.
 * @{ */

/** A source, a space of parameters for it, and how to search that space. */
typedef struct _ClwrapTuner ClwrapTuner;

/** What a parameter's value is used for, besides clwrap_candidate_get().  Where several parameters
 * give the same size, their product does. */
typedef enum
{
  CLWRAP_ROLE_NONE = 0,         /**< Only callbacks use it. */
  CLWRAP_ROLE_DEFINE = 1 << 0,  /**< A macro of the parameter's name. */
  CLWRAP_ROLE_LOCAL_X = 1 << 1, /**< The local size along x. */
  CLWRAP_ROLE_LOCAL_Y = 1 << 2, /**< The local size along y. */
  CLWRAP_ROLE_LOCAL_Z = 1 << 3, /**< The local size along z. */
  /** The elements that one work-item does along x: it divides the range's size, rounding up. */
  CLWRAP_ROLE_PER_ITEM_X = 1 << 4,
  CLWRAP_ROLE_PER_ITEM_Y = 1 << 5, /**< The same along y. */
  CLWRAP_ROLE_PER_ITEM_Z = 1 << 6, /**< The same along z. */
} ClwrapRoleFlags;

/** The order in which candidates are tried.  The default candidate always comes first, and none
 * comes twice. */
typedef enum
{
  CLWRAP_STRATEGY_EVOLUTION = 0,  /**< Differential evolution, the default. */
  CLWRAP_STRATEGY_EXHAUSTIVE = 1, /**< In order; the last parameter changes fastest. */
  CLWRAP_STRATEGY_RANDOM = 2,     /**< Shuffled. */
} ClwrapStrategy;

/** When a tuner searches. */
typedef enum
{
  CLWRAP_SEARCH_IF_NEEDED = 0, /**< Unless a stored result fits.  This is the default. */
  CLWRAP_SEARCH_ALWAYS = 1,    /**< Even then, and the new result replaces it. */
  CLWRAP_SEARCH_NEVER = 2,     /**< Without a stored result, return the default candidate. */
} ClwrapSearchMode;

/** Tells whether the values make sense together. */
typedef gboolean (*ClwrapConstraintFunc) (ClwrapCandidate *candidate, gpointer user_data);

/** Queues, once, the launches that are to be timed.  It need not wait.  FALSE, with an error, drops
 * the candidate; #CLWRAP_ERROR_CANCELLED ends the search. */
typedef gboolean (*ClwrapRunFunc) (ClwrapCandidate *candidate, gpointer user_data, GError **error);

/** Computes the right results in @p outputs, by any means.  These are the arguments that are
 * written, in their order, and they hold what a candidate starts from. */
typedef gboolean (*ClwrapReferenceFunc) (ClwrapArray *const *outputs, gsize n_outputs,
                                         gpointer user_data, GError **error);

/** Hears of each candidate once it has been tried.  @p best is NULL while every one has been
 * dropped, and @p total is the most that the search will try.  FALSE cancels the search. */
typedef gboolean (*ClwrapProgressFunc) (ClwrapCandidate *latest, ClwrapCandidate *best, guint done,
                                        guint total, gpointer user_data);

/** Makes a tuner for the text @p source, which messages call @p name.  If @p source is NULL,
 * @p name is the path of a file.  @p options, which may be NULL, are copied.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapTuner *clwrap_tuner_new (ClwrapContext *context, const char *name,
                                          const char *source, ClwrapBuildOptions *options);

/** Takes a reference.
 * @owned @threadsafe @nofail */
CLWRAP_API ClwrapTuner *clwrap_tuner_ref (ClwrapTuner *tuner);

/** Gives up a reference.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_unref (ClwrapTuner *tuner);

/** Adds a parameter that takes these values, in any order.  @p name is a C identifier, and
 * @p default_value is among the values.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_add_list (ClwrapTuner *tuner, const char *name, ClwrapRoleFlags roles,
                                       const gint64 *values, gsize n_values, gint64 default_value);

/** Adds a parameter that goes from @p first up to @p last, inclusive, in steps.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_add_range (ClwrapTuner *tuner, const char *name, ClwrapRoleFlags roles,
                                        gint64 first, gint64 last, gint64 step,
                                        gint64 default_value);

/** Adds a parameter that takes the powers of two from @p first to @p last, inclusive.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_add_powers_of_two (ClwrapTuner *tuner, const char *name,
                                                ClwrapRoleFlags roles, gint64 first, gint64 last,
                                                gint64 default_value);

/** Adds a parameter that is 0 or 1.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_add_boolean (ClwrapTuner *tuner, const char *name,
                                          ClwrapRoleFlags roles, gboolean default_value);

/** Leaves out the candidates that @p func refuses, or none for NULL.  It is asked about every
 * combination before a search, and about a stored result before that is used.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_set_constraint (ClwrapTuner *tuner, ClwrapConstraintFunc func,
                                             gpointer user_data);

/** Compares candidates with what @p func computes.  With NULL, the default candidate's output is
 * taken to be right.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_set_reference (ClwrapTuner *tuner, ClwrapReferenceFunc func,
                                            gpointer user_data);

/** Accepts a floating-point output within `absolute + relative * |reference|` of the reference.
 * The defaults are 0 and 1e-4.  Integers and structs must be equal.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_set_tolerance (ClwrapTuner *tuner, double absolute, double relative);

/** Chooses the strategy, and the seed of its random numbers, which is 0 by default.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_set_strategy (ClwrapTuner *tuner, ClwrapStrategy strategy,
                                           guint32 seed);

/** Ends a search after this many candidates, or starts no other after this much time.  0, the
 * default, is no limit.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_set_budget (ClwrapTuner *tuner, guint evaluations, double seconds);

/** Sets how often each candidate runs untimed, and then timed: 1 and 5 by default, and at most
 * 10,000.  One that is clearly slower than the best is timed only twice.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_set_repeats (ClwrapTuner *tuner, guint warm_ups, guint repeats);

/** Reports to @p func, or to nobody for NULL.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_set_progress (ClwrapTuner *tuner, ClwrapProgressFunc func,
                                           gpointer user_data);

/** Chooses when to search.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_set_search_mode (ClwrapTuner *tuner, ClwrapSearchMode mode);

/** Keeps results in the file at @p path, or for NULL in `tuning.ini` in the cache directory.  If
 * the file exists and cannot be written, results that it lacks are kept in the cache directory.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_set_file (ClwrapTuner *tuner, const char *path);

/** Says how large the problem is, in up to 8 numbers.  A stored result is used for problems whose
 * numbers round up to the same powers of two.  With no numbers, they are the sizes of the range, if
 * there is one, and the length of the longest array.
 * @threadsafe @nofail */
CLWRAP_API void clwrap_tuner_set_problem_size (ClwrapTuner *tuner, const gsize *sizes,
                                               gsize n_sizes);

/** Makes the search that is running, or else the next one, fail with #CLWRAP_ERROR_CANCELLED.
 * @threadsafe It may be called from a signal handler.
 * @nofail */
CLWRAP_API void clwrap_tuner_cancel (ClwrapTuner *tuner);

/** Finds the fastest candidate for one launch of the kernel called @p kernel, with the arguments of
 * clwrap_kernel_runv() and @p range as clwrap_candidate_apply() changes it.  Afterwards the
 * arguments hold what they held before, also on failure.  A result is stored unless the search was
 * cancelled.
 * @owned The candidate has its program.
 * @threadsafe No other thread may use the arrays that are written.
 * @errors Those of building and launching the default candidate, and the reference's;
 * #CLWRAP_ERROR_INVALID for a bad setting, a malformed file from clwrap_tuner_set_file(), or
 * outputs that are right before anything has run; #CLWRAP_ERROR_CHECK if every candidate is
 * dropped; #CLWRAP_ERROR_CANCELLED; #CLWRAP_ERROR_FILE; #CLWRAP_ERROR_LIMIT;
 * #CLWRAP_ERROR_UNSUPPORTED if that file is of a later version. */
CLWRAP_API ClwrapCandidate *clwrap_tuner_tunev (ClwrapTuner *tuner, const char *kernel,
                                                ClwrapRange range, const ClwrapArg *args,
                                                gsize n_args, GError **error);

/** clwrap_tuner_tunev() with the error first, and then 0 to 32 arguments for #clwrap_arg. */
#define clwrap_tuner_tune(tuner, kernel, range, ...) \
  CLWRAP_CALL_ (clwrap_tuner_tunev, ((tuner), (kernel), (range)), __VA_ARGS__)

/** As clwrap_tuner_tunev(), for the launches that @p func makes on the tuner's context.  @p label
 * names them in the tuning file.  @p args are the arrays and images that hold their results or that
 * they change, each plain or in #clwrap_overwrite.  Those in #clwrap_in only add to the problem's
 * size.
 * @owned @threadsafe
 * @errors As clwrap_tuner_tunev(). */
CLWRAP_API ClwrapCandidate *clwrap_tuner_tune_funcv (ClwrapTuner *tuner, const char *label,
                                                     ClwrapRunFunc func, gpointer user_data,
                                                     const ClwrapArg *args, gsize n_args,
                                                     GError **error);

/** clwrap_tuner_tune_funcv() with the error first, and then 0 to 32 arguments for #clwrap_arg. */
#define clwrap_tuner_tune_func(tuner, label, func, user_data, ...) \
  CLWRAP_CALL_ (clwrap_tuner_tune_funcv, ((tuner), (label), (func), (user_data)), __VA_ARGS__)

/** @} */

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapTuner, clwrap_tuner_unref)

CLWRAP_FLAGS_ (ClwrapRoleFlags)

G_END_DECLS
