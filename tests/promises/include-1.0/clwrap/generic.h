/** @file
 * How C and C++ values become arguments.  Names that end in an underscore are not for callers. */
#pragma once

#include <clwrap/argument.h>

/** @cond */

/* clang-format off */
/* The bodies of the commonest makers, inline, and member by member, which compilers turn into
 * fewer stores. */
#define CLWRAP_MAKER_(maker, c_type, which, member) \
  static inline ClwrapArg maker (c_type given) \
  { \
    ClwrapArg arg; \
    arg.tag = which; \
    arg.type = arg.access = arg.position = 0; \
    arg.name.bits = arg.value.u = arg.count = 0; \
    arg.reserved[0] = arg.reserved[1] = arg.reserved[2] = 0; \
    arg.value.member = given; \
    return arg; \
  }
CLWRAP_MAKER_ (clwrap_arg_signed_, gint64, CLWRAP_ARG_SIGNED, i)
CLWRAP_MAKER_ (clwrap_arg_unsigned_, guint64, CLWRAP_ARG_UNSIGNED, u)
CLWRAP_MAKER_ (clwrap_arg_real_, double, CLWRAP_ARG_REAL, real)
CLWRAP_MAKER_ (clwrap_arg_array_, ClwrapArray *, CLWRAP_ARG_ARRAY, pointer)

#define CLWRAP_NUMBERS_(X) \
  X (char, CLWRAP_PLAIN_CHAR, clwrap_arg_char) \
  X (signed char, CLWRAP_CHAR, clwrap_arg_signed_) \
  X (unsigned char, CLWRAP_UCHAR, clwrap_arg_unsigned_) \
  X (short, CLWRAP_SHORT, clwrap_arg_signed_) \
  X (unsigned short, CLWRAP_USHORT, clwrap_arg_unsigned_) \
  X (int, CLWRAP_INT, clwrap_arg_signed_) \
  X (unsigned int, CLWRAP_UINT, clwrap_arg_unsigned_) \
  X (long, CLWRAP_TYPE (CLWRAP_KIND_SIGNED, 1, sizeof (long)), clwrap_arg_signed_) \
  X (unsigned long, CLWRAP_TYPE (CLWRAP_KIND_UNSIGNED, 1, sizeof (long)), clwrap_arg_unsigned_) \
  X (long long, CLWRAP_LONG, clwrap_arg_signed_) \
  X (unsigned long long, CLWRAP_ULONG, clwrap_arg_unsigned_) \
  X (float, CLWRAP_FLOAT, clwrap_arg_real_) \
  X (double, CLWRAP_DOUBLE, clwrap_arg_real_)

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
#define CLWRAP_MAKER_CASE_(c_type, type, maker) c_type: maker,
#define CLWRAP_TYPE_CASE_(c_type, type, maker) c_type *: type, const c_type *: type,
/** @endcond */

#define clwrap_arg(value) \
  _Generic ((value), \
            CLWRAP_NUMBERS_ (CLWRAP_MAKER_CASE_) \
            _Bool: clwrap_arg_unsigned, \
            long double: clwrap_arg_real, \
            ClwrapArray *: clwrap_arg_array_, \
            ClwrapImage *: clwrap_arg_image, \
            ClwrapSampler *: clwrap_arg_sampler, \
            ClwrapArg: clwrap_arg_self_, \
            default: clwrap_arg_pointer) (value)

#define CLWRAP_TYPE_AT(pointer) \
  _Generic ((pointer), \
            CLWRAP_NUMBERS_ (CLWRAP_TYPE_CASE_) \
            void *: (ClwrapType) 0, \
            const void *: (ClwrapType) 0, \
            default: CLWRAP_STRUCT (*(pointer)))

/** @cond */

/* CLWRAP_CALL_ (function, (first, arguments), error, a, b) becomes
 * function (first, arguments, { clwrap_arg (a), clwrap_arg (b) }, 2, error). */
#define CLWRAP_CALL_(function, leading, ...) \
  function (CLWRAP_OPEN_ leading, \
            (const ClwrapArg[]) { CLWRAP_EACH_ (CLWRAP_COUNT_ (__VA_ARGS__), __VA_ARGS__) }, \
            CLWRAP_COUNT_ (__VA_ARGS__), CLWRAP_ERROR_IN_ (CLWRAP_FIRST_ (__VA_ARGS__, ~)))

