/* Whether one argument fits one parameter. */
#include "base/error.h"
#include "base/type.h"
#include "launch/argument.h"
#include "launch/describe.h"
#include "launch/struct-check.h"
#include "launch/svm.h"
#include "memory-object/image.h"

typedef struct
{
  const ClwrapClosure *closure;
  guint index;
  const ClwrapParam *param;
  const ClwrapArg *arg;
  GError **error;
} Fit;

/* "... was given an array of int", and then the reason, if that is not reason enough. */
static G_GNUC_PRINTF (2, 3) __attribute__ ((cold)) gboolean
    refuse (const Fit *fit, const char *format, ...)
{
  g_autofree char *given = clwrap_describe_argument (fit->arg);
  g_autofree char *reason = NULL;
  va_list args;

  va_start (args, format);
  reason = g_strdup_vprintf (format, args);
  va_end (args);
  clwrap_call_refuse (fit->closure, fit->index, fit->error, "was given %s%s", given, reason);
  return FALSE;
}

static gboolean
mismatch (const Fit *fit)
{
  return refuse (fit, "%s", "");
}

/* For an argument of the wrong kind altogether, where it is plain what was meant. */
static gboolean
wrong_kind (const Fit *fit)
{
  ClwrapParamKind kind = fit->param->kind;
  const ClwrapArg *arg = fit->arg;

  if (kind == CLWRAP_PARAM_LOCAL)
    return refuse (fit, "; use clwrap_local()");
  /* In C++, NULL is this number. */
  if ((kind == CLWRAP_PARAM_GLOBAL || kind == CLWRAP_PARAM_CONSTANT)
      && arg->tag == CLWRAP_ARG_SIGNED && arg->value.i == 0)
    return refuse (fit, "; for a null pointer use NULL in C, and nullptr in C++");
  return mismatch (fit);
}

/* Says what a typedef or struct stands for, since the declaration does not. */
static gboolean
wrong_type (const Fit *fit)
{
  const char *expected = clwrap_type_get_name (fit->param->type);
  g_auto (GStrv) words = g_strsplit (fit->param->declaration, " ", -1);

  return g_strv_contains ((const char *const *) words, expected)
             ? mismatch (fit)
             : refuse (fit, ", but takes %s", expected);
}

static gboolean
is_scalar (ClwrapType type)
{
  return CLWRAP_TYPE_KIND (type) != CLWRAP_KIND_STRUCT
         && CLWRAP_TYPE_LANES (clwrap_type_as_opencl (type)) == 1;
}

/* The other type that a parameter of either sign takes. */
static ClwrapType
unsigned_twin (ClwrapType type)
{
  return clwrap_type_with_kind (type, CLWRAP_KIND_UNSIGNED);
}

/* C spells a half as cl_half, which is a ushort. */
static gboolean
lanes_agree (const Fit *fit, ClwrapType given)
{
  ClwrapType a = clwrap_type_scalar (clwrap_type_as_opencl (given));
  ClwrapType b = clwrap_type_scalar (fit->param->type);

  return clwrap_type_stands_for (clwrap_type_scalar (given), b) || a == b
         || (fit->param->either_sign && a == unsigned_twin (b))
         || (a == CLWRAP_USHORT && b == CLWRAP_HALF && fit->arg->tag != CLWRAP_ARG_ARRAY);
}

/* To CLWRAP_TYPE_AT, vectors such as cl_float4 are structs. */
static gboolean
is_same_element (const Fit *fit, ClwrapType given)
{
  ClwrapType wanted = fit->param->type;

  if (G_LIKELY (given == wanted) || wanted == 0)
    return TRUE;
  if (CLWRAP_TYPE_SIZE (given) != CLWRAP_TYPE_SIZE (wanted))
    return FALSE;
  if (CLWRAP_TYPE_KIND (wanted) == CLWRAP_KIND_STRUCT)
    return TRUE;
  return CLWRAP_TYPE_KIND (given) == CLWRAP_KIND_STRUCT
             ? !is_scalar (wanted) || wanted == CLWRAP_HALF
             : lanes_agree (fit, given);
}

static gboolean
refuse_unpadded_triples (const Fit *fit)
{
  return refuse (fit,
                 ", but a vector of 3 takes the room of 4; if the data is padded so, use "
                 "clwrap_array_reinterpret(), and if not, pad its numbers with clwrap_map() and "
                 "\"(%s3) (a[3 * i], a[3 * i + 1], a[3 * i + 2])\"",
                 clwrap_type_get_name (clwrap_type_scalar (fit->param->type)));
}

