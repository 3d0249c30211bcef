/* The precision modes: their names, their types, and the text and flags that they add to a build.
 * */
#include "source/precision.h"

#include "base/type.h"

#define ENABLE(extension) \
  "#ifdef " extension "\n#pragma OPENCL EXTENSION " extension " : enable\n#endif\n"

static const char precision_source[] = {
#include "lib/source/precision.cl.inc"
  0
};

static const struct
{
  const char *name;
  const char *c_name;
  ClwrapType real;
  ClwrapType element;
} modes[] = {
  [CLWRAP_PRECISION_FLOAT] = { "float", "float", CLWRAP_FLOAT, CLWRAP_FLOAT },
  [CLWRAP_PRECISION_DOUBLE] = { "double", "double", CLWRAP_DOUBLE, CLWRAP_DOUBLE },
  [CLWRAP_PRECISION_COMPLEX_FLOAT] = { "complex-float", "float-complex", CLWRAP_FLOAT,
                                       CLWRAP_VECTOR (CLWRAP_FLOAT, 2) },
  [CLWRAP_PRECISION_COMPLEX_DOUBLE] = { "complex-double", "double-complex", CLWRAP_DOUBLE,
                                        CLWRAP_VECTOR (CLWRAP_DOUBLE, 2) },
};

ClwrapPrecision
clwrap_precision_from_name (const char *name)
{
  g_autofree char *word = NULL;

  g_return_val_if_fail (name != NULL, CLWRAP_PRECISION_NONE);

  word = g_strdelimit (g_strstrip (g_ascii_strdown (name, -1)), " _", '-');
  for (gsize i = CLWRAP_PRECISION_FLOAT; i < G_N_ELEMENTS (modes); i++)
    if (g_str_equal (word, modes[i].name) || g_str_equal (word, modes[i].c_name))
      return (ClwrapPrecision) i;
  return CLWRAP_PRECISION_NONE;
}

ClwrapType
clwrap_precision_get_real_type (ClwrapPrecision precision)
{
  return (gsize) precision < G_N_ELEMENTS (modes) ? modes[precision].real : 0;
}

ClwrapType
clwrap_precision_get_element_type (ClwrapPrecision precision)
{
  return (gsize) precision < G_N_ELEMENTS (modes) ? modes[precision].element : 0;
}

void
clwrap_build_options_set_precision (ClwrapBuildOptions *options, ClwrapPrecision precision)
{
  g_return_if_fail (options != NULL);

  if ((gsize) precision >= G_N_ELEMENTS (modes))
    {
      clwrap_build_options_note_problem (options, "precision", "this release has no such mode");
      return;
    }
  clwrap_lock (&options->lock);
  options->precision = precision;
  clwrap_unlock (&options->lock);
}

void
clwrap_build_options_define_type (ClwrapBuildOptions *options, const char *name, ClwrapType type)
{
  g_return_if_fail (options != NULL && name != NULL);

  if (!clwrap_type_is_valid (type) || CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_STRUCT)
    {
      clwrap_build_options_note_problem (
          options, name,
          "a type parameter must be a scalar or a vector; define a struct by its name");
      return;
    }
  type = clwrap_type_as_opencl (type);
  clwrap_build_options_define (options, name, clwrap_type_get_name (type));
  if (clwrap_type_scalar (type) == CLWRAP_HALF)
    clwrap_build_options_add_prelude (options, ENABLE ("cl_khr_fp16"));
  else if (clwrap_type_scalar (type) == CLWRAP_DOUBLE)
    {
      clwrap_build_options_add_prelude (options, ENABLE ("cl_khr_fp64"));
      clwrap_lock (&options->lock);
      g_hash_table_add (options->doubles, g_strdup (name));
      clwrap_unlock (&options->lock);
    }
}

void
clwrap_precision_apply (ClwrapBuildOptions *options)
{
  ClwrapType real = modes[options->precision].real;
  g_autofree char *text = NULL;

  if (real == 0)
    return;
  text = g_strdup_printf ("#define REAL_IS_DOUBLE %d\n#define ELEMENT_IS_COMPLEX %d\n%s",
                          real == CLWRAP_DOUBLE, real != modes[options->precision].element,
                          precision_source);
  g_string_prepend (options->prelude, text);
  /* One unsuffixed constant would otherwise turn a whole expression into doubles. */
  if (real == CLWRAP_FLOAT)
    g_string_prepend (options->flags, "-cl-single-precision-constant ");
}

const char *
clwrap_precision_get_name (ClwrapPrecision precision)
{
  return modes[precision].name;
}
