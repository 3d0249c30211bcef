/* Follows a program's own text, to learn what its type names stand for.  CLWRAP_PROBES is a list of
 * CLWRAP_PROBE (index, type).  Each answer is a ClwrapType.  The device's features come from the
 * host, since a compiler may define cl_khr_fp16 for a device that lacks it. */

#if CLWRAP_HAS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define CLWRAP_DOUBLES(T) CLWRAP_FAMILY (T, double, 3, 8)
#else
#define CLWRAP_DOUBLES(T)
#endif

#if CLWRAP_HAS_INT64
#define CLWRAP_LONGS(T) CLWRAP_FAMILY (T, long, 1, 8) CLWRAP_FAMILY (T, ulong, 2, 8)
#else
#define CLWRAP_LONGS(T)
#endif

#if CLWRAP_HAS_FP16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CLWRAP_HALVES(T) CLWRAP_FAMILY (T, half, 3, 2)
#else
#define CLWRAP_HALVES(T) CLWRAP_TRY (T, half, 3, 1, 2)
#endif

/* Unlike vec_step and casts, this compiles for structs too, and tells 3 lanes from 4. */
// clang-format off
#define CLWRAP_TRY(T, known, kind, lanes, size) \
  __builtin_types_compatible_p (T, known) && sizeof (T) == size ? kind | lanes << 4 | size << 9 :

#define CLWRAP_FAMILY(T, scalar, kind, size)     \
  CLWRAP_TRY (T, scalar, kind, 1, size)          \
  CLWRAP_TRY (T, scalar##2, kind, 2, size * 2)   \
  CLWRAP_TRY (T, scalar##3, kind, 3, size * 4)   \
  CLWRAP_TRY (T, scalar##4, kind, 4, size * 4)   \
  CLWRAP_TRY (T, scalar##8, kind, 8, size * 8)   \
  CLWRAP_TRY (T, scalar##16, kind, 16, size * 16)

#define CLWRAP_PROBE(index, T)                                       \
  clwrap_answers[index] =                                            \
    __builtin_types_compatible_p (T, void) ? 0 :                     \
    CLWRAP_TRY (T, signed char, 1, 1, 1)                             \
    CLWRAP_FAMILY (T, char, 1, 1) CLWRAP_FAMILY (T, uchar, 2, 1)     \
    CLWRAP_FAMILY (T, short, 1, 2) CLWRAP_FAMILY (T, ushort, 2, 2)   \
    CLWRAP_FAMILY (T, int, 1, 4) CLWRAP_FAMILY (T, uint, 2, 4)       \
    CLWRAP_LONGS (T)                                                 \
    CLWRAP_FAMILY (T, float, 3, 4) CLWRAP_DOUBLES (T) CLWRAP_HALVES (T) \
    sizeof (T) >> 23 ? 0 : 4 | 1 << 4 | (unsigned int) sizeof (T) << 9;

__kernel void
clwrap_probe (__global unsigned int *clwrap_answers)
{
  CLWRAP_PROBES
}
// clang-format on
