/* Puts a primitive's program together from the files of kernels/ and the caller's text, and builds
 * it.  The caller's text comes last, where a mistake in it can upset nothing else. */
#include "primitives/assembly.h"

#include "base/error.h"
#include "primitives/bindings.h"
#include "primitives/build-log.h"
#include "primitives/snippet.h"
#include "program/program.h"
#include "source/build-options.h"
#include "source/own-headers.h"

/* What goes before a name of the kernels' own, if the caller's text declares it too. */
#define RENAMED "clwrap_inner_"

static const struct
{
  const char *name;
  const char *text;
} files[] = {
#include "lib/primitives/kernels.inc"
};

typedef struct
{
  const ClwrapScope *scope;
  GPtrArray *names, *texts;
} Sources;

static void
add_text (Sources *sources, const char *name, const char *text)
{
  g_ptr_array_add (sources->names, g_strdup (name));
  g_ptr_array_add (sources->texts, g_strdup (text));
}

/* Takes over the text. */
static void
add_settings (Sources *sources, GString *text)
{
  g_ptr_array_add (sources->names, g_strdup ("settings"));
  g_ptr_array_add (sources->texts, g_string_free (text, FALSE));
}

static void
add_file (Sources *sources, const char *name)
{
  if (clwrap_own_header_find (name) != NULL)
    add_text (sources, name, clwrap_own_header_find (name));
  for (gsize k = 0; k < G_N_ELEMENTS (files); k++)
    if (g_str_equal (files[k].name, name))
      add_text (sources, name, files[k].text);
}

static void
add_operators (Sources *sources)
{
  const ClwrapProgramSpec *spec = sources->scope->spec;
  GString *text;

  for (guint k = 0; k < spec->n_operators; k++)
    {
      clwrap_bindings_write_operator (text = g_string_new (NULL), spec, k);
      add_settings (sources, text);
      add_file (sources, "op.cl");
    }
  clwrap_bindings_write_accumulator (text = g_string_new (NULL), spec);
  add_settings (sources, text);
  add_file (sources, "accumulator.cl");
}

/* The files that only some elements, operands and operators need. */
static void
add_optional_files (Sources *sources)
{
  const ClwrapProgramSpec *spec = sources->scope->spec;
  gboolean has_tables = FALSE, has_keys = FALSE;

  for (guint k = 0; k < spec->n_operands; k++)
    has_tables = has_tables || spec->operands[k].table_dimensions > 0;
  for (guint k = 0; k < spec->n_formulas; k++)
    has_keys = has_keys || spec->formulas[k].key != CLWRAP_KEY_NONE;
  if (clwrap_spec_has (spec, clwrap_type_is_half))
    add_file (sources, "half.cl");
  if (has_tables)
    add_file (sources, "table.cl");
  if (has_keys)
    add_file (sources, "key.cl");
}

static void
add_precision_mode (Sources *sources)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "#define REAL_IS_DOUBLE %d\n#define ELEMENT_IS_COMPLEX 1\n",
                   sources->scope->real == CLWRAP_DOUBLE);
  add_settings (sources, text);
  add_file (sources, "precision.cl");
}

/* Keeps the kernels' names out of the way of the caller's.  `before` goes before the kernels. */
static void
separate_names (const Sources *sources, GString *before, GString *after)
{
  const ClwrapScope *scope = sources->scope;
  g_autoptr (GHashTable) inner = clwrap_names_new ();
  GHashTableIter iter;
  const ClwrapName *own;
  gpointer name;

  for (guint k = 0; k < sources->texts->len && g_hash_table_size (scope->declared) > 0; k++)
    if (g_str_has_suffix (sources->names->pdata[k], ".cl"))
      clwrap_scope_find_declarations (scope, sources->texts->pdata[k], inner);
  for (g_hash_table_iter_init (&iter, scope->declared);
       g_hash_table_iter_next (&iter, &name, NULL);)
    {
      if ((own = g_hash_table_lookup (inner, name)) != NULL && own->kind != CLWRAP_NAME_MACRO)
        g_string_append_printf (before, "#define %s " RENAMED "%s\n", (char *) name, (char *) name);
      if (own != NULL)
        g_string_append_printf (after, "#undef %s\n", (char *) name);
    }
  for (guint k = 0; k < scope->descriptions->len; k++)
    {
      const ClwrapDescription *description = scope->descriptions->pdata[k];

      g_string_append_printf (after, "typedef " CLWRAP_STRUCT_PREFIX "%s %s;\n", description->name,
                              description->name);
    }
}

