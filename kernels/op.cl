/* An associative operator on T.  The host defines one OP_ name, and T_IS_FLOAT, T_LEAST and T_MOST.
 * For integer sums and products T is unsigned, so that overflow wraps.
 *
 * Acc is what combine() works on.  Total is an Acc that may take any number of steps: for a float
 * sum, it also carries what rounding has lost so far. */

#if defined OP_MIN || defined OP_ARG_MIN
#define IS_BETTER(a, b) ((a) < (b))
#define WORST T_MOST
#else
#define IS_BETTER(a, b) ((a) > (b))
#define WORST T_LEAST
#endif

#if T_IS_FLOAT
#define IS_NAN(a) ((a) != (a))
#else
#define IS_NAN(a) false
#endif

#if defined OP_ARG_MIN || defined OP_ARG_MAX

/* Without the alignment, Rusticl 22 leaves the padding out of the size. */
typedef struct
{
  ulong index;
  T value;
} __attribute__ ((aligned (16))) Acc;

#define RESULT_OF(acc) ((acc).index)

FUNCTION Acc
make_acc (T value, ulong index)
{
  Acc acc = { index, value };

  return acc;
}

FUNCTION Acc
identity (void)
{
  return make_acc (WORST, ULONG_MAX);
}

FUNCTION Acc
combine (Acc a, Acc b)
{
  bool tie = a.value == b.value || (IS_NAN (a.value) && IS_NAN (b.value));
  bool second = tie ? b.index < a.index : IS_BETTER (b.value, a.value) || IS_NAN (b.value);

  return make_acc (second ? b.value : a.value, second ? b.index : a.index);
}

#else

typedef T Acc;

#define RESULT_OF(acc) (acc)
#define make_acc(value, index) ((T) (value))

#if defined OP_SUM
#define identity() ((T) 0)
#define combine(a, b) ((T) ((a) + (b)))
#elif defined OP_PRODUCT
/* 1u keeps two ushorts from overflowing as ints. */
#define identity() ((T) 1)
#define combine(a, b) ((T) (1u * (a) * (b)))
#elif defined OP_CUSTOM
FUNCTION T identity (void);
FUNCTION T combine (T a, T b);
#else
#define identity() ((T) WORST)

FUNCTION T
combine (T a, T b)
{
  return IS_BETTER (b, a) || IS_NAN (b) ? b : a;
}
#endif

#endif

#if defined OP_SUM && T_IS_FLOAT

typedef struct
{
  T sum;
  T compensation;
} Total;

#define total_value(total) ((total).sum)

FUNCTION Total
total_of (T value)
{
  Total total = { value, 0 };

  return total;
}

/* Kahan's summation, kept from turning an infinity into NaN. */
FUNCTION Total
total_add (Total total, T value)
{
  T step = value + total.compensation;
  T sum = total.sum + step;
  Total next = { sum, fabs (sum) < INFINITY ? step - (sum - total.sum) : 0 };

  return next;
}

#else

typedef Acc Total;

#define total_value(total) (total)
#define total_of(acc) (acc)
#define total_add(total, acc) combine (total, acc)

#endif
