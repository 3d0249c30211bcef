/* Reducing a range of any length on a CPU, where most ranges may be too short for reduce_range().
 * An arg-min counts from the start of the array. */

#define VALUE_AT(i) make_acc (VALUES (PLACE (i)), i)

#define FOLD_LANES 16
#define LONG_RANGE (32 * FOLD_LANES)

/* These give their result through a pointer, since Oclgrind 21 cannot run what the compiler makes
 * of a returned struct here. */
BODY void
fold_long_range (Acc *result, ulong begin, ulong end, SOURCE_PARAMS)
{
  *result = reduce_range (begin, end, 0, 0, SOURCE_ARGS);
}

FUNCTION void
fold (Acc *result, ulong begin, ulong end, SOURCE_PARAMS)
{
  Acc run = identity ();

  if (end - begin >= FOLD_LANES)
    {
      if (end - begin > LONG_RANGE)
        {
          Acc whole;

          fold_long_range (&whole, begin, end, SOURCE_ARGS);
          *result = whole;
          return;
        }
#if COMMUTES && T_IS_SCALAR && !FINDS_INDEX
      Acc lanes[FOLD_LANES];

#pragma unroll
      for (uint k = 0; k < FOLD_LANES; k++)
        lanes[k] = identity ();
      FOR_MINOR (; end - begin >= FOLD_LANES; begin += FOLD_LANES)
#pragma unroll
        for (uint k = 0; k < FOLD_LANES; k++)
          lanes[k] = combine (lanes[k], VALUE_AT (begin + k));
#pragma unroll
      for (uint width = FOLD_LANES / 2; width > 0; width /= 2)
#pragma unroll
        for (uint k = 0; k < width; k++)
          lanes[k] = combine (lanes[k], lanes[k + width]);
      run = lanes[0];
#endif
    }
  FOR_MINOR (; begin < end; begin++)
    run = combine (run, VALUE_AT (begin));
  *result = run;
}