/* C would take an argument in the error's place with no more than a warning. */
#define CLWRAP_NOT_ERROR_CASE_(c_type, type, maker) c_type: 0,
#define CLWRAP_ERROR_IN_(error) \
  ((void) sizeof (struct { \
     _Static_assert (_Generic ((error), CLWRAP_NUMBERS_ (CLWRAP_NOT_ERROR_CASE_) \
                               ClwrapArray *: 0, ClwrapImage *: 0, ClwrapSampler *: 0, \
                               ClwrapArg: 0, GError *: 0, default: 1), \
                     "a GError **, or NULL, comes before the arguments"); \
     char unused; \
   }), (error))
#define CLWRAP_OPEN_(...) __VA_ARGS__
#define CLWRAP_FIRST_(first, ...) first
#define CLWRAP_COUNT_(...) CLWRAP_PICK_ (__VA_ARGS__, \
  32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, \
  15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define CLWRAP_PICK_(e, \
  a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, \
  a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, n, ...) n
#define CLWRAP_EACH_(n, ...) G_PASTE (G_PASTE (CLWRAP_EACH, n), _) (__VA_ARGS__)
#define CLWRAP_EACH0_(e) { 0 }
#define CLWRAP_EACH1_(e, a) clwrap_arg (a),
#define CLWRAP_EACH2_(e, a, ...) clwrap_arg (a), CLWRAP_EACH1_ (e, __VA_ARGS__)
#define CLWRAP_EACH3_(e, a, ...) clwrap_arg (a), CLWRAP_EACH2_ (e, __VA_ARGS__)
#define CLWRAP_EACH4_(e, a, ...) clwrap_arg (a), CLWRAP_EACH3_ (e, __VA_ARGS__)
#define CLWRAP_EACH5_(e, a, ...) clwrap_arg (a), CLWRAP_EACH4_ (e, __VA_ARGS__)
#define CLWRAP_EACH6_(e, a, ...) clwrap_arg (a), CLWRAP_EACH5_ (e, __VA_ARGS__)
#define CLWRAP_EACH7_(e, a, ...) clwrap_arg (a), CLWRAP_EACH6_ (e, __VA_ARGS__)
#define CLWRAP_EACH8_(e, a, ...) clwrap_arg (a), CLWRAP_EACH7_ (e, __VA_ARGS__)
#define CLWRAP_EACH9_(e, a, ...) clwrap_arg (a), CLWRAP_EACH8_ (e, __VA_ARGS__)
#define CLWRAP_EACH10_(e, a, ...) clwrap_arg (a), CLWRAP_EACH9_ (e, __VA_ARGS__)
#define CLWRAP_EACH11_(e, a, ...) clwrap_arg (a), CLWRAP_EACH10_ (e, __VA_ARGS__)
#define CLWRAP_EACH12_(e, a, ...) clwrap_arg (a), CLWRAP_EACH11_ (e, __VA_ARGS__)
#define CLWRAP_EACH13_(e, a, ...) clwrap_arg (a), CLWRAP_EACH12_ (e, __VA_ARGS__)
#define CLWRAP_EACH14_(e, a, ...) clwrap_arg (a), CLWRAP_EACH13_ (e, __VA_ARGS__)
#define CLWRAP_EACH15_(e, a, ...) clwrap_arg (a), CLWRAP_EACH14_ (e, __VA_ARGS__)
#define CLWRAP_EACH16_(e, a, ...) clwrap_arg (a), CLWRAP_EACH15_ (e, __VA_ARGS__)
#define CLWRAP_EACH17_(e, a, ...) clwrap_arg (a), CLWRAP_EACH16_ (e, __VA_ARGS__)
#define CLWRAP_EACH18_(e, a, ...) clwrap_arg (a), CLWRAP_EACH17_ (e, __VA_ARGS__)
#define CLWRAP_EACH19_(e, a, ...) clwrap_arg (a), CLWRAP_EACH18_ (e, __VA_ARGS__)
#define CLWRAP_EACH20_(e, a, ...) clwrap_arg (a), CLWRAP_EACH19_ (e, __VA_ARGS__)
#define CLWRAP_EACH21_(e, a, ...) clwrap_arg (a), CLWRAP_EACH20_ (e, __VA_ARGS__)
#define CLWRAP_EACH22_(e, a, ...) clwrap_arg (a), CLWRAP_EACH21_ (e, __VA_ARGS__)
#define CLWRAP_EACH23_(e, a, ...) clwrap_arg (a), CLWRAP_EACH22_ (e, __VA_ARGS__)
#define CLWRAP_EACH24_(e, a, ...) clwrap_arg (a), CLWRAP_EACH23_ (e, __VA_ARGS__)
#define CLWRAP_EACH25_(e, a, ...) clwrap_arg (a), CLWRAP_EACH24_ (e, __VA_ARGS__)
#define CLWRAP_EACH26_(e, a, ...) clwrap_arg (a), CLWRAP_EACH25_ (e, __VA_ARGS__)
#define CLWRAP_EACH27_(e, a, ...) clwrap_arg (a), CLWRAP_EACH26_ (e, __VA_ARGS__)
#define CLWRAP_EACH28_(e, a, ...) clwrap_arg (a), CLWRAP_EACH27_ (e, __VA_ARGS__)
#define CLWRAP_EACH29_(e, a, ...) clwrap_arg (a), CLWRAP_EACH28_ (e, __VA_ARGS__)
#define CLWRAP_EACH30_(e, a, ...) clwrap_arg (a), CLWRAP_EACH29_ (e, __VA_ARGS__)
#define CLWRAP_EACH31_(e, a, ...) clwrap_arg (a), CLWRAP_EACH30_ (e, __VA_ARGS__)
#define CLWRAP_EACH32_(e, a, ...) clwrap_arg (a), CLWRAP_EACH31_ (e, __VA_ARGS__)

