/* Reads kernels' signatures from the driver, and packs them for a cache entry. */
#include "program/signatures.h"

#include "base/error.h"
#include "base/type.h"
#include "source/call-graph.h"

/* The byte in which a cache entry says what the source showed of a kernel.  Release 1.0 reads and
 * writes only the first two bits. */
#define SEES_GRID 1
#define ONLY_X 2
#define REASON_SHIFT 2 /* two bits */
#define HAS_VARIABLES 16
#define VERSION_SHIFT 5

/* PoCL's headers rename each built-in function with a macro, which also catches a kernel or a
 * parameter called step, length or dot. */
const char *
clwrap_name_as_written (const char *symbol)
{
  return g_str_has_prefix (symbol, "_cl_") ? symbol + strlen ("_cl_") : symbol;
}

static void
signature_free (gpointer data)
{
  ClwrapSignature *signature = data;

  for (guint i = 0; i < signature->n_params; i++)
    {
      g_free (signature->params[i].name);
      g_free (signature->params[i].declaration);
    }
  g_free (signature->params);
  g_free (signature->name);
  g_free (signature->symbol);
  g_free (signature->file);
  g_free (signature->text);
  g_free (signature);
}

GPtrArray *
clwrap_signatures_new (void)
{
  return g_ptr_array_new_with_free_func (signature_free);
}

ClwrapSignature *
clwrap_signatures_add (GPtrArray *signatures, const char *name, guint n_params)
{
  ClwrapSignature *signature = g_new0 (ClwrapSignature, 1);

  signature->name = g_utf8_make_valid (name, -1);
  signature->params = g_new0 (ClwrapParam, n_params);
  signature->n_params = n_params;
  signature->sees_grid = signature->has_variables = TRUE;
  g_ptr_array_add (signatures, signature);
  return signature;
}

static void
unresolved_type_clear (gpointer data)
{
  g_free (((ClwrapUnresolvedType *) data)->type);
}

GArray *
clwrap_unresolved_types_new (void)
{
  GArray *types = g_array_new (FALSE, FALSE, sizeof (ClwrapUnresolvedType));

  g_array_set_clear_func (types, unresolved_type_clear);
  return types;
}

/* What the driver says of one parameter.  The first failure is kept. */
typedef struct
{
  cl_kernel kernel;
  cl_uint index;
  cl_int status;
} Query;

static void
query_value (Query *query, cl_kernel_arg_info what, gsize size, gpointer value, gsize *needed)
{
  if (query->status == CL_SUCCESS)
    query->status = clGetKernelArgInfo (query->kernel, query->index, what, size, value, needed);
}

static char *
query_text (Query *query, cl_kernel_arg_info what)
{
  g_autofree char *text = NULL;
  gsize size = 0;

  query_value (query, what, 0, NULL, &size);
  text = g_malloc0 (size + 1);
  query_value (query, what, size, text, NULL);
  return g_strstrip (g_utf8_make_valid (text, -1));
}

/* One spelling for what drivers write as "unsigned int *", "uint*" or "const __global uint*".
 * Returns NULL for a declarator that is more than words and one star. */
