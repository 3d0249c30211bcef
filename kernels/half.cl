/* Halves are kept as ushort bits and computed as floats, so a device needs no fp16. */

// clang-format off
#define HALF_FUNCTIONS(lanes) \
  FUNCTION float##lanes \
  clwrap_from_half##lanes (ushort##lanes bits) \
  { \
    return vload_half##lanes (0, (const half *) &bits); \
  } \
  \
  FUNCTION ushort##lanes \
  clwrap_to_half##lanes (float##lanes value) \
  { \
    ushort##lanes bits = 0; \
  \
    vstore_half##lanes (value, 0, (half *) &bits); \
    return bits; \
  }

HALF_FUNCTIONS (2)
HALF_FUNCTIONS (3)
HALF_FUNCTIONS (4)
HALF_FUNCTIONS (8)
HALF_FUNCTIONS (16)
// clang-format on

/* PoCL's functions for one half keep a loop from being vectorized. */
#if CPU && defined __clang__ && defined __F16C__

FUNCTION float
clwrap_from_half (ushort bits)
{
  return __builtin_load_halff ((const half *) &bits);
}

FUNCTION ushort
clwrap_to_half (float value)
{
  ushort bits = 0;

  __builtin_store_halff (value, (half *) &bits);
  return bits;
}

#else
HALF_FUNCTIONS ()
#endif
