/* One associative operator.  A program has this file once for each of its operators, and then
 * accumulator.cl.  Each time, the host defines:
 *
 *   OP_NUMBER   which it is; OWN () puts that on a name
 *   OP          one of the OP_ kinds below
 *   V           the type of the values and of the result
 *   T           the type that it works in: V, but unsigned for an integer sum or product, so that
 *               overflow wraps, and uchar for bool
 *   T_IS_FLOAT, T_IS_COMPLEX, T_IS_SCALAR, T_IS_VECTOR, and T_LEAST and T_MOST for a minimum or
 * maximum
 *
 * Acc is what combine() works on.  Total is an Acc that may take any number of steps: for a float
 * sum, it also carries what rounding has lost so far. */

#define OP_SUM 1
#define OP_PRODUCT 2
#define OP_MIN 3
#define OP_MAX 4
#define OP_ARG_MIN 5
#define OP_ARG_MAX 6
#define OP_CUSTOM 7

#define OWN(name) PASTE (clwrap_##name##_, OP_NUMBER)
#define LANES 32

#define SEEKS_LEAST (OP == OP_MIN || OP == OP_ARG_MIN)
#define FINDS_INDEX (OP == OP_ARG_MIN || OP == OP_ARG_MAX)
#define IS_BETTER(a, b) (SEEKS_LEAST ? (a) < (b) : (a) > (b))
#define IS_NAN(a) ((a) != (a))
#define WORST (SEEKS_LEAST ? (T) (T_MOST) : (T) (T_LEAST))

#if FINDS_INDEX

/* Rusticl 22 leaves padding out of a struct's size, and copies such a struct wrongly.  So a union
 * fills it. */
typedef struct
{
  ulong index;
  union
  {
    T value;
    ulong filling;
  };
} __attribute__ ((aligned (16))) OWN (Acc);

FUNCTION
OWN (Acc) OWN (make_acc) (T value, ulong index)
{
  OWN (Acc) acc;

  acc.index = index;
  acc.filling = 0;
  acc.value = value;
  return acc;
}

FUNCTION ulong
OWN (result_of) (OWN (Acc) acc)
{
  return acc.index;
}

FUNCTION
OWN (Acc) OWN (identity) (void) { return OWN (make_acc) (WORST, ULONG_MAX); }

FUNCTION
OWN (Acc) OWN (combine) (OWN (Acc) a, OWN (Acc) b)
{
  bool tie = a.value == b.value || (IS_NAN (a.value) && IS_NAN (b.value));
  bool second = tie ? b.index < a.index : IS_BETTER (b.value, a.value) || IS_NAN (b.value);

  return OWN (make_acc) (second ? b.value : a.value, second ? b.index : a.index);
}

#else

typedef T OWN (Acc);

FUNCTION T
OWN (make_acc) (V value, ulong index)
{
#if T_IS_VECTOR
  return PASTE (as_, T) (value);
#else
  return value;
#endif
}

FUNCTION V
OWN (result_of) (T acc)
{
#if T_IS_VECTOR
  return PASTE (as_, V) (acc);
#else
  return acc;
#endif
}

#if OP == OP_CUSTOM

FUNCTION V OWN (own_identity) (void);
FUNCTION V OWN (own_combine) (V a, V b);

#endif

FUNCTION T
OWN (identity) (void)
{
#if OP == OP_SUM
  return 0;
#elif OP == OP_PRODUCT && T_IS_COMPLEX
  return (T) (1, 0);
#elif OP == OP_PRODUCT
  return 1;
#elif OP == OP_CUSTOM
  return OWN (own_identity) ();
#else
  return WORST;
#endif
}

FUNCTION T
OWN (combine) (T a, T b)
{
#if OP == OP_SUM
  return a + b;
#elif OP == OP_PRODUCT && T_IS_COMPLEX
  return (T) (a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
#elif OP == OP_PRODUCT && T_IS_VECTOR
  return a * b;
#elif OP == OP_PRODUCT
  /* 1u keeps two ushorts from overflowing as ints. */
  return 1u * a * b;
#elif OP == OP_CUSTOM
  return OWN (own_combine) (a, b);
#elif T_IS_FLOAT
  /* With NAN in place of b, the inner choice stays one instruction of a CPU. */
  return IS_NAN (b) ? (T) (NAN) : IS_BETTER (b, a) ? b : a;
#else
  return IS_BETTER (b, a) ? b : a;
#endif
}

#endif

/* Independent accumulators, for a CPU to keep in vector registers. */
typedef union
{
#if T_IS_SCALAR && !FINDS_INDEX
  PASTE (T, 16) vectors[LANES / 16];
#endif
  OWN (Acc) each[LANES];
} OWN (Lanes);

#if OP == OP_SUM && T_IS_FLOAT

typedef struct
{
  T value;
  T compensation;
} OWN (Total);

FUNCTION
OWN (Total) OWN (total_of) (T value)
{
  OWN (Total) total = { value, (T) (0) };

  return total;
}

/* Kahan's summation, kept from turning an infinity into NaN. */
FUNCTION
OWN (Total) OWN (total_add) (OWN (Total) total, T value)
{
  T step = value + total.compensation;
  T sum = total.value + step;
  OWN (Total) next = { sum, fabs (sum) < (T) (INFINITY) ? step - (sum - total.value) : (T) (0) };

  return next;
}

FUNCTION T
OWN (total_value) (OWN (Total) total)
{
  return total.value;
}

#else

typedef OWN (Acc) OWN (Total);

FUNCTION
OWN (Total) OWN (total_of) (OWN (Acc) acc) { return acc; }

FUNCTION
OWN (Total) OWN (total_add) (OWN (Total) total, OWN (Acc) acc)
{
  return OWN (combine) (total, acc);
}

FUNCTION
OWN (Acc) OWN (total_value) (OWN (Total) total) { return total; }

#endif
