/* Stores whole cache lines from a CPU without reading them first.  Both ends are aligned to 64
 * bytes. The driver's own synchronization at the end of the launch orders such stores. */
FUNCTION void
stream (global void *target, const void *source, uint bytes)
{
  for (uint k = 0; k < bytes / 32; k++)
#if defined __clang__ && defined __x86_64__
    __builtin_nontemporal_store (((const uint8 *) source)[k], (global uint8 *) target + k);
#else
    ((global uint8 *) target)[k] = ((const uint8 *) source)[k];
#endif
}
