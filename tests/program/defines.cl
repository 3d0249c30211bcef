/* Hands back the bits and the sizes of what the options define. */
#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_ (a, b)

#ifdef THIRD
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

constant char text[] = TEXT;

kernel void
defines (global long *out)
{
  *out++ = 1 - NEGATIVE;
  *out++ = LOWEST_INT;
  *out++ = sizeof (LOWEST_INT);
  *out++ = LOWEST_LONG;
  *out++ = HIGHEST_ULONG;
  *out++ = sizeof (PASTE (float, LANES));
  *out++ = sizeof (TYPE) + TWICE (10);
  *out++ = as_uint (TENTH);
  *out++ = as_uint (LARGEST);
  *out++ = as_uint (MINUS_ZERO);
  *out++ = as_uint (MINUS_INFINITY);
  *out++ = isnan (NOT_A_NUMBER);
#ifdef THIRD
  *out = as_long (THIRD);
#endif
  for (int i = 0; i < sizeof text; i++)
    ((global char *) (out + 1))[i] = text[i];
}
