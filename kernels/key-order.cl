/* Keys of any type, in the order of the sort.  Each number of a key becomes an unsigned rank, so
 * both zeros are equal, every NaN is equal to another and last, and no fp64 is needed.
 *
 * The host defines KEY_SIZE, in bytes; KEY_LENGTH, the numbers in a key; RANK, a type that is as
 * wide as any of them; and EACH_KEY_NUMBER (X), which is X (k, type, offset, is_signed, infinity)
 * for each.  `type` is unsigned, and `infinity` has the bits of that, or is 0 for an integer. */

typedef struct
{
  RANK ranks[KEY_LENGTH];
} Key;

#define DEFINE_NUMBER(U)                                                               \
  FUNCTION U clwrap_rank_of_##U (U bits, bool is_signed, U infinity, bool descends)    \
  {                                                                                    \
    U sign = (U) 1 << (8 * sizeof (U) - 1), ones = ~(U) 0, flip = descends ? ones : 0; \
    U magnitude = bits & ~sign;                                                        \
    U rank = bits & sign ? sign - magnitude : sign + magnitude;                        \
                                                                                       \
    if (infinity == 0)                                                                 \
      return bits ^ flip ^ (is_signed ? sign : 0);                                     \
    return magnitude > infinity ? ones : rank ^ flip;                                  \
  }                                                                                    \
                                                                                       \
  /* A number in a packed struct may lie anywhere. */                                  \
  FUNCTION U clwrap_load_##U (global const uchar *key, uint offset)                    \
  {                                                                                    \
    union                                                                              \
    {                                                                                  \
      U bits;                                                                          \
      uchar bytes[sizeof (U)];                                                         \
    } number;                                                                          \
                                                                                       \
    if ((offset | KEY_SIZE) % sizeof (U) == 0)                                         \
      return *(global const U *) (key + offset);                                       \
    for (uint k = 0; k < sizeof (U); k++)                                              \
      number.bytes[k] = key[offset + k];                                               \
    return number.bits;                                                                \
  }

DEFINE_NUMBER (uchar)
DEFINE_NUMBER (ushort)
DEFINE_NUMBER (uint)
DEFINE_NUMBER (ulong)

#define LOAD_RANK(k, U, offset, is_signed, infinity) \
  key.ranks[k] =                                     \
      clwrap_rank_of_##U (clwrap_load_##U (element, offset), is_signed, infinity, descends);

FUNCTION Key
key_at (global const void *address, bool descends)
{
  global const uchar *element = address;
  Key key;

  EACH_KEY_NUMBER (LOAD_RANK)
  return key;
}

/* The key with this index in a packed array. */
FUNCTION Key
key_in (global const void *keys, ulong index, bool descends)
{
  return key_at ((global const uchar *) keys + index * KEY_SIZE, descends);
}

#if KEY_LENGTH == 1
#define RANK_BITS(k, U, offset, is_signed, infinity) \
  clwrap_rank_of_##U (bits, is_signed, infinity, descends)

/* For a key that is nothing but one number. */
FUNCTION RANK
rank_of_bits (RANK bits, bool descends)
{
  return EACH_KEY_NUMBER (RANK_BITS);
}
#endif

FUNCTION bool
keys_are_equal (Key a, Key b)
{
  bool equal = true;

#pragma unroll
  for (uint k = 0; k < KEY_LENGTH; k++)
    equal &= a.ranks[k] == b.ranks[k];
  return equal;
}

/* Equal keys give `if_equal`. */
FUNCTION bool
key_precedes (Key a, Key b, bool if_equal)
{
  bool precedes = if_equal;

#pragma unroll
  for (uint k = 0; k < KEY_LENGTH; k++)
    {
      RANK first = a.ranks[KEY_LENGTH - 1 - k], second = b.ranks[KEY_LENGTH - 1 - k];

      precedes = (first < second) | ((first == second) & precedes);
    }
  return precedes;
}

/* The host defines KEY_OPERAND if one of the operands has the keys. */
#define KEY_AT(i) key_at (&KEY_OPERAND (PLACE (i)), false)