/* `stated` is the type of the array, or the argument's `type`. */
static gboolean
fit_elements (const Fit *fit, ClwrapType stated, guint64 length)
{
  ClwrapType wanted = fit->param->type, given = clwrap_arg_get_element_type (fit->arg);
  gsize lane_size = CLWRAP_TYPE_SIZE (clwrap_type_scalar (wanted));
  guint lanes = CLWRAP_TYPE_LANES (wanted);
  gboolean is_struct = CLWRAP_TYPE_KIND (given) == CLWRAP_KIND_STRUCT;

  if (is_same_element (fit, stated) || is_same_element (fit, given))
    return TRUE;
  /* A pointer to a row of a C matrix looks like one to a struct. */
  if (fit->arg->tag == CLWRAP_ARG_HOST && is_struct && is_scalar (wanted)
      && CLWRAP_TYPE_SIZE (given) > CLWRAP_TYPE_SIZE (wanted))
    return refuse (fit, "; point to a %s, as in &matrix[0][0], and count those",
                   clwrap_type_get_name (wanted));
  if (is_struct && lanes == 3 && CLWRAP_TYPE_SIZE (given) == 3 * lane_size)
    return refuse_unpadded_triples (fit);
  if (is_scalar (given) == is_scalar (wanted) || !lanes_agree (fit, given))
    return wrong_type (fit);
  if (lanes == 3 || CLWRAP_TYPE_LANES (given) == 3)
    return refuse_unpadded_triples (fit);
  return length % lanes == 0
         || refuse (fit, " whose length, %" G_GUINT64_FORMAT ", does not divide by %u", length,
                    lanes);
}

/* The integer or floating type in a parameter such as `atomic_int *`, or 0. */
static ClwrapType
find_atomic_type (const ClwrapParam *param)
{
  const char *word = strstr (param->declaration, " atomic_");
  g_autofree char *name = NULL;

  if (word == NULL)
    return 0;
  word += strlen (" atomic_");
  name = g_strndup (word, strcspn (word, " "));
  return clwrap_type_from_name (name);
}

/* Some arguments fit only because their sizes agree.  That may be meant, so only the checking mode
 * objects, and only where it knows both types. */
static gboolean
check_exact_type (const Fit *fit)
{
  ClwrapType given = clwrap_arg_get_element_type (fit->arg);
  ClwrapType atomic = find_atomic_type (fit->param);
  ClwrapParam exact = { .type = atomic != 0 ? atomic : fit->param->type,
                        .either_sign = fit->param->either_sign };

  if (given == 0 || exact.type == 0 || clwrap_arg_is_number (fit->arg)
      || CLWRAP_TYPE_KIND (given) == CLWRAP_KIND_STRUCT
      || CLWRAP_TYPE_KIND (exact.type) == CLWRAP_KIND_STRUCT
      || lanes_agree (&(Fit){ .param = &exact, .arg = fit->arg }, given))
    return TRUE;
  clwrap_set_error (fit->error, CLWRAP_ERROR_CHECK,
                    "the kernel takes %s as %s%s; if that is meant, say so with "
                    "clwrap_array_reinterpret(), clwrap_arg_host() or clwrap_arg_value()",
                    clwrap_type_get_name (given), atomic != 0 ? "atomic_" : "",
                    clwrap_type_get_name (exact.type));
  clwrap_call_blame (fit->closure, fit->index, fit->error);
  return FALSE;
}

static gboolean
takes (const Fit *fit, ClwrapParamKind kind)
{
  return fit->param->kind == kind || fit->param->kind == CLWRAP_PARAM_UNKNOWN;
}

static gboolean
takes_buffer (const Fit *fit)
{
  return takes (fit, CLWRAP_PARAM_GLOBAL) || takes (fit, CLWRAP_PARAM_CONSTANT);
}

/* Names the cast that makes such a number fit, if a caller in C may have meant one. */
static gboolean
refuse_number (const Fit *fit)
{
  ClwrapType type = fit->param->type;
  const char *name = clwrap_type_get_name (type);
  const char *purpose = fit->arg->type != 0 ? clwrap_number_explain_cast (fit->arg, type) : NULL;
  g_autofree char *given = clwrap_describe_argument (fit->arg);
  g_autofree char *cast =
      CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_FLOAT
          ? g_strdup (name)
          : g_strdup_printf ("g%sint%zu", CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_SIGNED ? "" : "u",
                             8 * CLWRAP_TYPE_SIZE (type));

  if (purpose == NULL)
    return refuse (fit, ", which does not fit %s", name);
  clwrap_call_refuse (fit->closure, fit->index, fit->error,
                      "needs the cast (%s) to %s: it was given %s, which does not fit %s", cast,
                      purpose, given, name);
  return FALSE;
}