/** @endcond */

#else /* __cplusplus */

/** @cond */
extern "C++" {

#include <type_traits>

#define CLWRAP_OVERLOADS_(c_type, type, maker) \
  static inline ClwrapArg clwrap_arg (c_type number) { return maker (number); } \
  static inline ClwrapType clwrap_type_at_ (const c_type *) { return type; }
CLWRAP_NUMBERS_ (CLWRAP_OVERLOADS_)

static inline ClwrapArg clwrap_arg (bool truth) { return clwrap_arg_unsigned (truth); }
static inline ClwrapArg clwrap_arg (long double number) { return clwrap_arg_real (double (number)); }
static inline ClwrapArg clwrap_arg (ClwrapArray *array) { return clwrap_arg_array_ (array); }
static inline ClwrapArg clwrap_arg (ClwrapImage *image) { return clwrap_arg_image (image); }
static inline ClwrapArg clwrap_arg (ClwrapSampler *sampler) { return clwrap_arg_sampler (sampler); }
static inline ClwrapArg clwrap_arg (ClwrapArg arg) { return arg; }
static inline ClwrapArg clwrap_arg (decltype (nullptr)) { return clwrap_arg_pointer (nullptr); }
static inline ClwrapArg clwrap_arg (const void *pointer) { return clwrap_arg_pointer (pointer); }

static inline ClwrapType clwrap_type_at_ (const void *) { return 0; }

template <typename T>
static inline typename std::enable_if<!std::is_enum<T>::value, ClwrapType>::type
clwrap_type_at_ (const T *) { return CLWRAP_STRUCT (T); }

/* As in C, an enum is its integer type. */
template <typename T>
static inline typename std::enable_if<std::is_enum<T>::value, ClwrapType>::type
clwrap_type_at_ (const T *)
{
  return clwrap_type_at_ (static_cast<const typename std::underlying_type<T>::type *> (nullptr));
}

template <typename T>
static inline typename std::enable_if<std::is_enum<T>::value, ClwrapArg>::type
clwrap_arg (T value)
{
  return clwrap_arg (static_cast<typename std::underlying_type<T>::type> (value));
}

template <typename T> static T *clwrap_decay_ (T *);
#define CLWRAP_TYPE_AT(pointer) \
  clwrap_type_at_ (static_cast<decltype (clwrap_decay_ (pointer))> (nullptr))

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

#define CLWRAP_OPEN_(...) __VA_ARGS__
#define CLWRAP_CALL_(function, leading, ...) \
  clwrap_call_ (function, clwrap_args_ (__VA_ARGS__), CLWRAP_OPEN_ leading)
/** @endcond */

#endif
/* clang-format on */
