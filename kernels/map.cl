/* Sets each output to its expression.  Each work-group has one chunk.  An output may be one of the
 * operands, so a tile is read whole before it is written: that is what lets the loads overlap, or
 * vectorize.  Only outputs that are packed can be streamed. */

#define DECLARE_TILE(n) STORED_##n tile##n[ITEMS] __attribute__ ((aligned (64)));
#define KEEP(n) tile##n[k] = TO_STORED_##n (values.value##n);
#define STREAM(n) stream (&TARGET_##n (PLACE (begin)), tile##n, sizeof tile##n);
#define STORE_KEPT(n) TARGET_##n (place) = tile##n[k];
#define STORE(n) TARGET_##n (place) = TO_STORED_##n (values.value##n);

KERNEL
map (TARGET_PARAMS ulong n, ulong chunk, uint streams, SOURCE_PARAMS)
{
  ulong begin = get_group_id (0) * chunk;
  ulong end = min (n, begin + chunk);
  Values values;

  for (; end - begin >= TILE; begin += TILE)
    {
      EACH_TARGET (DECLARE_TILE)

      EACH_PLACE (k, begin + LID, ITEMS, GROUP, values = VALUES (place); EACH_TARGET (KEEP))
      if (CPU && streams)
        {
          EACH_TARGET (STREAM)
        }
      else
        EACH_PLACE (k, begin + LID, ITEMS, GROUP, EACH_TARGET (STORE_KEPT))
    }
  FOR_MINOR (ulong i = begin + LID; i < end; i += GROUP)
    {
      Place place = PLACE (i);

      values = VALUES (place);
      EACH_TARGET (STORE)
    }
}