static gboolean
fit_number (const Fit *fit, ClwrapSlot *slot)
{
  ClwrapType type = fit->param->type;

  if (!takes (fit, CLWRAP_PARAM_VALUE))
    return wrong_kind (fit);
  if (type == 0)
    return refuse (fit, ", but the driver does not tell its type; use clwrap_value()");
  if (!is_scalar (type))
    return refuse (fit, "; give a whole %s in clwrap_value()", clwrap_type_get_name (type));
  slot->size = CLWRAP_TYPE_SIZE (type);
  return clwrap_number_convert (fit->arg, type, &slot->number)
         || (fit->param->either_sign
             && clwrap_number_convert (fit->arg, unsigned_twin (type), &slot->number))
         || refuse_number (fit);
}

static gboolean
fit_value (const Fit *fit, ClwrapSlot *slot)
{
  if (!takes (fit, CLWRAP_PARAM_VALUE) || fit->arg->value.pointer == NULL)
    return mismatch (fit);
  slot->size = CLWRAP_TYPE_SIZE (fit->arg->type);
  return is_same_element (fit, fit->arg->type)
         || is_same_element (fit, clwrap_arg_get_element_type (fit->arg)) || wrong_type (fit);
}

static gboolean
fit_access (const Fit *fit, gboolean read_only, ClwrapSlot *slot)
{
  ClwrapAccess access = fit->arg->access;

  slot->access = access != 0                        ? access
                 : fit->param->writes && !read_only ? CLWRAP_READ_WRITE
                                                    : CLWRAP_READ;
  if (G_LIKELY (access == 0))
    return TRUE;
  if (read_only && access != CLWRAP_READ)
    return refuse (fit, " to write, but the view is read-only");
  if (access == CLWRAP_OVERWRITE && !fit->param->writes)
    return refuse (fit, " as an output, but cannot write to it");
  return access != CLWRAP_READ || fit->param->reads
         || refuse (fit, " as an input, but cannot read it");
}

static gboolean
fit_constant (const Fit *fit, gsize bytes)
{
  guint64 limit = fit->closure->function->context->device->number[CLWRAP_DEVICE_CONSTANT_MEMORY];

  return fit->param->kind != CLWRAP_PARAM_CONSTANT || bytes <= limit
         || refuse (
             fit, " that takes %zu bytes, and the device's constant memory has %" G_GUINT64_FORMAT,
             bytes, limit);
}

static gboolean
fit_part (const Fit *fit, const ClwrapArray *array)
{
  const ClwrapArray *part = clwrap_arg_get_part (fit->arg);

  return part == NULL
         || (part->storage == array->storage && clwrap_set_covers (&array->bytes, &part->bytes))
         || refuse (fit, "%s", " with a part that is not a view within it");
}

static gboolean
fit_array (const Fit *fit, ClwrapSlot *slot)
{
  ClwrapArray *array = (ClwrapArray *) fit->arg->value.pointer;

  if (!takes_buffer (fit))
    return wrong_kind (fit);
  /* Most likely its constructor failed, and the kernel would crash. */
  if (array == NULL)
    return refuse (fit, "%s", " for an array; a null buffer is written as plain NULL");
  slot->array = array;
  return fit_elements (fit, array->type, clwrap_array_get_length (array))
         && fit_access (fit, array->read_only, slot) && fit_part (fit, array)
         && fit_constant (fit, clwrap_box_size (&array->box));
}

static gboolean
measure (const Fit *fit, ClwrapSlot *slot)
{
  const ClwrapArg *arg = fit->arg;

  if (!fit_elements (fit, arg->type, arg->count))
    return FALSE;
  return (arg->count <= G_MAXSSIZE
          && g_size_checked_mul (&slot->size, (gsize) arg->count, CLWRAP_TYPE_SIZE (arg->type))
          && slot->size <= G_MAXSSIZE)
         || refuse (fit, " whose length, %" G_GUINT64_FORMAT ", overflows", arg->count);
}

static gboolean
fit_host (const Fit *fit, ClwrapSlot *slot)
{
  if (!takes_buffer (fit))
    return wrong_kind (fit);
  if (fit->arg->value.pointer == NULL && fit->arg->count > 0)
    return refuse (fit, " for %" G_GUINT64_FORMAT " elements of host memory", fit->arg->count);
  return measure (fit, slot) && fit_access (fit, FALSE, slot) && fit_constant (fit, slot->size);
}