static char *
tidy_type_name (const char *name, gboolean *starred)
{
  static const char *const qualifiers[] = { "const",        "volatile",    "restrict",
                                            "__global",     "__constant",  "__local",
                                            "__private",    "__read_only", "__write_only",
                                            "__read_write", NULL };
  static const char *const spellings[][2] = {
    { "unsigned char", "uchar" }, { "unsigned short", "ushort" }, { "unsigned int", "uint" },
    { "unsigned", "uint" },       { "unsigned long", "ulong" },   { "signed char", "char" },
  };
  g_autoptr (GString) tidy = g_string_new (NULL);
  gsize length;

  *starred = FALSE;
  for (; *(name = clwrap_skip_space (name)) != '\0'; name += length)
    {
      g_autofree char *word = g_strndup (name, length = clwrap_token_length (name));

      if (*word == '*' && !*starred)
        *starred = TRUE;
      else if (clwrap_identifier_length (word) == 0)
        return NULL;
      else if (!g_strv_contains (qualifiers, word))
        g_string_append_printf (tidy, "%s%s", tidy->len > 0 ? " " : "", word);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    if (g_str_equal (tidy->str, spellings[i][0]))
      return g_strdup (spellings[i][1]);
  return tidy->len > 0 ? g_strdup (tidy->str) : NULL;
}

static ClwrapParamKind
kind_of (const char *type, gboolean starred, cl_uint space, cl_uint access)
{
  /* Some drivers give plain parameters an access qualifier, so the name comes first. */
  if (!starred && g_str_equal (type, "sampler_t"))
    return CLWRAP_PARAM_SAMPLER;
  if (!starred && g_str_equal (type, "image2d_t"))
    return CLWRAP_PARAM_IMAGE_2D;
  if (!starred && g_str_equal (type, "image3d_t"))
    return CLWRAP_PARAM_IMAGE_3D;
  if (!starred
      && (g_pattern_match_simple ("image?d_*_t", type) || g_str_equal (type, "image1d_t")
          || g_str_equal (type, "queue_t")))
    return CLWRAP_PARAM_OTHER;
  switch (space)
    {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
      if (starred || access == CL_KERNEL_ARG_ACCESS_NONE)
        return CLWRAP_PARAM_GLOBAL;
      /* A pipe goes by the name of its packets.  Anything else is an image behind a typedef. */
      return clwrap_type_from_name (type) != 0 ? CLWRAP_PARAM_OTHER : CLWRAP_PARAM_UNKNOWN;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
      return CLWRAP_PARAM_CONSTANT;
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
      return CLWRAP_PARAM_LOCAL;
    default:
      return CLWRAP_PARAM_VALUE;
    }
}

void
clwrap_param_declare_data (ClwrapParam *param, const char *type, gboolean starred,
                           gboolean constant)
{
  const char *space = param->kind == CLWRAP_PARAM_CONSTANT ? "constant "
                      : param->kind == CLWRAP_PARAM_LOCAL  ? "local "
                      : constant                           ? "global const "
                                                           : "global ";

  param->writes = param->kind == CLWRAP_PARAM_GLOBAL && !constant;
  param->declaration = starred ? g_strdup_printf ("%s%s *%s", space, type, param->name)
                               : g_strdup_printf ("%s %s", type, param->name);
}

void
clwrap_param_declare_image (ClwrapParam *param, const char *type)
{
  param->declaration = g_strdup_printf ("%s %s %s",
                                        !param->reads   ? "write_only"
                                        : param->writes ? "read_write"
                                                        : "read_only",
                                        type, param->name);
}

static void
describe_data (ClwrapParam *param, const char *type, gboolean starred, gboolean constant,
               GArray *unresolved)
{
  gboolean hidden_pointer = param->kind != CLWRAP_PARAM_VALUE && !starred;

  clwrap_param_declare_data (param, type, starred, constant);
  param->type = clwrap_type_from_name (type);
  if (param->type == 0 && !g_str_equal (type, "void") && strpbrk (type, "([*") == NULL)
    {
      ClwrapUnresolvedType item = { param,
                                    hidden_pointer ? g_strdup_printf ("__typeof__ (*(%s) 0)", type)
                                                   : g_strdup (type),
                                    NULL };

      g_array_append_val (unresolved, item);
    }
}

static cl_int
read_param (cl_kernel kernel, cl_uint index, ClwrapParam *param, GArray *unresolved)
{
  Query query = { kernel, index, CL_SUCCESS };
  g_autofree char *name = query_text (&query, CL_KERNEL_ARG_NAME);
  g_autofree char *spelt = query_text (&query, CL_KERNEL_ARG_TYPE_NAME);
  gboolean starred;
  g_autofree char *type = tidy_type_name (spelt, &starred);
  cl_kernel_arg_address_qualifier space = 0;
  cl_kernel_arg_access_qualifier access = 0;
  cl_kernel_arg_type_qualifier qualifiers = 0;

  query_value (&query, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
  query_value (&query, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL);
  query_value (&query, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, NULL);
  param->reads = TRUE;
  if (query.status != CL_SUCCESS)
    {
      param->writes = TRUE;
      param->name = g_strdup_printf ("arg%u", index);
      param->declaration = g_strdup (param->name);
      return query.status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE ? CL_SUCCESS : query.status;
    }
  if (type == NULL)
    {
      if ((starred = g_str_has_suffix (spelt, "*")))
        spelt[strlen (spelt) - 1] = '\0';
      type = g_strdup (g_strchomp (spelt));
    }
  param->name = g_strdup (clwrap_name_as_written (name));
  param->kind = kind_of (type, starred, space, access);
  if (param->kind >= CLWRAP_PARAM_VALUE && param->kind <= CLWRAP_PARAM_LOCAL)
    describe_data (param, type, starred, (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0, unresolved);
  else if (param->kind == CLWRAP_PARAM_SAMPLER)
    param->declaration = g_strdup_printf ("%s %s", type, param->name);
  else
    {
      param->reads = access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
      param->writes = !param->reads || access == CL_KERNEL_ARG_ACCESS_READ_WRITE;
      clwrap_param_declare_image (param, type);
    }
  return CL_SUCCESS;
}

static cl_int
read_signature (cl_program program, const char *name, GPtrArray *signatures, GArray *unresolved)
{
  cl_int status;
  cl_kernel kernel = clCreateKernel (program, name, &status);
  guint first_unresolved = unresolved->len;
  ClwrapSignature *signature;
  cl_uint n_params = 0;

  if (status != CL_SUCCESS)
    return status;
  status = clGetKernelInfo (kernel, CL_KERNEL_NUM_ARGS, sizeof n_params, &n_params, NULL);
  signature = clwrap_signatures_add (signatures, name, n_params);
  for (cl_uint i = 0; i < n_params && status == CL_SUCCESS; i++)
    status = read_param (kernel, i, &signature->params[i], unresolved);
  for (guint i = first_unresolved; i < unresolved->len; i++)
    g_array_index (unresolved, ClwrapUnresolvedType, i).kernel = signature->name;
  clReleaseKernel (kernel);
  return status;
}

static gint
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(ClwrapSignature *const *) a)->name, (*(ClwrapSignature *const *) b)->name);
}

