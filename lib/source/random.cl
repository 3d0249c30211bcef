/* clwrap's random numbers for kernels, since 1.1: #include <clwrap/random.cl>
 *
 * A seed names a stream of bytes: the blocks of Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011)
 * for the counters 0, 1, 2 and so on, little-endian.  Each function of `seed` and `index` gives
 * what clwrap_random() puts into that element of an array of its type. */
#ifndef CLWRAP_RANDOM_CL
#define CLWRAP_RANDOM_CL

#define CLWRAP_RANDOM_FUNCTION static inline __attribute__ ((always_inline, unused))

CLWRAP_RANDOM_FUNCTION uint4
clwrap_philox (uint4 counter, uint2 key)
{
  uint word0 = counter.s0, word1 = counter.s1, word2 = counter.s2, word3 = counter.s3;

#pragma unroll
  for (uint turn = 0; turn < 10; turn++)
    {
      ulong product0 = (ulong) word0 * 0xd2511f53u;
      ulong product2 = (ulong) word2 * 0xcd9e8d57u;

      word0 = (uint) (product2 >> 32) ^ word1 ^ (key.s0 + turn * 0x9e3779b9u);
      word1 = (uint) product2;
      word2 = (uint) (product0 >> 32) ^ word3 ^ (key.s1 + turn * 0xbb67ae85u);
      word3 = (uint) product0;
    }
  return (uint4) (word0, word1, word2, word3);
}

/* A whole block, for the price of any one value below. */
CLWRAP_RANDOM_FUNCTION uint4
clwrap_random_uint4 (ulong seed, ulong index)
{
  return clwrap_philox ((uint4) ((uint) index, (uint) (index >> 32), 0, 0),
                        (uint2) ((uint) seed, (uint) (seed >> 32)));
}

CLWRAP_RANDOM_FUNCTION ulong
clwrap_random_ulong (ulong seed, ulong index)
{
  uint4 words = clwrap_random_uint4 (seed, index / 2);
  ulong lower = (ulong) words.s1 << 32 | words.s0, upper = (ulong) words.s3 << 32 | words.s2;

  return index % 2 == 0 ? lower : upper;
}

CLWRAP_RANDOM_FUNCTION uint
clwrap_random_uint (ulong seed, ulong index)
{
  return (uint) (clwrap_random_ulong (seed, index / 2) >> index % 2 * 32);
}

CLWRAP_RANDOM_FUNCTION ushort
clwrap_random_ushort (ulong seed, ulong index)
{
  return (ushort) (clwrap_random_ulong (seed, index / 4) >> index % 4 * 16);
}

CLWRAP_RANDOM_FUNCTION uchar
clwrap_random_uchar (ulong seed, ulong index)
{
  return (uchar) (clwrap_random_ulong (seed, index / 8) >> index % 8 * 8);
}

CLWRAP_RANDOM_FUNCTION float
clwrap_uniform_from_bits (uint bits)
{
  return (float) (int) (bits >> 8) * 0x1p-24f;
}

/* The two functions below use series, since their arguments have a small range.  A CPU's compiler
 * can vectorize those, as it cannot log() and sinpi().  NVIDIA's GPUs need only the first. */

/* The logarithm of a number from 2^-24 to 1, as that of a power of two plus 2 atanh (ratio). */
CLWRAP_RANDOM_FUNCTION float
clwrap_log_of_fraction_ (float fraction)
{
  int exponent = (as_int (fraction) - as_int (M_SQRT1_2_F)) >> 23;
  float near_one = as_float (as_int (fraction) - exponent * (1 << 23));
  float ratio = (near_one - 1) / (near_one + 1), square = ratio * ratio;
  float series =
      2 + square * (2.0f / 3 + square * (2.0f / 5 + square * (2.0f / 7 + square * (2.0f / 9))));

  return (float) exponent * M_LN2_F + ratio * series;
}

/* The cosine and sine of a uniform value's share of a whole turn, from the nearest quarter turn. */
CLWRAP_RANDOM_FUNCTION float2
clwrap_direction_from_bits_ (uint bits)
{
#ifdef __NV_CL_C_VERSION
  /* NVIDIA's instructions for them are exact enough, even from the nearest half turn. */
  float angle = (float) (as_int (bits << 1) >> 9) * (M_PI_F * 0x1p-23f);
  float sign = as_float (((bits + (1u << 30)) & 1u << 31) | as_uint (1.0f));

  return sign * (float2) (native_cos (angle), native_sin (angle));
#else
  uint quarters = (bits + (1u << 29)) >> 30;
  float angle = (float) (as_int (bits - (quarters << 30)) >> 8) * (M_PI_F * 0x1p-23f);
  float square = angle * angle;
  float cosine =
      1
      - square
            * (1.0f / 2 - square * (1.0f / 24 - square * (1.0f / 720 - square * (1.0f / 40320))));
  float sine =
      angle
      - angle * square
            * (1.0f / 6
               - square * (1.0f / 120 - square * (1.0f / 5040 - square * (1.0f / 362880))));
  float across = quarters % 2 == 0 ? cosine : -sine, up = quarters % 2 == 0 ? sine : cosine;

  return (float2) (quarters < 2 ? across : -across, quarters < 2 ? up : -up);
#endif
}

/* Two independent normal values, by the Box-Muller transform. */
CLWRAP_RANDOM_FUNCTION float2
clwrap_normals_from_bits (uint for_radius, uint for_angle)
{
  float radius = sqrt (-2 * clwrap_log_of_fraction_ (1 - clwrap_uniform_from_bits (for_radius)));
  float2 direction = clwrap_direction_from_bits_ (for_angle);

  return (float2) (radius * direction.s0, radius * direction.s1);
}

CLWRAP_RANDOM_FUNCTION float
clwrap_random_uniform (ulong seed, ulong index)
{
  return clwrap_uniform_from_bits (clwrap_random_uint (seed, index));
}

CLWRAP_RANDOM_FUNCTION float
clwrap_random_normal (ulong seed, ulong index)
{
  ulong bits = clwrap_random_ulong (seed, index / 2);
  float2 pair = clwrap_normals_from_bits ((uint) bits, (uint) (bits >> 32));

  return index % 2 == 0 ? pair.s0 : pair.s1;
}

#ifdef cl_khr_fp64

CLWRAP_RANDOM_FUNCTION double
clwrap_uniform_from_bits_double (ulong bits)
{
  return (double) (long) (bits >> 11) * 0x1p-53;
}

CLWRAP_RANDOM_FUNCTION double2
clwrap_normals_from_bits_double (ulong for_radius, ulong for_angle)
{
  double radius = sqrt (-2 * log (1 - clwrap_uniform_from_bits_double (for_radius)));
  double half_turns = 2 * clwrap_uniform_from_bits_double (for_angle);

  return (double2) (radius * cospi (half_turns), radius * sinpi (half_turns));
}

CLWRAP_RANDOM_FUNCTION double
clwrap_random_uniform_double (ulong seed, ulong index)
{
  return clwrap_uniform_from_bits_double (clwrap_random_ulong (seed, index));
}

CLWRAP_RANDOM_FUNCTION double
clwrap_random_normal_double (ulong seed, ulong index)
{
  double2 pair = clwrap_normals_from_bits_double (clwrap_random_ulong (seed, index / 2 * 2),
                                                  clwrap_random_ulong (seed, index / 2 * 2 + 1));

  return index % 2 == 0 ? pair.s0 : pair.s1;
}

#endif

#endif
