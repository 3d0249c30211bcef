/* What the radix sorts share.  KEY is the unsigned type of the keys' size, and PAYLOAD, if PAIRS, a
 * type of the values' size.  Keys move untouched; only their rank is computed, as it is needed.
 *
 * `flip` holds the bits to invert: all of them to descend, and the sign bit of a signed integer. */

#define KEY_BITS (8 * (uint) sizeof (KEY))
#define ALL_BITS ((KEY) ~(KEY) 0)
#define SIGN_BIT ((KEY) ((KEY) 1 << (KEY_BITS - 1)))

#if KEY_IS_FLOAT

#define INFINITY_BITS \
  ((KEY) (sizeof (KEY) == 2 ? 0x7c00ul : sizeof (KEY) == 4 ? 0x7f800000ul : 0x7ff0000000000000ul))
#define LAST_KEY(flip) ALL_BITS

/* Both zeros have one rank, and every NaN has the last. */
FUNCTION KEY
rank_of (KEY key, KEY flip)
{
  KEY magnitude = key & ~SIGN_BIT;
  KEY rank = key & SIGN_BIT ? SIGN_BIT - magnitude : SIGN_BIT + magnitude;

  return magnitude > INFINITY_BITS ? ALL_BITS : rank ^ flip;
}

#else

#define LAST_KEY(flip) ((KEY) ~(flip))
#define rank_of(key, flip) ((KEY) ((key) ^ (flip)))

#endif

#define RADIX (1u << DIGIT_BITS)
#define PASSES (KEY_BITS / DIGIT_BITS)
#define DIGIT_AT(key, shift) ((uint) (rank_of (key, flip) >> (shift)) & (RADIX - 1))
#define DIGIT(key) DIGIT_AT (key, shift)
