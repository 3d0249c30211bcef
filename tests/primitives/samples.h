/* Seeded data of any number type, and the cases that run over it. */
#pragma once

#include <math.h>

#include "support/support.h"

/* It holds every element exactly where it has 64 bits of precision; sample_new() keeps to fewer
 * bits elsewhere. */
typedef long double Number;

typedef enum
{
  UNIFORM,
  SORTED,
  REVERSED,
  CONSTANT,
  SKEWED,
  N_PATTERNS
} Pattern;

/* The same elements on the host and in an array. */
typedef struct
{
  ClwrapType type;
  gsize n;
  guint8 *data;
  ClwrapArray *array;
} Sample;

/* One round of a property test. */
typedef struct
{
  ClwrapContext *context;
  ClwrapType type;
  int variant;
  gsize n;
  Pattern pattern;
  gboolean unaligned;
  guint number; /* counts the rounds, for taking turns */
} Round;

typedef void (*RoundFunc) (const Round *round);
typedef void (*ContextFunc) (ClwrapContext *context);

void samples_start (void);
void samples_end (void);

/* TRUE on a simulator, where only short arrays get through in time. */
gboolean samples_are_small (void);

/* A context of the caller's own, which leaves the disk cache alone. */
ClwrapContext *fresh_context (gboolean portable);

/* Lends the context that tests share, of the device's own path or of the portable one. */
ClwrapContext *shared_context (gboolean portable);

/* Runs func over many lengths, for each path.  usual names the types, such as "int float", that are
 * run without -m thorough.  A name that ends in / or * is run only on the device's own path, or on
 * the portable one. */
void add_property (const char *name, RoundFunc func, int variant, const char *usual);

/* Runs func once for each path, with a context that other tests share. */
void add_for_paths (const char *name, ContextFunc func);

/* Runs func with the shared context of the device's own path. */
void add_once (const char *name, ContextFunc func);

void add_elementwise_tests (void);
void add_folding_tests (void);
void add_counting_tests (void);
void add_limit_tests (void);

gboolean is_float (ClwrapType type);
Number number_at (ClwrapType type, gconstpointer data, gsize i);
void set_number (ClwrapType type, gpointer data, gsize i, Number number);

/* An integer element, extended to 64 bits as C would. */
guint64 bits_at (ClwrapType type, gconstpointer data, gsize i);
void set_bits (ClwrapType type, gpointer data, gsize i, guint64 bits);

/* Integers cover their whole range, and floats lie between -1000 and 1000. */
Sample *sample_new (const Round *round, ClwrapType type, gsize n, Pattern pattern);
void sample_free (Sample *sample);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Sample, sample_free)

static inline Sample *
input_for (const Round *round)
{
  return sample_new (round, round->type, round->n, round->pattern);
}

/* Noise, so that an element that is not written shows. */
static inline Sample *
output_for (const Round *round, ClwrapType type, gsize n)
{
  return sample_new (round, type, n, UNIFORM);
}

static inline Number
sample_at (const Sample *sample, gsize i)
{
  return number_at (sample->type, sample->data, i);
}

/* Writes the host's elements to the array. */
void sample_upload (Sample *sample);

/* Makes the array a matrix. */
void sample_reshape (Sample *sample, gsize rows, gsize cols);

/* Some shape with about n elements. */
void shape_for (const Round *round, gsize *rows, gsize *cols);

/* Asserts that the array holds what the host does, bit for bit. */
void assert_sample (const Sample *sample);

/* The same, within a bound for each element.  NaN matches NaN. */
void assert_sample_near (const Sample *sample, const double *bounds);

ClwrapArray *array_of (ClwrapContext *context, ClwrapType type, gsize n, gconstpointer data);
ClwrapArray *array_filled (ClwrapContext *context, ClwrapType type, gsize n, Number number);
Number array_at (ClwrapArray *array, gsize i);

#define ARRAY(context, c_type, ...)                    \
  array_of (context, CLWRAP_TYPE_AT ((c_type *) NULL), \
            sizeof ((c_type[]){ __VA_ARGS__ }) / sizeof (c_type), (c_type[]){ __VA_ARGS__ })

void assert_array_bytes (ClwrapArray *array, gconstpointer expected, gsize size);

#define assert_array(array, c_type, ...) \
  assert_array_bytes (array, (c_type[]){ __VA_ARGS__ }, sizeof ((c_type[]){ __VA_ARGS__ }))
