/* Random expressions over random types, against the same lines compiled by the C compiler.  Where
 * C leaves a result undefined, the compiler's sanitizer says so and that element is not compared.
 * The numbers are declared in C with the manual's exceptions, and nothing else differs. */
#include <CL/cl_half.h>

#include "primitives/samples.h"

#define N_ARRAYS 5
#define N_OPERANDS 8
#define N_LINES 16
#define LENGTH 24

typedef enum
{
  SCALARS,
  FIELDS,  /* the arrays are the fields of one array of structs */
  VECTORS, /* C computes each of the four lanes by itself */
  COMPLEX,
  N_MODES
} Mode;

typedef struct
{
  ClwrapType type;
  const char *in_c;
} Type;

/* The last two are not for numbers or casts, and bool makes no vectors. */
static const Type types[] = {
  { CLWRAP_CHAR, "signed char" },
  { CLWRAP_UCHAR, "unsigned char" },
  { CLWRAP_SHORT, "short" },
  { CLWRAP_USHORT, "unsigned short" },
  { CLWRAP_INT, "int" },
  { CLWRAP_UINT, "unsigned" },
  { CLWRAP_FLOAT, "float" },
  { CLWRAP_LONG, "long" },
  { CLWRAP_ULONG, "unsigned long" },
  { CLWRAP_DOUBLE, "double" },
  { CLWRAP_HALF, "float" },
  { CLWRAP_BOOL, "_Bool" },
};
static const Type complex_type = { CLWRAP_COMPLEX_FLOAT, "float _Complex" };

#define N_NARROW_TYPES 7
#define N_PLAIN_TYPES 10

typedef struct
{
  Mode mode;
  gboolean has_fp64;
  gboolean is_narrow; /* no array has 64 bits, so the numbers keep their own types */
  const Type *operands[N_OPERANDS], *outputs[N_LINES];
  double values[N_OPERANDS][2 * LENGTH];
  GPtrArray *lines;
} Batch;

static int
below (int limit)
{
  return g_test_rand_int_range (0, limit);
}

#define PICK(...)         \
  ((const char *const[]){ \
      __VA_ARGS__ }[below (sizeof ((const char *[]){ __VA_ARGS__ }) / sizeof (char *))])

static const Type *
pick_type (const Batch *batch, gboolean for_array)
{
  for (;;)
    {
      int k =
          below (for_array ? (int) G_N_ELEMENTS (types) - (batch->mode == VECTORS) : N_PLAIN_TYPES);

      if ((types[k].type != CLWRAP_DOUBLE || batch->has_fp64)
          && !(for_array && batch->is_narrow && k >= N_NARROW_TYPES && k < N_PLAIN_TYPES))
        return &types[k];
    }
}

static void write_term (const Batch *batch, GString *text, int depth, gboolean integer);

/* Writes a pattern, with any term for each @ and an integer one for each #. */
static void
write_pattern (const Batch *batch, GString *text, int depth, const char *pattern)
{
  for (; *pattern != '\0'; pattern++)
    if (*pattern == '@' || *pattern == '#')
      write_term (batch, text, depth - 1, *pattern == '#');
    else
      g_string_append_c (text, *pattern);
}

static void
write_leaf (const Batch *batch, GString *text, gboolean integer)
{
  int k = below (N_OPERANDS + 2);
  ClwrapKind kind = k < N_OPERANDS ? CLWRAP_TYPE_KIND (batch->operands[k]->type) : 0;

  if (k < N_OPERANDS && !(integer && (kind == CLWRAP_KIND_FLOAT || kind == CLWRAP_KIND_COMPLEX)))
    g_string_append_printf (text, "%s%c", batch->mode == FIELDS && k < N_ARRAYS ? "p." : "",
                            'a' + k);
  else if (batch->mode == COMPLEX)
    g_string_append (text, PICK ("2", "0.5f", "I"));
  else if (!integer && below (2))
    g_string_append (text, batch->has_fp64 ? PICK ("0.5f", "2.25", "1e1f") : "0.5f");
  else
    g_string_append (text, batch->mode == VECTORS
                               ? PICK ("3", "7u", "100")
                               : PICK ("3", "7u", "5l", "0xffffffff", "'a'", "i", "si"));
}

