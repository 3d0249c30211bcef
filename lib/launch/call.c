/* The arguments of a call as a whole.  argument-check.c checks each alone. */
#include "launch/call.h"

#include "base/error.h"
#include "launch/strided.h"

void
clwrap_call_blame (const ClwrapClosure *closure, guint index, GError **error)
{
  const ClwrapSignature *signature = closure->function->signature;

  if (index != G_MAXUINT)
    g_prefix_error (error, "argument %u '%s': ", index, signature->params[index].declaration);
  g_prefix_error (error, "%s (%s): ", closure->label, signature->file);
}

void
clwrap_call_refuse (const ClwrapClosure *closure, guint index, GError **error, const char *format,
                    ...)
{
  g_autofree char *what = NULL;
  va_list args;

  va_start (args, format);
  what = g_strdup_vprintf (format, args);
  va_end (args);
  clwrap_set_error (error, CLWRAP_ERROR_ARGUMENT, "argument %u '%s' %s", index,
                    closure->function->signature->params[index].declaration, what);
  clwrap_call_blame (closure, G_MAXUINT, error);
}

static gboolean
is_bound (const ClwrapClosure *closure, guint index)
{
  return closure->bound != NULL && closure->bound[index].tag != 0;
}

static gboolean
has_name_or_index (const ClwrapArg *arg)
{
  return (arg->position | arg->name.bits) != 0;
}

static gboolean
find_target (const ClwrapSignature *signature, const ClwrapArg *arg, guint *index, GError **error)
{
  g_autofree char *shown = NULL;

  if (arg->position != 0)
    {
      *index = arg->position - 1;
      return *index < signature->n_params
             || clwrap_fail (error, CLWRAP_ERROR_ARGUMENT, "there is no argument %u in %s", *index,
                             signature->text);
    }
  for (*index = 0; *index < signature->n_params; ++*index)
    if (g_str_equal (signature->params[*index].name, arg->name.text))
      return TRUE;
  shown = g_utf8_make_valid (arg->name.text, -1);
  return clwrap_fail (error, CLWRAP_ERROR_ARGUMENT, "there is no argument '%s' in %s", shown,
                      signature->text);
}

static gboolean
refuse_surplus (const ClwrapClosure *closure, gsize n_args, GError **error)
{
  const ClwrapSignature *signature = closure->function->signature;
  guint open = 0;

  for (guint i = 0; i < signature->n_params; i++)
    open += is_bound (closure, i) ? 0 : 1;
  return clwrap_fail (error, CLWRAP_ERROR_ARGUMENT, "%zu %s given, but %s takes %u%s", n_args,
                      n_args == 1 ? "argument was" : "arguments were", signature->text, open,
                      open < signature->n_params ? " besides those that are bound" : "");
}

static gboolean
assign (const ClwrapClosure *closure, const ClwrapArg *args, gsize n_args, const ClwrapArg **chosen,
        GError **error)
{
  const ClwrapSignature *signature = closure->function->signature;
  gsize next = 0;

  for (guint i = 0; i < signature->n_params; i++)
    chosen[i] = is_bound (closure, i)                               ? &closure->bound[i]
                : next < n_args && !has_name_or_index (&args[next]) ? &args[next++]
                                                                    : NULL;
  if (G_UNLIKELY (next < n_args && !has_name_or_index (&args[next])))
    return refuse_surplus (closure, n_args, error);

  for (; next < n_args; next++)
    {
      guint index;

      if (!has_name_or_index (&args[next]))
        return clwrap_fail (error, CLWRAP_ERROR_ARGUMENT,
                            "a positional argument follows one given by name or index");
      if (!find_target (signature, &args[next], &index, error))
        return FALSE;
      if (chosen[index] != NULL
          && !(is_bound (closure, index) && chosen[index] == &closure->bound[index]))
        return clwrap_fail (error, CLWRAP_ERROR_ARGUMENT, "argument %u '%s' was given twice", index,
                            signature->params[index].declaration);
      chosen[index] = &args[next];
    }
  return TRUE;
}

gboolean
clwrap_call_assign (const ClwrapClosure *closure, const ClwrapArg *args, gsize n_args,
                    const ClwrapArg **chosen, GError **error)
{
  if (G_LIKELY (assign (closure, args, n_args, chosen, error)))
    return TRUE;
  clwrap_call_blame (closure, G_MAXUINT, error);
  return FALSE;
}

ClwrapOverlap
clwrap_call_host_overlap (const ClwrapSlot *a, const ClwrapSlot *b)
{
  gsize start = (gsize) a->arg->value.pointer, other = (gsize) b->arg->value.pointer;

  if (a->arg->tag != CLWRAP_ARG_HOST || b->arg->tag != CLWRAP_ARG_HOST || a->size == 0
      || b->size == 0
      || !clwrap_spans_meet ((ClwrapSpan){ start, start + a->size },
                             (ClwrapSpan){ other, other + b->size }))
    return CLWRAP_OVERLAP_NONE;
  return start == other && a->size == b->size ? CLWRAP_OVERLAP_SAME : CLWRAP_OVERLAP_PARTIAL;
}

static gboolean
conflict (const ClwrapSlot *a, const ClwrapSlot *b)
{
  ClwrapOverlap overlap;

  if (b->access == 0 || (a->access == CLWRAP_READ && b->access == CLWRAP_READ)
      || (clwrap_arg_is_strided (a->arg) && clwrap_arg_is_strided (b->arg)))
    return FALSE;
  overlap = a->array != NULL && b->array != NULL ? clwrap_array_overlap (a->array, b->array)
                                                 : clwrap_call_host_overlap (a, b);
  /* A kernel cannot both read and write an image, or see it change through a buffer. */
  return overlap == CLWRAP_OVERLAP_PARTIAL
         || (overlap == CLWRAP_OVERLAP_SAME
             && (a->arg->tag == CLWRAP_ARG_IMAGE || b->arg->tag == CLWRAP_ARG_IMAGE));
}

gboolean
clwrap_call_check_together (const ClwrapClosure *closure, const ClwrapSlot *slots, GError **error)
{
  const ClwrapFunction *function = closure->function;
  guint64 limit = function->context->device->number[CLWRAP_DEVICE_LOCAL_MEMORY];
  guint64 local = function->local_memory;

  for (guint i = 0; i < function->signature->n_params; i++)
    {
      if (slots[i].arg->tag == CLWRAP_ARG_LOCAL
          && (slots[i].size > limit || (local += slots[i].size) > limit))
        {
          clwrap_call_refuse (closure, i, error,
                              "brings the local memory to %" G_GUINT64_FORMAT
                              " bytes, and the device has %" G_GUINT64_FORMAT,
                              MAX (local, slots[i].size), limit);
          return FALSE;
        }
      for (guint j = 0; slots[i].access != 0 && j < i; j++)
        if (G_UNLIKELY (conflict (&slots[i], &slots[j])))
          {
            clwrap_call_refuse (closure, i, error,
                                "overlaps argument %u '%s', and one of them is written", j,
                                function->signature->params[j].declaration);
            return FALSE;
          }
    }
  if (G_LIKELY (local <= limit))
    return TRUE;
  clwrap_set_error (error, CLWRAP_ERROR_UNSUPPORTED,
                    "the kernel needs %" G_GUINT64_FORMAT
                    " bytes of local memory, and the device has %" G_GUINT64_FORMAT,
                    local, limit);
  clwrap_call_blame (closure, G_MAXUINT, error);
  return FALSE;
}
