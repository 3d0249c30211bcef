/* An arg-min or arg-max of an expression whose type only the compiler knows compares keys: longs
 * that are ordered as the values are. */

#if HAS_FP64
#define WIDEST_FLOAT double
#define BITS_OF as_long
#else
#define WIDEST_FLOAT float
#define BITS_OF as_int
#endif

/* Both zeros have one key, and a NaN has the one given. */
FUNCTION long
clwrap_key_of_float (WIDEST_FLOAT value, long for_nan)
{
  long magnitude = BITS_OF (fabs (value));

  return value != value ? for_nan : value < 0 ? -magnitude : magnitude;
}

/* The same order, for a comparison of unsigned numbers. */
FUNCTION ulong
clwrap_key_as_ulong (long key)
{
  return key ^ LONG_MIN;
}