static const char *
pick_pattern (const Batch *batch, gboolean integer)
{
  if (batch->mode == COMPLEX)
    return PICK ("(@ + @)", "(@ - @)", "@ * @", "(@ / 4)", "- @", "conjf (@)", "cimagf (@)",
                 "(@ == @ ? @ : @)", "(@ && @ ? @ : 1)");
  if (batch->mode != VECTORS && below (4) == 0)
    return PICK ("(@ < @)", "(@ == @)", "(@ && @)", "!(@)", "(short) (@)", "(unsigned) (#)",
                 "abs ((int) (#))", "isnan (@ + 0.5f)");
  if (integer || below (4) == 0)
    return PICK ("(# + #)", "(# - #)", "(# * #)", "(# / (# | 1))", "(# % (# | 1))", "(# & #)",
                 "(# ^ #)", "~#", "(# >> (# & 7))", "(# << (# & 3))", "max (#, #)",
                 "(@ > @ ? # : #)");
  return PICK ("(@ + @)", "(@ - @)", "@ * @", "(@ / 4.0f)", "(@ / (# | 1))", "- @", "max (@, @)",
               "min (@, @)", "clamp (@, -3, 50.5f)", "fmax (@, @)", "floor (@)", "sqrt (fabs (@))",
               "sqrtf (fabsf (@))", "(@ ? @ : @)", "(@ <= @ ? @ : @)");
}

static void
write_term (const Batch *batch, GString *text, int depth, gboolean integer)
{
  if (depth <= 0)
    write_leaf (batch, text, integer);
  else
    write_pattern (batch, text, depth - (below (3) == 0), pick_pattern (batch, integer));
}

static double
pick_value (ClwrapType type)
{
  ClwrapKind kind = CLWRAP_TYPE_KIND (type);

  if (kind == CLWRAP_KIND_BOOL)
    return below (2);
  if (kind == CLWRAP_KIND_FLOAT || kind == CLWRAP_KIND_COMPLEX)
    return (below (200) - 80) / 8.0;
  if (CLWRAP_TYPE_SIZE (type) >= 4 && below (8) == 0)
    return 16777217 + below (1000);
  return kind == CLWRAP_KIND_SIGNED ? below (200) - 90 : below (256);
}

static void
make_batch (Batch *batch)
{
  for (int k = 0; k < N_OPERANDS; k++)
    {
      if (batch->mode == COMPLEX)
        batch->operands[k] = k < 3 ? &complex_type : &types[k % 2 ? 2 : 6];
      else
        batch->operands[k] = pick_type (batch, k < N_ARRAYS);
      for (int i = 0; i < 2 * LENGTH; i++)
        batch->values[k][i] = pick_value (batch->operands[k]->type);
    }
  for (int k = 0; k < N_LINES; k++)
    {
      GString *line = g_string_new (NULL);

      batch->outputs[k] = batch->mode != COMPLEX ? pick_type (batch, TRUE)
                          : k % 4                ? &complex_type
                                                 : &types[6];
      write_term (batch, line, batch->mode == COMPLEX ? 2 : 3, FALSE);
      g_ptr_array_add (batch->lines, g_string_free (line, FALSE));
    }
}

/* The exceptions that the manual lists for numbers. */
static const char *
declare_number (const Batch *batch, ClwrapType type)
{
  gboolean wide = FALSE, doubles = FALSE, floats = FALSE, signs = FALSE, longs = FALSE;

  for (int k = 0; k < N_ARRAYS + N_LINES; k++)
    {
      ClwrapType other = (k < N_ARRAYS ? batch->operands[k] : batch->outputs[k - N_ARRAYS])->type;

      wide |= CLWRAP_TYPE_SIZE (other) == 8 && other != CLWRAP_COMPLEX_FLOAT;
      doubles |= other == CLWRAP_DOUBLE;
      floats |= CLWRAP_TYPE_KIND (other) == CLWRAP_KIND_FLOAT;
      signs |= k < N_ARRAYS && CLWRAP_TYPE_KIND (other) == CLWRAP_KIND_SIGNED;
      longs |= k < N_ARRAYS && other == CLWRAP_LONG;
    }
  if (CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_FLOAT)
    return doubles || (type == CLWRAP_DOUBLE && !floats) ? "double" : "float";
  if (type == CLWRAP_ULONG)
    return signs ? "long" : "unsigned long";
  if (type == CLWRAP_UINT)
    return longs ? "long" : wide ? "unsigned long" : "unsigned";
  return wide || type == CLWRAP_LONG ? "long" : "int";
}

