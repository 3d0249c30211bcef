/* Checks a precision mode against a device, and resolves the types that the mode defines. */
#include "program/precision-types.h"

#include "base/error.h"
#include "source/precision.h"
#include "program/signatures.h"

gboolean
clwrap_precision_check (const ClwrapBuildOptions *options, const ClwrapDevice *device,
                        GError **error)
{
  const char *name = device->text[CLWRAP_DEVICE_NAME];
  GHashTableIter iter;
  gpointer parameter;

  if (device->fp64)
    return TRUE;
  if (clwrap_precision_get_real_type (options->precision) == CLWRAP_DOUBLE)
    return clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED,
                        "the precision %s needs fp64, which %s lacks",
                        clwrap_precision_get_name (options->precision), name);
  g_hash_table_iter_init (&iter, options->doubles);
  return !g_hash_table_iter_next (&iter, &parameter, NULL)
         || clwrap_fail (error, CLWRAP_ERROR_UNSUPPORTED,
                         "double as the type %s needs fp64, which %s lacks", (char *) parameter,
                         name);
}

static ClwrapType
type_named (ClwrapPrecision precision, const char *name)
{
  g_autofree char *plain = NULL;

  if (g_str_equal (name, "element"))
    return clwrap_precision_get_element_type (precision);
  if (!g_str_has_prefix (name, "real"))
    return 0;
  plain = g_strconcat (clwrap_type_get_name (clwrap_precision_get_real_type (precision)),
                       name + strlen ("real"), NULL);
  return clwrap_type_from_name (plain);
}

void
clwrap_precision_resolve (const ClwrapBuildOptions *options, GArray *unresolved)
{
  if (options->precision == CLWRAP_PRECISION_NONE)
    return;
  for (guint i = unresolved->len; i-- > 0;)
    {
      ClwrapUnresolvedType *item = &g_array_index (unresolved, ClwrapUnresolvedType, i);

      if ((item->param->type = type_named (options->precision, item->type)) != 0)
        g_array_remove_index (unresolved, i);
    }
}
