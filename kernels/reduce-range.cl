/* Reducing a range of the expressions' values with one work-group.  COMMUTES says whether they may
 * be taken out of order.  Runs are combined plainly, and only their results go into the Total; if
 * an operator ROUNDS, they are short. */

#define ACC_HERE make_acc (VALUES (place), place.i - origin)
#define ACC_AT(i) make_acc (VALUES (PLACE (i)), (i) -origin)

/* A CPU has no room in its registers for lanes of a larger accumulator. */
#define LARGEST_IN_LANES 128

#ifdef WIDE_LOADS

/* The values are operand 0's own elements, which are scalars.  The operator commutes. */
#define PER_LOAD (16 / IN_SIZE)
#define PER_LINE (128 / IN_SIZE)

FUNCTION Acc
add_16_bytes (Acc run, global const IN *elements)
{
#if IN_SIZE < 4
  /* Through a union, these would become a number of 128 bits, which Oclgrind cannot run. */
  uint4 loaded = *(global const uint4 *) elements;
  uint words[] = { loaded.s0, loaded.s1, loaded.s2, loaded.s3 };
#define LOADED(k) ((IN) (words[k % 4] >> k / 4 * 8 * IN_SIZE))
#else
  union
  {
    uint4 words;
    IN each[PER_LOAD];
  } loaded = { *(global const uint4 *) elements };
#define LOADED(k) loaded.each[k]
#endif

  EACH (k, PER_LOAD)
    run = combine (run, clwrap_make_acc_0 ((RESULT_0) LOADED (k), 0));
  return run;
}

#endif

/* Returns the result to every work-item.  An arg-min counts its index from origin. */
FUNCTION Acc
reduce_range (ulong begin, ulong end, ulong origin, local Acc *scratch, SOURCE_PARAMS)
{
  Total total = total_of (identity ());

#if CPU && COMMUTES && ACC_SIZE <= LARGEST_IN_LANES && !FINDS_INDEX
  /* Independent lanes, since a compiler may not reorder a float sum to vectorize it.  Half of them
   * walk each half of the range: a core keeps more loads in flight over two streams than over one.
   */
#define SIDE (LANES / 2)
#define ADD_TO_LANE(k, acc) set_lane (&lanes, k, combine (lane_at (&lanes, k), acc))
  ulong apart = (end - begin) / LANES * SIDE;

  for (ulong middle = begin + apart; begin < middle;)
    {
      ulong stop = min (middle, begin + (ROUNDS ? 32 : 4096) * SIDE);
      Lanes lanes;

      for (uint k = 0; k < LANES; k++)
        set_lane (&lanes, k, identity ());
      for (; begin < stop; begin += SIDE)
        {
#if (N_OPS > 1 || ACC_SIZE == 4) && !WALKS_ROWS
          /* The lanes stay in registers only if this loop becomes one step, of 256-bit vectors. */
          for (uint k = 0; k < SIDE / 2; k++)
            {
              uint next = k + SIDE / 2;

              ADD_TO_LANE (k, ACC_AT (begin + k));
              ADD_TO_LANE (next, ACC_AT (begin + next));
              ADD_TO_LANE (SIDE + k, ACC_AT (begin + apart + k));
              ADD_TO_LANE (SIDE + next, ACC_AT (begin + apart + next));
            }
#else
          EACH_PLACE (k, begin, SIDE, 1, ADD_TO_LANE (k, ACC_HERE))
          EACH_PLACE (k, begin + apart, SIDE, 1, ADD_TO_LANE (SIDE + k, ACC_HERE))
#endif
        }
#pragma unroll
      for (uint width = LANES / 2; width > 0; width /= 2)
        for (uint k = 0; k < width; k++)
          ADD_TO_LANE (k, lane_at (&lanes, k + width));
      total = total_add (total, lane_at (&lanes, 0));
    }
  begin += apart;
#elif CPU && FINDS_INDEX
  /* Few blocks hold a better value, and asking whether one does can be vectorized. */
#define BLOCK 256
  for (; end - begin >= BLOCK; begin += BLOCK)
    {
      Acc best = total_value (total);
      uint improves = best.index == ULONG_MAX;

      EACH_PLACE (k, begin, BLOCK, 1, T value = VALUES (place).value0;
                  improves |= IS_BETTER (value, best.value) | IS_NAN (value))
      for (uint k = 0; improves && k < BLOCK; k++)
        total = total_add (total, ACC_AT (begin + k));
    }
#elif FINDS_INDEX && defined ON_NVIDIA
  /* Within a tile the items come in order, so a short number tells which is best.  Rusticl loses a
   * NaN in this loop, so it is only for the driver that it is known to be right on. */
  for (; end - begin >= TILE; begin += TILE)
    {
      T values[ITEMS];
      T best;
      uint which = 0;

      EACH_PLACE (k, begin + LID, ITEMS, GROUP, values[k] = VALUES (place).value0)
      best = values[0];
      EACH_ITEM (k)
        {
          bool improves = !IS_NAN (best) & (IS_BETTER (values[k], best) | IS_NAN (values[k]));

          best = improves ? values[k] : best;
          which = improves ? k : which;
        }
      total = total_add (total, clwrap_make_acc_0 (best, begin + LID + which * GROUP - origin));
    }
#elif defined WIDE_LOADS
  ulong head = begin + LID, aligned = min (end, (begin + PER_LINE - 1) & -(ulong) PER_LINE);

  begin = aligned;
  for (; end - begin >= TILE; begin += TILE)
    {
      Acc run = identity ();

      EACH (k, ITEMS / PER_LOAD)
        run = add_16_bytes (run, operand0 + begin + (LID + k * GROUP) * PER_LOAD);
      total = total_add (total, run);
    }
#pragma unroll 4
  for (uint k = LID; k < (uint) (end - begin) / PER_LOAD; k += GROUP)
    total = total_add (total, add_16_bytes (identity (), operand0 + begin + k * PER_LOAD));
  begin = end - (end - begin) % PER_LOAD;
  for (; head < aligned; head += GROUP)
    total = total_add (total, ACC_AT (head));
#elif !CPU && COMMUTES
  for (; end - begin >= TILE; begin += TILE)
    {
      Acc run = identity ();

      EACH_PLACE (k, begin + LID, ITEMS, GROUP, run = combine (run, ACC_HERE))
      total = total_add (total, run);
    }

#if N_OPS == 1 && T_IS_SCALAR && !FINDS_INDEX
  /* A GPU would otherwise wait for each load of the rest in turn.  Rusticl 22 gets a struct wrong
   * in this second loop. */
  for (; end - begin >= 4 * GROUP; begin += 4 * GROUP)
    {
      Acc run = identity ();

      EACH_PLACE (k, begin + LID, 4, GROUP, run = combine (run, ACC_HERE))
      total = total_add (total, run);
    }
#endif
#endif

#if CPU || COMMUTES
  for (ulong i = begin + LID; i < end; i += GROUP)
    total = total_add (total, ACC_AT (i));
  return group_reduce (total_value (total), scratch);
#else
  for (; begin < end; begin += TILE)
    {
      ulong first = begin + LID * ITEMS;
      Acc run = identity ();

      EACH_ITEM (k)
        if (first + k < end)
          run = combine (run, ACC_AT (first + k));
      run = group_reduce (run, scratch);
      total = total_add (total, run);
    }
  return total_value (total);
#endif
}