static const char reference_start[] =
    "#include <complex.h>\n#include <math.h>\n#include <setjmp.h>\n#include <signal.h>\n"
    "#include <stdio.h>\n#include <stdlib.h>\n"
    "#define AS(x, y) __auto_type x_ = (x); __auto_type y_ = (y); __typeof__ (x_ + y_) u_ = x_, v_ "
    "= y_\n"
    "#define max(x, y) ({ AS (x, y); u_ > v_ ? u_ : v_; })\n"
    "#define min(x, y) ({ AS (x, y); u_ < v_ ? u_ : v_; })\n"
    "#define clamp(x, low, high) min (max (x, (float) (low)), high)\n"
    "#define FLOATING(x) ({ __auto_type z_ = (x); (__typeof__ (_Generic (z_, float: 0.f, default: "
    "(WIDEST) 0))) z_; })\n"
    "#define KEEPING(f, x) ({ __auto_type w_ = FLOATING (x); (__typeof__ (w_)) (f) (w_); })\n"
    "#define fmax(x, y) ({ AS (x, y); (__typeof__ (FLOATING (u_))) (fmax) ((__typeof__ (FLOATING "
    "(u_))) x_, (__typeof__ (FLOATING (u_))) y_); })\n#define floor(x) KEEPING (floor, x)\n"
    "#define sqrt(x) KEEPING (sqrt, x)\n#define fabs(x) KEEPING (fabs, x)\n"
    "static sigjmp_buf undefined;\n"
    "static void on_trap (int number) { siglongjmp (undefined, 1); }\n"
    "#define PRINT(type, line) if (sigsetjmp (undefined, 1)) puts (\"undefined\"); \\\n"
    "  else { type r = line; printf (\"%La %La\\n\", creall (r), cimagl (r)); }\n"
    "int main (void) {\n"
    "  signal (SIGILL, on_trap); signal (SIGTRAP, on_trap); signal (SIGFPE, on_trap);\n"
    "  for (volatile unsigned long place = 0; place < LENGTH; place++) {\n"
    "    unsigned long i = place; long si = i;\n";

static void
write_number (GString *text, double number)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (text, g_ascii_dtostr (digits, sizeof digits, number));
}

static char *
write_reference (const Batch *batch)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "#define LENGTH %d\n#define WIDEST %s\n%s", LENGTH,
                   batch->has_fp64 ? "double" : "float", reference_start);
  for (int k = 0; k < N_OPERANDS; k++)
    {
      const Type *type = batch->operands[k];

      g_string_append_printf (text, "    static const double of_%d[] = { ", k);
      for (int i = 0; i < 2 * LENGTH; i++)
        write_number (g_string_append (text, i > 0 ? ", " : ""), batch->values[k][i]);
      g_string_append_printf (
          text, " };\n    %s %c = ", k < N_ARRAYS ? type->in_c : declare_number (batch, type->type),
          'a' + k);
      g_string_append_printf (text,
                              type == &complex_type ? "CMPLXF (of_%d[2 * i], of_%d[2 * i + 1]);\n"
                              : k < N_ARRAYS        ? "of_%d[i]; /* %d */\n"
                                                    : "of_%d[0]; /* %d */\n",
                              k, k);
    }
  g_string_append (text, "    struct { __typeof__ (a) a; __typeof__ (b) b; __typeof__ (c) c; "
                         "__typeof__ (d) d; __typeof__ (e) e; } p = { a, b, c, d, e };\n");
  for (int k = 0; k < N_LINES; k++)
    g_string_append_printf (text, "    PRINT (%s, %s)\n", batch->outputs[k]->in_c,
                            (char *) batch->lines->pdata[k]);
  return g_string_free (g_string_append (text, "  }\n}\n"), FALSE);
}

