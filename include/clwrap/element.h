/** @file
 * How the macros learn an element's type from C or C++.  Names that end in an underscore are not
 * for callers. */
#pragma once

#include <clwrap/type.h>

/** @def CLWRAP_ELEMENT_AT
 * As #CLWRAP_TYPE_AT, but it also knows `bool`, `_Float16`, complex numbers and enums, and
 * `cl_float4` and its kin wherever OpenCL's header has been included.  C does not tell `cl_float3`
 * from `cl_float4`, nor `cl_half` from `cl_ushort`.
 * @ingroup type
 * @since 1.1 */

/** @cond */

/* clang-format off */
/* X (C type, ClwrapType, kind of argument, a word for names) */
#define CLWRAP_NUMBERS_(X) \
  X (char, CLWRAP_PLAIN_CHAR, CHAR, char) \
  X (signed char, CLWRAP_CHAR, SIGNED, schar) \
  X (unsigned char, CLWRAP_UCHAR, UNSIGNED, uchar) \
  X (short, CLWRAP_SHORT, SIGNED, short) \
  X (unsigned short, CLWRAP_USHORT, UNSIGNED, ushort) \
  X (int, CLWRAP_INT, SIGNED, int) \
  X (unsigned int, CLWRAP_UINT, UNSIGNED, uint) \
  X (long, CLWRAP_TYPE (CLWRAP_KIND_SIGNED, 1, sizeof (long)), SIGNED, long) \
  X (unsigned long, CLWRAP_TYPE (CLWRAP_KIND_UNSIGNED, 1, sizeof (long)), UNSIGNED, ulong) \
  X (long long, CLWRAP_LONG, SIGNED, llong) \
  X (unsigned long long, CLWRAP_ULONG, UNSIGNED, ullong) \
  X (float, CLWRAP_FLOAT, REAL, float) \
  X (double, CLWRAP_DOUBLE, REAL, double)

__extension__ typedef __complex__ float ClwrapComplexFloat_;
__extension__ typedef __complex__ double ClwrapComplexDouble_;

#if defined __FLT16_MAX__ && (!defined __cplusplus || defined __clang__ || __GNUC__ >= 13)
__extension__ typedef _Float16 ClwrapHalf_;
#define CLWRAP_HALF_CASE_(X) X (ClwrapHalf_, CLWRAP_HALF)
#else
#define CLWRAP_HALF_CASE_(X)
#endif

#define CLWRAP_CL_FAMILIES_(F, X) \
  F (X, cl_char, CLWRAP_CHAR) F (X, cl_uchar, CLWRAP_UCHAR) F (X, cl_short, CLWRAP_SHORT) \
  F (X, cl_ushort, CLWRAP_USHORT) F (X, cl_int, CLWRAP_INT) F (X, cl_uint, CLWRAP_UINT) \
  F (X, cl_long, CLWRAP_LONG) F (X, cl_ulong, CLWRAP_ULONG) F (X, cl_half, CLWRAP_HALF) \
  F (X, cl_float, CLWRAP_FLOAT) F (X, cl_double, CLWRAP_DOUBLE)

/* The vectors' types as constants, since every use of a macro here lists them all. */
#define CLWRAP_CL_CONSTANTS_(unused, name, scalar) \
  CLWRAP_##name##2_ = CLWRAP_VECTOR (scalar, 2), CLWRAP_##name##4_ = CLWRAP_VECTOR (scalar, 4), \
  CLWRAP_##name##8_ = CLWRAP_VECTOR (scalar, 8), CLWRAP_##name##16_ = CLWRAP_VECTOR (scalar, 16),
enum { CLWRAP_CL_FAMILIES_ (CLWRAP_CL_CONSTANTS_, ~) CLWRAP_CL_END_ };