/* A caller's text may call any built-in function, and so may the code for elements that are not
 * scalars. */
static gboolean
can_omit_declarations (ClwrapContext *context, const ClwrapProgramSpec *spec)
{
  return (context->device->quirks & CLWRAP_QUIRK_COSTLY_DECLARATIONS)
         && spec->path == CLWRAP_PATH_CPU && spec->kernel_set->few_builtins
         && !clwrap_spec_has_callers_text (spec)
         && !clwrap_spec_has (spec, clwrap_type_is_not_plain_scalar);
}

static void
add_kernels (Sources *sources, gboolean with_builtins)
{
  const ClwrapProgramSpec *spec = sources->scope->spec;
  GString *text = g_string_new (spec->defines->str);

  g_string_append_printf (
      text, "#define CPU %d\n#define GROUP %zu\n#define ITEMS %zu\n#define SUB_GROUPS %d\n",
      spec->path == CLWRAP_PATH_CPU, spec->group, spec->items, spec->uses_sub_groups);
  clwrap_bindings_write_macros (text, spec);
  add_settings (sources, text);
  add_file (sources, "common.cl");
  if (with_builtins)
    add_file (sources, "builtins.cl");
  add_optional_files (sources);
  for (const char *const *name = spec->kernel_set->files; *name != NULL; name++)
    if (g_str_equal (*name, "op.cl"))
      add_operators (sources);
    else
      add_file (sources, *name);
}

/* Each text is a source of its own, so that the log counts lines and columns within it. */
static void
add_callers_text (Sources *sources, GPtrArray *translations)
{
  const ClwrapProgramSpec *spec = sources->scope->spec;
  GString *before = g_string_new (NULL), *after = g_string_new (NULL);

  for (guint k = 0;
       k < sources->texts->len
       && (clwrap_spec_has_callers_text (spec) || sources->scope->descriptions->len > 0);
       k++)
    clwrap_snippet_hide_macros (after, sources->texts->pdata[k]);
  if (sources->scope->has_precision_mode)
    add_precision_mode (sources);
  clwrap_bindings_write_structs (before, spec, sources->scope->descriptions);
  separate_names (sources, before, after);
  g_ptr_array_insert (sources->names, 0, g_strdup ("structs"));
  g_ptr_array_insert (sources->texts, 0, g_string_free (before, FALSE));
  add_settings (sources, after);
  if (clwrap_spec_mentions (spec, "random_"))
    add_file (sources, CLWRAP_RANDOM_HEADER);
  for (guint k = 0; k < spec->n_helpers; k++)
    {
      g_autofree char *name = spec->n_helpers > 1
                                  ? g_strdup_printf (CLWRAP_HELPERS_NAME "%u", k + 1)
                                  : g_strdup (CLWRAP_HELPERS_NAME);

      add_text (sources, name, spec->helpers[k]);
    }
  for (guint k = 0; k < translations->len; k++)
    {
      const ClwrapTranslation *translation = translations->pdata[k];

      add_text (sources, "operands", translation->opening);
      add_text (sources, translation->name, translation->rewritten->text);
      add_text (sources, "end-of-text", translation->closing);
    }
}