/* A line of output for each expression at each place. */
static char **
run_reference (const Batch *batch)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *dir = support_make_dir ();
  g_autofree char *source = write_reference (batch);
  g_autofree char *path = support_write_file (dir, "reference.c", source, -1);
  g_autofree char *output = NULL;
  const char *command[] = { "sh", "-c",
                            "cc -w -ffp-contract=off -fsanitize=undefined,float-cast-overflow "
                            "-fsanitize-undefined-trap-on-error reference.c -lm && ./a.out",
                            NULL };
  int status;

  assert_ok (g_spawn_sync (dir, (char **) command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                           NULL, &status, &error));
  assert_ok (g_spawn_check_wait_status (status, &error));
  return g_strsplit (output, "\n", -1);
}

static void
store (ClwrapType type, gpointer data, gsize i, double value)
{
  if (type == CLWRAP_HALF)
    set_bits (CLWRAP_USHORT, data, i, cl_half_from_double (value, CL_HALF_RTE));
  else
    set_number (type == CLWRAP_COMPLEX_FLOAT ? CLWRAP_FLOAT : type, data, i, value);
}

static ClwrapArray *
make_array (ClwrapContext *context, const Batch *batch, ClwrapType type, const double *values)
{
  double data[LENGTH] = { 0 };

  for (gsize i = 0; values != NULL && i < (type == CLWRAP_COMPLEX_FLOAT ? 2 : 1) * (gsize) LENGTH;
       i++)
    store (type, data, i, values[i]);
  if (batch->mode == VECTORS)
    return array_of (context, CLWRAP_VECTOR (type, 4), LENGTH / 4, data);
  return array_of (context, type, LENGTH, data);
}

/* Each field has 8 bytes to itself, so most are followed by padding. */
static ClwrapArray *
make_structs (ClwrapContext *context, const Batch *batch)
{
  static const char *const names[N_ARRAYS] = { "a", "b", "c", "d", "e" };
  g_autoptr (GError) error = NULL;
  double data[LENGTH][N_ARRAYS] = { { 0 } };
  ClwrapArray *array;
  ClwrapField fields[N_ARRAYS];

  for (gsize k = 0; k < N_ARRAYS; k++)
    {
      ClwrapType type = batch->operands[k]->type;

      fields[k] = (ClwrapField){ names[k], 8 * k, CLWRAP_TYPE_SIZE (type), { 0 }, type, NULL };
      for (gsize i = 0; i < LENGTH; i++)
        store (type, &data[i][k], 0, batch->values[k][i]);
    }
  array = array_of (context, clwrap_type_struct (sizeof *data), LENGTH, data);
  assert_ok (clwrap_array_set_description (
      array, clwrap_describev ("Record", sizeof *data, fields, N_ARRAYS, NULL), &error));
  return array;
}

static ClwrapArg
make_number (ClwrapType type, double value)
{
  ClwrapKind kind = CLWRAP_TYPE_KIND (type);

  return clwrap_arg_with_type (kind == CLWRAP_KIND_FLOAT    ? clwrap_arg_real (value)
                               : kind == CLWRAP_KIND_SIGNED ? clwrap_arg_signed ((gint64) value)
                                                            : clwrap_arg_unsigned ((guint64) value),
                               type);
}