void
clwrap_signatures_sort (GPtrArray *signatures)
{
  g_ptr_array_sort (signatures, compare_names);
}

GPtrArray *
clwrap_signatures_read (cl_program program, GArray *unresolved, GError **error)
{
  g_autoptr (GPtrArray) signatures = clwrap_signatures_new ();
  g_autofree char *list = NULL;
  g_auto (GStrv) names = NULL;
  gsize n_kernels = 0, size = 0;
  cl_int status =
      clGetProgramInfo (program, CL_PROGRAM_NUM_KERNELS, sizeof n_kernels, &n_kernels, NULL);

  if (status == CL_SUCCESS && n_kernels > 0)
    status = clGetProgramInfo (program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
  list = g_malloc0 (size + 1);
  if (status == CL_SUCCESS && size > 0)
    status = clGetProgramInfo (program, CL_PROGRAM_KERNEL_NAMES, size, list, NULL);
  names = g_strsplit (list, ";", -1);
  for (char **name = names; *name != NULL && status == CL_SUCCESS; name++)
    if (**name != '\0')
      status = read_signature (program, *name, signatures, unresolved);
  /* Oclgrind links a program that calls an undefined function, and then has no such kernel. */
  if (status == CL_INVALID_KERNEL_NAME)
    clwrap_set_error (error, CLWRAP_ERROR_BUILD, "%s", "");
  else if (status != CL_SUCCESS)
    clwrap_set_cl_error (error, status, "cannot read the kernels' signatures");
  if (status != CL_SUCCESS)
    return NULL;
  clwrap_signatures_sort (signatures);
  return g_steal_pointer (&signatures);
}

gboolean
clwrap_signatures_lack_arg_info (GPtrArray *signatures)
{
  for (guint i = 0; i < signatures->len; i++)
    {
      const ClwrapSignature *signature = signatures->pdata[i];

      /* read_param() declares a parameter by its bare name only if the driver told nothing. */
      if (signature->n_params > 0
          && g_str_equal (signature->params[0].name, signature->params[0].declaration))
        return TRUE;
    }
  return FALSE;
}

static guint8
pack_conclusions (const ClwrapSignature *signature)
{
  return (guint8) ((signature->sees_grid ? SEES_GRID
                    : signature->only_x  ? ONLY_X
                                         : 0)
                   | signature->grid_reason << REASON_SHIFT
                   | (signature->has_variables ? HAS_VARIABLES : 0)
                   | CLWRAP_CALL_GRAPH_VERSION << VERSION_SHIFT);
}

static void
unpack_conclusions (ClwrapSignature *signature, guint8 bits)
{
  if (bits >> VERSION_SHIFT != CLWRAP_CALL_GRAPH_VERSION)
    return;
  signature->sees_grid = (bits & SEES_GRID) != 0;
  signature->only_x = (bits & ONLY_X) != 0;
  signature->grid_reason = (ClwrapGridReason) (bits >> REASON_SHIFT & 3);
  signature->has_variables = (bits & HAS_VARIABLES) != 0;
}

/* The version and has_variables are the same for all the kernels of a program. */
static guint8
first_conclusions (GVariant *packed)
{
  guint8 bits = CLWRAP_CALL_GRAPH_VERSION << VERSION_SHIFT;

  if (g_variant_n_children (packed) > 0)
    g_variant_get_child (packed, 0, "(sy@a(uubbbss))", NULL, &bits, NULL);
  return bits;
}

guint
clwrap_signatures_get_version (GVariant *packed)
{
  return (guint) first_conclusions (packed) >> VERSION_SHIFT;
}

gboolean
clwrap_signatures_have_variables (GVariant *packed)
{
  return (first_conclusions (packed) & HAS_VARIABLES) != 0;
}

GVariant *
clwrap_signatures_pack (GPtrArray *signatures)
{
  GVariantBuilder all, params;

  g_variant_builder_init (&all, G_VARIANT_TYPE (CLWRAP_SIGNATURES_FORMAT));
  for (guint i = 0; i < signatures->len; i++)
    {
      const ClwrapSignature *signature = signatures->pdata[i];

      g_variant_builder_init (&params, G_VARIANT_TYPE ("a(uubbbss)"));
      for (guint j = 0; j < signature->n_params; j++)
        {
          const ClwrapParam *param = &signature->params[j];

          g_variant_builder_add (&params, "(uubbbss)", param->kind, param->type, param->either_sign,
                                 param->reads, param->writes, param->name, param->declaration);
        }
      g_variant_builder_add (&all, "(sya(uubbbss))",
                             signature->symbol != NULL ? signature->symbol : signature->name,
                             pack_conclusions (signature), &params);
    }
  return g_variant_builder_end (&all);
}

static void
unpack_params (ClwrapSignature *signature, GVariant *packed)
{
  GString *text = g_string_new (signature->name);

  g_string_append (text, signature->n_params > 0 ? " (" : " (void");
  for (guint i = 0; i < signature->n_params; i++)
    {
      ClwrapParam *param = &signature->params[i];
      guint32 kind;

      g_variant_get_child (packed, i, "(uubbbss)", &kind, &param->type, &param->either_sign,
                           &param->reads, &param->writes, &param->name, &param->declaration);
      param->kind = kind <= CLWRAP_PARAM_OTHER ? (ClwrapParamKind) kind : CLWRAP_PARAM_UNKNOWN;
      if (!clwrap_type_is_valid (param->type))
        param->type = 0;
      g_string_append (g_string_append (text, i > 0 ? ", " : ""), param->declaration);
    }
  signature->text = g_string_free (g_string_append_c (text, ')'), FALSE);
}

GPtrArray *
clwrap_signatures_unpack (GVariant *packed, const char *file)
{
  GPtrArray *signatures = clwrap_signatures_new ();

  for (gsize i = 0; i < g_variant_n_children (packed); i++)
    {
      g_autoptr (GVariant) params = NULL;
      g_autofree char *name = NULL;
      ClwrapSignature *signature;
      guint8 conclusions;

      g_variant_get_child (packed, i, "(sy@a(uubbbss))", &name, &conclusions, &params);
      signature = clwrap_signatures_add (signatures, clwrap_name_as_written (name),
                                         (guint) g_variant_n_children (params));
      signature->symbol = g_steal_pointer (&name);
      signature->file = g_strdup (file);
      unpack_conclusions (signature, conclusions);
      unpack_params (signature, params);
    }
  clwrap_signatures_sort (signatures);
  return signatures;
}