#define CLWRAP_CL_FAMILY_(X, name, scalar) \
  X (name##2, (ClwrapType) CLWRAP_##name##2_) X (name##4, (ClwrapType) CLWRAP_##name##4_) \
  X (name##8, (ClwrapType) CLWRAP_##name##8_) X (name##16, (ClwrapType) CLWRAP_##name##16_)

/* CL/cl_platform.h defines its guard as nothing.  So this picks one of the next two macros where it
 * is used, whichever header came first. */
#define CLWRAP_CL_VECTORS_(X) G_PASTE (CLWRAP_CL_VECTORS_IF_, __CL_PLATFORM_H) (X)
#define CLWRAP_CL_VECTORS_IF___CL_PLATFORM_H(X)
#define CLWRAP_CL_VECTORS_IF_(X) CLWRAP_CL_FAMILIES_ (CLWRAP_CL_FAMILY_, X)

#define CLWRAP_OTHER_ELEMENTS_(X) \
  X (ClwrapComplexFloat_, CLWRAP_COMPLEX_FLOAT) X (ClwrapComplexDouble_, CLWRAP_COMPLEX_DOUBLE) \
  CLWRAP_HALF_CASE_ (X) CLWRAP_CL_VECTORS_ (X)

/** @endcond */

#ifndef __cplusplus

/** @cond */
#define CLWRAP_ELEMENT_CASE_(c_type, type) c_type *: type, const c_type *: type,
#define CLWRAP_TYPE_CASE_(c_type, type, kind, word) CLWRAP_ELEMENT_CASE_ (c_type, type)

/* Unlike Clang's _Generic, this sees the integer type of a const enum. */
#define CLWRAP_POINTS_TO_(pointer, T) __builtin_types_compatible_p (__typeof__ (*(pointer)), T)

/* An enum is compatible with unsigned int, but not with another enum. */
typedef enum { CLWRAP_OTHER_ENUM_ } ClwrapOtherEnum_;
#define CLWRAP_IS_ENUM_AT_(pointer) \
  (CLWRAP_POINTS_TO_ (pointer, unsigned int) && !CLWRAP_POINTS_TO_ (pointer, ClwrapOtherEnum_))
/** @endcond */

#define CLWRAP_TYPE_AT(pointer) \
  _Generic ((pointer), \
            CLWRAP_NUMBERS_ (CLWRAP_TYPE_CASE_) \
            void *: (ClwrapType) 0, \
            const void *: (ClwrapType) 0, \
            default: CLWRAP_STRUCT (*(pointer)))

#define CLWRAP_ELEMENT_AT(pointer) \
  _Generic ((pointer), \
            CLWRAP_ELEMENT_CASE_ (_Bool, CLWRAP_BOOL) \
            CLWRAP_OTHER_ELEMENTS_ (CLWRAP_ELEMENT_CASE_) \
            default: __builtin_choose_expr (CLWRAP_IS_ENUM_AT_ (pointer), CLWRAP_ENUM, \
                     __builtin_choose_expr (CLWRAP_POINTS_TO_ (pointer, int), CLWRAP_INT, \
                                            CLWRAP_TYPE_AT (pointer))))

#else /* __cplusplus */

/** @cond */
extern "C++" {

#include <type_traits>

#define CLWRAP_TYPE_OVERLOAD_(c_type, type, kind, word) \
  static inline ClwrapType clwrap_type_at_ (const c_type *) { return type; }
CLWRAP_NUMBERS_ (CLWRAP_TYPE_OVERLOAD_)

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

/* std::complex is known by its members, which spares every caller its header. */
template <template <typename> class Complex, typename Real>
static inline auto
clwrap_element_at_ (const Complex<Real> *z, int) -> decltype (z->real () + z->imag (), ClwrapType ())
{
  return std::is_same<Real, float>::value && sizeof *z == 8     ? CLWRAP_COMPLEX_FLOAT
         : std::is_same<Real, double>::value && sizeof *z == 16 ? CLWRAP_COMPLEX_DOUBLE
                                                                : clwrap_type_at_ (z);
}

template <typename T>
static inline ClwrapType
clwrap_element_at_ (const T *pointer, long)
{
  ClwrapType type = clwrap_type_at_ (pointer);

  return std::is_enum<T>::value && type == CLWRAP_UINT ? CLWRAP_ENUM : type;
}

template <typename T> static T *clwrap_decay_ (T *);

/* Looks for what a pointer points to among pairs of a null pointer and a type. */
template <typename T>
static inline ClwrapType
clwrap_find_element_ (const T *pointer) { return clwrap_element_at_ (pointer, 0); }

template <typename T, typename Known, typename... Rest>
static inline ClwrapType
clwrap_find_element_ (const T *pointer, const Known *, ClwrapType type, Rest... rest)
{
  return std::is_same<T, Known>::value ? type : clwrap_find_element_ (pointer, rest...);
}

}

#define CLWRAP_NULL_LIKE_(pointer) static_cast<decltype (clwrap_decay_ (pointer))> (nullptr)
#define CLWRAP_ELEMENT_CASE_(c_type, type) , static_cast<const c_type *> (nullptr), type
/** @endcond */

#define CLWRAP_TYPE_AT(pointer) clwrap_type_at_ (CLWRAP_NULL_LIKE_ (pointer))

#define CLWRAP_ELEMENT_AT(pointer) \
  clwrap_find_element_ (CLWRAP_NULL_LIKE_ (pointer) CLWRAP_ELEMENT_CASE_ (bool, CLWRAP_BOOL) \
                        CLWRAP_OTHER_ELEMENTS_ (CLWRAP_ELEMENT_CASE_))

#endif
/* clang-format on */