static gboolean
check_struct_names (GPtrArray *descriptions, GError **error)
{
  const ClwrapDescription *const *all = (gconstpointer) descriptions->pdata;

  for (guint k = 0; k < descriptions->len; k++)
    for (guint earlier = 0; earlier < k; earlier++)
      if (g_str_equal (all[earlier]->name, all[k]->name))
        return clwrap_fail (error, CLWRAP_ERROR_INVALID,
                            "the call has two different descriptions of %s", all[k]->name);
  return TRUE;
}

/* C rounds a quotient and a square root correctly, and OpenCL C only if it is asked to. */
static gboolean
ask_for_exact_division (ClwrapContext *context, ClwrapBuildOptions *options, GError **error)
{
  cl_device_fp_config config = 0;
  cl_int status = clGetDeviceInfo (context->device->id, CL_DEVICE_SINGLE_FP_CONFIG, sizeof config,
                                   &config, NULL);

  if (config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
    clwrap_build_options_add_flags (options, "-cl-fp32-correctly-rounded-divide-sqrt");
  return status == CL_SUCCESS || clwrap_fail_cl (error, status, "cannot ask how the device rounds");
}

static ClwrapKernel *
make_kernel (ClwrapProgram *program, const ClwrapScope *scope, const char *name, GError **error)
{
  g_autofree char *renamed = g_strconcat (RENAMED, name, NULL);
  g_autoptr (ClwrapKernel) kernel = NULL;

  if (!g_hash_table_contains (scope->declared, name))
    return clwrap_kernel_new (program, name, error);
  kernel = clwrap_kernel_new (program, renamed, error);
  return kernel != NULL ? clwrap_kernel_with_label (kernel, name) : NULL;
}

gboolean
clwrap_assemble (ClwrapContext *context, const ClwrapProgramSpec *spec,
                 ClwrapKernel *kernels[CLWRAP_MAX_SET_KERNELS], gboolean *blames_kernels,
                 GError **error)
{
  g_autoptr (ClwrapScope) scope = clwrap_scope_new (spec);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (GPtrArray) translations = NULL;
  g_autoptr (ClwrapProgram) program = NULL;
  gboolean omits_declarations = can_omit_declarations (context, spec);
  Sources sources = { scope, names, texts };
  CLWRAP_ENSURE_ERROR (error);

  if (!check_struct_names (scope->descriptions, error)
      || (translations = clwrap_translate (scope, error)) == NULL
      || (clwrap_spec_has_callers_text (spec) && !ask_for_exact_division (context, options, error)))
    return FALSE;
  add_kernels (&sources, omits_declarations);
  add_callers_text (&sources, translations);

  /* As a flag, since the driver reads its header before the program's own defines. */
  if (omits_declarations)
    g_string_append (options->flags, "-D_OPENCL_H_ ");

  if (spec->uses_sub_groups)
    clwrap_build_options_add_flags (options, clwrap_sub_group_flags_for (context->device));

  /* Nobody could read the warnings, and some drivers print their number. */
  clwrap_build_options_add_flags (options, "-w");
  options->store_at_once = TRUE;

  /* A program is named after its last source. */
  add_text (&sources, CLWRAP_PRIMITIVE_NAME, "");
  program = clwrap_program_new_from_sources (context, (const char *const *) names->pdata,
                                             (const char *const *) texts->pdata, names->len,
                                             options, error);
  if (program == NULL)
    {
      gboolean is_placed = clwrap_build_log_rephrase (translations, spec->n_helpers > 0, error);

      /* Sub-groups may bring a later OpenCL C, which reserves more words. */
      *blames_kernels = (!is_placed || spec->uses_sub_groups)
                        && g_error_matches (*error, CLWRAP_ERROR, CLWRAP_ERROR_BUILD);
      return FALSE;
    }
  for (guint k = 0; k < CLWRAP_MAX_SET_KERNELS && spec->kernel_set->kernels[k] != NULL; k++)
    if ((kernels[k] = make_kernel (program, scope, spec->kernel_set->kernels[k], error)) == NULL)
      return FALSE;
  clwrap_program_disown_context (program);
  return TRUE;
}
