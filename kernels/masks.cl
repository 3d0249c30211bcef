/* A flag for each element of a tile, and a work-item's own as bits. */

/* Bit k is for the k-th of the ITEMS neighbours that a work-item has in a tile. */
#if ITEMS > 32
typedef ulong Mask;
#else
typedef uint Mask;
#endif

/* A tile's flags, each 0 or 1. */
typedef union
{
  uchar each[TILE];
  ulong words[(TILE + 7) / 8];
} Flags;

/* For 0, it is the width of a Mask. */
#define LOWEST_BIT(mask) ((uint) popcount ((Mask) (~(mask) & ((mask) -1))))

FUNCTION Mask
my_flags (local const Flags *flags)
{
  Mask mask = 0;

#if ITEMS % 8 == 0 && defined __ENDIAN_LITTLE__
  /* The product has the low bits of the eight bytes in its top byte. */
#pragma unroll
  for (uint k = 0; k < ITEMS / 8; k++)
    mask |= (Mask) (flags->words[LID * (ITEMS / 8) + k] * 0x0102040810204080ul >> 56) << 8 * k;
#else
  EACH_ITEM (k)
    mask |= (Mask) flags->each[LID * ITEMS + k] << k;
#endif
  return mask;
}
