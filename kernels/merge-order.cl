/* What a merge sort moves, and how it compares that.  An ITEM is a key's bits, or if BY_INDEX the
 * index of a key in `elements`.  If PAIRS, a PAYLOAD moves with each.  The order is the caller's
 * expression if BY_EXPRESSION, and otherwise that of key-order.cl, reversed if DESCENDS. */

#if BY_EXPRESSION

#define ORDER_PARAMS global const void *elements, SOURCE_PARAMS
#define ORDER_ARGS elements, SOURCE_ARGS

/* The expression's first two operands are the keys that are compared. */
#undef OPERAND_0
#undef OPERAND_1

FUNCTION bool
precedes (ITEM a, ITEM b, ORDER_PARAMS)
{
  Place place = place_in_sequence (0);

#if BY_INDEX
#define OPERAND_0(place) ((global const IN *) elements)[a]
#define OPERAND_1(place) ((global const IN *) elements)[b]
#else
  union
  {
    ITEM bits;
    IN key;
  } first = { a }, second = { b };

#define OPERAND_0(place) first.key
#define OPERAND_1(place) second.key
#endif
  return clwrap_expression_0 (0, 0, 0, 0 ELEMENT_ARGS);
}

#else

#define ORDER_PARAMS global const void *elements
#define ORDER_ARGS elements

FUNCTION bool
precedes (ITEM a, ITEM b, ORDER_PARAMS)
{
#if BY_INDEX
  return key_precedes (key_in (elements, a, DESCENDS), key_in (elements, b, DESCENDS), false);
#else
  return rank_of_bits (a, DESCENDS) < rank_of_bits (b, DESCENDS);
#endif
}

#endif

/* Whether items that compare equal have the same bits, so that no sort can be told from a stable
 * one.  That is so for integer keys without payloads. */
#if BY_EXPRESSION || BY_INDEX || PAIRS
#define EQUALS_ARE_ALIKE false
#else
#define IS_INTEGER(k, U, offset, is_signed, infinity) ((infinity) == 0)
#define EQUALS_ARE_ALIKE EACH_KEY_NUMBER (IS_INTEGER)
#endif

#define PRECEDES(a, b) precedes (a, b, ORDER_ARGS)

/* The sorted lists that start at `left` and `right` in `items` are to be merged, the left first
 * among equals.  Sets `taken` to how many of the first `count` results are the left's, which must
 * be known to be from `least` to `most`. */
#define FIND_SPLIT(taken, Index, items, left, right, count, least, most)                       \
  {                                                                                            \
    taken = (least);                                                                           \
    for (Index above = (most); taken < above;)                                                 \
      {                                                                                        \
        Index probe = taken + (above - taken) / 2;                                             \
        bool is_above = PRECEDES (items[(right) + (count) -1 - probe], items[(left) + probe]); \
                                                                                               \
        above = is_above ? probe : above;                                                      \
        taken = is_above ? taken : probe + 1;                                                  \
      }                                                                                        \
  }
