/* The reader of SPIR-V modules. */
#include "base/type.h"
#include "fuzz/fuzz.h"
#include "program/spirv.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) module = g_bytes_new (data, size);
  g_autoptr (GError) error = NULL;
  ClwrapSpirvTarget target;
  g_autoptr (GPtrArray) signatures = clwrap_spirv_read (module, &target, &error);

  g_assert_true ((signatures == NULL) == (error != NULL));
  if (signatures == NULL)
    return 0;
  for (guint i = 0; i < signatures->len; i++)
    {
      const ClwrapSignature *signature = signatures->pdata[i];

      for (guint j = 0; j < signature->n_params; j++)
        g_assert_true (signature->params[j].type == 0
                       || clwrap_type_is_valid (signature->params[j].type));
    }
  g_variant_unref (g_variant_ref_sink (clwrap_signatures_pack (signatures)));
  return 0;
}
