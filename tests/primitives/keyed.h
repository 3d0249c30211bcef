/* Seeded keys, values and segments of every kind of element, and what plain C makes of them. */
#pragma once

#include "primitives/samples.h"

#define MOST_NUMBERS 3

/* An element, as a list of numbers. */
typedef struct
{
  const char *name;
  ClwrapType type;
  guint count;
  ClwrapType types[MOST_NUMBERS];
  gsize offsets[MOST_NUMBERS];
  const char *first; /* what follows an element's name to give its first number */
} Kind;

/* Where an array's elements lie.  A view has other elements around it, which must not change. */
typedef enum
{
  WHOLE,
  UNALIGNED,
  COLUMN,
  N_LAYOUTS
} Layout;

/* An array, and the elements that it holds or should hold. */
typedef struct
{
  const Kind *kind;
  gsize n, size;
  guint8 *bytes;
  ClwrapArray *array;

  /* What the array is a view of. */
  ClwrapArray *whole;
  guint8 *whole_bytes;
  gsize first, step;
} Data;

/* An operator, with the kinds of its values and results. */
typedef struct
{
  const char *name;
  const char *in; /* NULL if each element counts as 1 */
  const char *out;
  ClwrapBuiltinOp builtin; /* 0 for the composition of affine maps, which does not commute */
} Fold;

/* What a fold has made of some values.  They are small whole numbers, so it is exact. */
typedef struct
{
  Number numbers[MOST_NUMBERS];
  gint64 index, length;
} Folded;

/* One round of a property test. */
typedef struct
{
  ClwrapContext *context;
  const Kind *keys;
  const Kind *values; /* of a sort, or NULL */
  const Fold *fold;
  ClwrapOp *op;
  Layout layout;
  guint number; /* counts the rounds, for taking turns */

  /* Elements, and offsets that cut them all into segments, some of which may be empty. */
  gsize n, segments;
  const gsize *offsets;
} Trial;

typedef void (*TrialFunc) (const Trial *trial);

typedef enum
{
  TAKES_KEYS = 1 << 0,
  TAKES_VALUES = 1 << 1,
  TAKES_FOLDS = 1 << 2,
  TAKES_INDEX_FOLDS = 1 << 3,
  TAKES_COUNTING = 1 << 4,
  IS_SLOW = 1 << 5, /* so it gets fewer elements */
} Takes;

/* Runs func over many ways to cut many lengths.  `usual` lists the cases that run without
 * -m thorough, each as "PATH/KEYS/VALUES-OR-FOLD/LAYOUT" with "-" for what it does not take.  After
 * "~" it does so only on a simulator, which builds faster. */
void add_trials (const char *name, TrialFunc func, Takes takes, const char *usual);

void add_run_tests (void);
void add_order_tests (void);
void add_keyed_limit_tests (void);

/* Which round is running, for a message. */
const char *describe_trial (void);

/* The last has no name. */
extern const Kind kinds[];

const Kind *kind_named (const char *name);

/* After a start, the same numbers for the same test seed. */
void random_start (void);
guint32 random_below (gsize limit);

/* Elements of random bytes, which are also in the array. */
Data *data_new (const Trial *trial, const char *kind, gsize n);
void data_free (Data *data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Data, data_free)

static inline guint8 *
data_element (const Data *data, gsize i)
{
  return data->bytes + i * data->size;
}

Number data_get (const Data *data, gsize i, guint number);
void data_set (Data *data, gsize i, guint number, Number value);
void data_upload (const Data *data);

/* Asserts that the array has the host's bytes, and that nothing around it has changed. */
void assert_data (const Data *data);

/* Likewise, but within an element only its numbers count. */
void assert_numbers (const Data *data);

/* Keys with one run for each of the trial's segments that is not empty.  Equal keys differ in what
 * does not count, such as the sign of a zero. */
Data *keys_in_runs (const Trial *trial);

/* Keys in no order, among which are equal ones and each type's extremes. */
Data *keys_at_random (const Trial *trial, gsize n);

/* Less than, equal to or greater than 0, as in the sort. */
int compare_keys (const Data *a, gsize i, const Data *b, gsize j, ClwrapOrder order);

/* The trial's offsets as ints.  In some rounds they leave out both ends, or decrease and pass them.
 * `meant` gets what they count as. */
Data *offsets_new (const Trial *trial, gsize **meant);

/* Values for the trial's fold, or NULL. */
Data *values_new (const Trial *trial, const char *kind, gsize n);

Folded fold_start (const Trial *trial);
void fold_add (const Trial *trial, Folded *folded, const Data *values, gsize i);
void fold_store (const Trial *trial, const Folded *folded, Data *out, gsize i);

static inline ClwrapArray *
array_or_null (const Data *data)
{
  return data != NULL ? data->array : NULL;
}
