/* Random boxes, and the byte-by-byte model that the tests of lib/coherence/ compare with. */
#pragma once

#include "coherence/set-shape.h"
#include "support/support.h"

#define SIZE 720 /* it has many divisors, so strides both clash and divide each other */

typedef struct
{
  guint8 has[SIZE];
} ByteMap;

/* A number from 0 to limit - 1. */
gsize below (GRand *random, gsize limit);

/* A simplified box of one to three dimensions, within SIZE bytes. */
ClwrapBox random_box (GRand *random);

/* The offset of the box's byte number i. */
gsize box_byte (const ClwrapBox *box, gsize i);

ByteMap map_of_box (const ClwrapBox *box);

/* Also checks that the set's boxes do not overlap, and that its size and bounds are right. */
ByteMap map_of_set (const ClwrapByteSet *set);

#define assert_same_map(a, b) assert_bytes ((a).has, (b).has, SIZE)

/* The rounds of a property test: 20 times as many with -m thorough. */
guint rounds (guint usual);