static gboolean
fit_local (const Fit *fit, ClwrapSlot *slot)
{
  if (!takes (fit, CLWRAP_PARAM_LOCAL))
    return mismatch (fit);
  if (!measure (fit, slot))
    return FALSE;
  /* OpenCL has no empty local memory. */
  slot->size = MAX (slot->size, 1);
  return TRUE;
}

static gboolean
fit_image (const Fit *fit, ClwrapSlot *slot)
{
  const ClwrapImage *image = fit->arg->value.pointer;

  if (image == NULL
      || !takes (fit, image->pixels->storage->image->dimensions == 2 ? CLWRAP_PARAM_IMAGE_2D
                                                                     : CLWRAP_PARAM_IMAGE_3D))
    return image != NULL && takes_buffer (fit) ? refuse (fit, "; use clwrap_image_get_pixels()")
                                               : mismatch (fit);
  slot->array = image->pixels;
  return fit_access (fit, FALSE, slot);
}

static gboolean
fit_pointer (const Fit *fit)
{
  if (fit->arg->value.pointer == NULL)
    return takes_buffer (fit) || wrong_kind (fit);
  if (fit->param->kind == CLWRAP_PARAM_VALUE)
    return refuse (fit, "; use clwrap_value()");
  return takes_buffer (fit) ? refuse (fit, "; use an array, or clwrap_host_in() and its kin")
                            : mismatch (fit);
}

static gboolean
fit_raw (const Fit *fit)
{
  ClwrapParamKind kind = fit->param->kind;

  return takes_buffer (fit)
         || (fit->arg->value.pointer != NULL
             && (kind == CLWRAP_PARAM_IMAGE_2D || kind == CLWRAP_PARAM_IMAGE_3D
                 || kind == CLWRAP_PARAM_OTHER))
         || mismatch (fit);
}

static gboolean
fit_svm (const Fit *fit)
{
  if (!takes_buffer (fit))
    return mismatch (fit);
  if (clwrap_svm_check (fit->closure->function->context, fit->error))
    return TRUE;
  clwrap_call_blame (fit->closure, fit->index, fit->error);
  return FALSE;
}

/* It comes before the check of the size, which would not say which field is at fault. */
static gboolean
fit_description (const Fit *fit)
{
  const ClwrapDescription *description = clwrap_arg_get_description (fit->arg);

  if (description == NULL
      || clwrap_struct_check (fit->closure->function, fit->index, description, fit->error))
    return TRUE;
  clwrap_call_blame (fit->closure, fit->index, fit->error);
  return FALSE;
}

static gboolean
fit_by_tag (const Fit *fit, ClwrapSlot *slot)
{
  const ClwrapArg *arg = fit->arg;

  switch (arg->tag)
    {
    case CLWRAP_ARG_ARRAY:
      return fit_array (fit, slot);
    case CLWRAP_ARG_VALUE:
      return fit_value (fit, slot);
    case CLWRAP_ARG_HOST:
      return fit_host (fit, slot);
    case CLWRAP_ARG_LOCAL:
      return fit_local (fit, slot);
    case CLWRAP_ARG_IMAGE:
      return fit_image (fit, slot);
    case CLWRAP_ARG_SAMPLER:
      return (takes (fit, CLWRAP_PARAM_SAMPLER) && arg->value.pointer != NULL) || mismatch (fit);
    case CLWRAP_ARG_POINTER:
      return fit_pointer (fit);
    case CLWRAP_ARG_RAW:
      return fit_raw (fit);
    case CLWRAP_ARG_SVM:
      return fit_svm (fit);
    default:
      return fit_number (fit, slot);
    }
}

gboolean
clwrap_call_fit (const ClwrapClosure *closure, guint index, const ClwrapArg *arg, ClwrapSlot *slot,
                 GError **error)
{
  const Fit fit = { closure, index, &closure->function->signature->params[index], arg, error };
  const char *malformation = arg != NULL ? clwrap_arg_find_malformation (arg) : "was not given";

  if (G_UNLIKELY (malformation != NULL))
    {
      clwrap_call_refuse (closure, index, error, "%s", malformation);
      return FALSE;
    }
  *slot = (ClwrapSlot){ .arg = arg };
  return fit_description (&fit) && fit_by_tag (&fit, slot)
         && (!(closure->function->context->debug & CLWRAP_DEBUG_CHECK) || check_exact_type (&fit));
}