/* Returns how many results C defines. */
static guint
compare_line (const Batch *batch, int k, ClwrapArray *out, char **expected)
{
  g_autoptr (GError) error = NULL;
  ClwrapType type = batch->outputs[k]->type;
  gboolean is_complex = type == CLWRAP_COMPLEX_FLOAT;
  double data[LENGTH];
  guint compared = 0;

  assert_ok (clwrap_array_read (out, 0, clwrap_array_get_length (out), data, &error));
  for (gsize i = 0; i < LENGTH; i++)
    {
      char *text = expected[i * N_LINES + (gsize) k];

      if (g_str_equal (text, "undefined"))
        continue;
      for (gsize part = 0; part <= (gsize) is_complex; part++)
        {
          Number right = strtold (text, &text);
          Number got =
              is_complex ? number_at (CLWRAP_FLOAT, data, 2 * i + part) : number_at (type, data, i);

          if (type == CLWRAP_HALF)
            right = cl_half_to_float (cl_half_from_double ((double) right, CL_HALF_RTE));
          if (got != right)
            g_error ("%s\nexpression %d gives %.20Lg at %zu, where C gives %.20Lg",
                     write_reference (batch), k + 1, got, i, right);
        }
      compared++;
    }
  return compared;
}

static void
check_batch (ClwrapContext *context, const Batch *batch)
{
  static const char *const names[N_OPERANDS] = { "a", "b", "c", "d", "e", "f", "g", "h" };
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) arrays =
      g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_array_unref);
  g_auto (GStrv) expected = run_reference (batch);
  ClwrapArg args[N_OPERANDS + 1] = { clwrap_helpers ("#pragma OPENCL FP_CONTRACT OFF") };
  ClwrapOutput results[N_LINES];
  gsize n_args = 1;
  guint compared = 0;

  g_assert_cmpuint (g_strv_length (expected), ==, LENGTH * N_LINES + 1);
  for (int k = batch->mode == FIELDS ? N_ARRAYS - 1 : 0; k < N_OPERANDS; k++)
    {
      ClwrapType type = batch->operands[k]->type;
      gboolean is_struct = batch->mode == FIELDS && k < N_ARRAYS;

      if (k < N_ARRAYS)
        g_ptr_array_add (arrays, is_struct ? make_structs (context, batch)
                                           : make_array (context, batch, type, batch->values[k]));
      args[n_args++] =
          clwrap_arg_with_name (k < N_ARRAYS ? clwrap_arg_array (arrays->pdata[arrays->len - 1])
                                             : make_number (type, batch->values[k][0]),
                                is_struct ? "p" : names[k]);
    }
  for (int k = 0; k < N_LINES; k++)
    {
      results[k] = (ClwrapOutput){ make_array (context, batch, batch->outputs[k]->type, NULL),
                                   batch->lines->pdata[k], NULL };
      g_ptr_array_add (arrays, results[k].out);
    }
  assert_ok (clwrap_map_manyv (context, results, N_LINES, args, n_args, &error));
  for (int k = 0; k < N_LINES; k++)
    compared += compare_line (batch, k, results[k].out, expected);
  g_test_message ("%u of %d results are defined, and agree", compared, LENGTH * N_LINES);
  g_assert_cmpuint (compared, >, LENGTH * N_LINES / 4);
}

static void
test_mode (gconstpointer mode)
{
  ClwrapContext *context = shared_context (FALSE);

  if (sizeof (long) != sizeof (gint64))
    {
      g_test_skip ("the host's C lacks the 64-bit long of OpenCL C, so it is no reference");
      return;
    }
  for (int round = 0; round < (g_test_thorough ()                  ? 24
                               : GPOINTER_TO_INT (mode) == SCALARS ? 2
                                                                   : 1);
       round++)
    {
      g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
      Batch batch = { .mode = (Mode) GPOINTER_TO_INT (mode),
                      .has_fp64 = clwrap_device_has (clwrap_context_get_device (context), "fp64"),
                      .is_narrow = round % 2 == 0,
                      .lines = lines };

      make_batch (&batch);
      check_batch (context, &batch);
    }
}

int
main (int argc, char **argv)
{
  static const char *const paths[N_MODES] = { "/parser/scalars-are-as-in-c",
                                              "/parser/fields-are-as-in-c",
                                              "/parser/lanes-are-as-in-c",
                                              "/parser/complex-numbers-are-as-in-c" };
  int status;

  support_init (&argc, &argv);
  samples_start ();
  for (int mode = 0; mode < N_MODES; mode++)
    g_test_add_data_func (paths[mode], GINT_TO_POINTER (mode), test_mode);
  status = support_run ();
  samples_end ();
  return status;
}
