/** @file
 * How C and C++ values become arguments.  Names that end in an underscore are not for callers. */
#pragma once

#include <clwrap/argument.h>

/** @cond */

/* clang-format off */
/* The bodies of the commonest makers, inline, and member by member, which compilers turn into
 * fewer stores. */
#define CLWRAP_MAKER_(maker, c_type, which, member, c_type_tag) \
  static inline ClwrapArg maker (c_type given) \
  { \
    ClwrapArg arg; \
    arg.tag = which; \
    arg.type = c_type_tag; \
    arg.access = arg.position = 0; \
    arg.name.bits = arg.value.u = arg.count = 0; \
    arg.reserved[0] = arg.reserved[1] = arg.reserved[2] = 0; \
    arg.value.member = given; \
    return arg; \
  }
#define CLWRAP_MEMBER_CHAR_ i
#define CLWRAP_MEMBER_SIGNED_ i
#define CLWRAP_MEMBER_UNSIGNED_ u
#define CLWRAP_MEMBER_REAL_ real
#define CLWRAP_NUMBER_MAKER_(c_type, type, kind, word) \
  CLWRAP_MAKER_ (clwrap_arg_##word##_, c_type, CLWRAP_ARG_##kind, CLWRAP_MEMBER_##kind##_, type)
/* NOLINTNEXTLINE(bugprone-signed-char-misuse): it is the number that is wanted */
CLWRAP_NUMBERS_ (CLWRAP_NUMBER_MAKER_)
CLWRAP_MAKER_ (clwrap_arg_truth_, guint64, CLWRAP_ARG_UNSIGNED, u, CLWRAP_BOOL)
CLWRAP_MAKER_ (clwrap_arg_array_, ClwrapArray *, CLWRAP_ARG_ARRAY, pointer, 0)

/* The body of clwrap_arg_with_type(), for host memory and values. */
static inline ClwrapArg
clwrap_arg_with_type_ (ClwrapArg arg, ClwrapType type)
{
  arg.reserved[0] = type != arg.type ? type : 0;
  return arg;
}

/* Makes the compiler refuse const memory as an output.  With no body, it tells Clang's analyzer that
 * the memory gets written. */
#ifdef __clang_analyzer__
gpointer clwrap_writable_ (gpointer data);
#else
static inline gpointer clwrap_writable_ (gpointer data) { return data; }
#endif
static inline ClwrapArg clwrap_arg_self_ (ClwrapArg arg) { return arg; }

/** @endcond */

#ifndef __cplusplus

/** @cond */
#define CLWRAP_MAKER_CASE_(c_type, type, kind, word) c_type: clwrap_arg_##word##_,

/* To GCC a bit-field has a type that no case can name.  It passes as the type that holds its value.
 * Class 1 is the integers, and the comma lets sizeof take a bit-field. */
#if defined __GNUC__ && !defined __clang__
#define CLWRAP_OTHER_MAKER_(value) \
  _Generic ((char (*)[__builtin_classify_type (value) == 1 ? (sizeof ((void) 0, (value)) + 3) / 4 : 3]) 0, \
            char (*)[1]: clwrap_arg_int_, \
            char (*)[2]: clwrap_arg_llong_, \
            default: clwrap_arg_pointer)
#else
#define CLWRAP_OTHER_MAKER_(value) clwrap_arg_pointer
#endif
/** @endcond */

#define clwrap_arg(value) \
  _Generic ((value), \
            CLWRAP_NUMBERS_ (CLWRAP_MAKER_CASE_) \
            _Bool: clwrap_arg_truth_, \
            long double: clwrap_arg_double_, \
            ClwrapArray *: clwrap_arg_array_, \
            ClwrapImage *: clwrap_arg_image, \
            ClwrapSampler *: clwrap_arg_sampler, \
            ClwrapArg: clwrap_arg_self_, \
            default: CLWRAP_OTHER_MAKER_ (value)) (value)

/** @cond */

/* CLWRAP_CALL_ (function, (first, arguments), error, a, b) becomes
 * function (first, arguments, { clwrap_arg (a), clwrap_arg (b) }, 2, error). */
#define CLWRAP_CALL_(function, leading, ...) \
  function (CLWRAP_OPEN_ leading, \
            (const ClwrapArg[]) { CLWRAP_EACH_ (CLWRAP_ARG_OF_, ~, __VA_ARGS__) }, \
            CLWRAP_COUNT_ (__VA_ARGS__), CLWRAP_ERROR_IN_ (CLWRAP_FIRST_ (__VA_ARGS__, ~)))

/* C would take an argument in the error's place with no more than a warning. */
#define CLWRAP_NOT_ERROR_CASE_(c_type, type, kind, word) c_type: 0,
#define CLWRAP_ERROR_IN_(error) \
  ((void) sizeof (struct { \
     _Static_assert (_Generic ((error), CLWRAP_NUMBERS_ (CLWRAP_NOT_ERROR_CASE_) \
                               ClwrapArray *: 0, ClwrapImage *: 0, ClwrapSampler *: 0, \
                               ClwrapArg: 0, GError *: 0, default: 1), \
                     "a GError **, or NULL, comes before the arguments"); \
     char unused; \
   }), (error))
#define CLWRAP_ARG_OF_(unused, value) clwrap_arg (value)

/** @endcond */

#else /* __cplusplus */

/** @cond */
extern "C++" {

#define CLWRAP_OVERLOADS_(c_type, type, kind, word) \
  static inline ClwrapArg clwrap_arg (c_type number) { return clwrap_arg_##word##_ (number); }
CLWRAP_NUMBERS_ (CLWRAP_OVERLOADS_)

static inline ClwrapArg clwrap_arg (bool truth) { return clwrap_arg_truth_ (truth); }
static inline ClwrapArg clwrap_arg (long double number) { return clwrap_arg (double (number)); }
static inline ClwrapArg clwrap_arg (ClwrapArray *array) { return clwrap_arg_array_ (array); }
static inline ClwrapArg clwrap_arg (ClwrapImage *image) { return clwrap_arg_image (image); }
static inline ClwrapArg clwrap_arg (ClwrapSampler *sampler) { return clwrap_arg_sampler (sampler); }
static inline ClwrapArg clwrap_arg (ClwrapArg arg) { return arg; }
static inline ClwrapArg clwrap_arg (decltype (nullptr)) { return clwrap_arg_pointer (nullptr); }
static inline ClwrapArg clwrap_arg (const void *pointer) { return clwrap_arg_pointer (pointer); }

template <typename T>
static inline typename std::enable_if<std::is_enum<T>::value, ClwrapArg>::type
clwrap_arg (T value)
{
  return clwrap_arg (static_cast<typename std::underlying_type<T>::type> (value));
}

/* One spare element, since an array cannot be empty. */
template <gsize N> struct ClwrapArgs_ { ClwrapArg args[N + 1]; gsize count; GError **error; };

template <typename... Values>
static inline ClwrapArgs_<sizeof... (Values)>
clwrap_args_ (GError **error, Values... values)
{
  return { { clwrap_arg (values)..., ClwrapArg () }, sizeof... (Values), error };
}

template <typename Function, gsize N, typename... Leading>
static inline auto
clwrap_call_ (Function function, const ClwrapArgs_<N> &list, Leading... leading)
    -> decltype (function (leading..., list.args, list.count, list.error))
{
  return function (leading..., list.args, list.count, list.error);
}

}

#define CLWRAP_CALL_(function, leading, ...) \
  clwrap_call_ (function, clwrap_args_ (__VA_ARGS__), CLWRAP_OPEN_ leading)
/** @endcond */

#endif
/* clang-format on */
