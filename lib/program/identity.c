/* Makes a program's cache key from its source, the device and the drivers' environment variables.
 * */
#include "program/identity.h"

#include <stdlib.h>

#include "program-cache/key.h"

/* The variables by which drivers change what they compile.  A name ends with its =. */
static const char *const driver_variables[] = {
  "POCL_EXTRA_BUILD_FLAGS=",
  "POCL_WORK_GROUP_METHOD=",
  "POCL_WORK_GROUP_SPECIALIZATION=",
  "POCL_BINARY_SPECIALIZE_WG=",
  "POCL_FORCE_PARALLEL_OUTER_LOOP=",
  "POCL_FULL_REPLICATION_THRESHOLD=",
  "POCL_PREGION_VALUE_REMAT=",
  "POCL_WILOOPS_",
  "POCL_VECTORIZER_",
  "POCL_LLVM_",
  "POCL_KERNELLIB_NAME=",
  "POCL_OFFLINE_COMPILE=",
  "POCL_CUDA_GPU_ARCH=",
  "POCL_IGNORE_CL_STD=",
  "OCLGRIND_BUILD_OPTIONS=",
  "OCLGRIND_INTERACTIVE=",
  "AMD_OCL_BUILD_OPTIONS",
  "AMD_OCL_LINK_OPTIONS",
  "HSA_OVERRIDE_GFX_VERSION=",
  "CLOVER_EXTRA_",
  "RUSTICL_FEATURES=",
  "IGC_",
  "CL_CONFIG_",
  "OverrideDefaultFP64Settings=",
};

static int
compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* As NAME=VALUE, sorted. */
static GPtrArray *
list_driver_variables (void)
{
  g_auto (GStrv) environment = g_get_environ ();
  GPtrArray *found = g_ptr_array_new_with_free_func (g_free);

  for (char **item = environment; *item != NULL; item++)
    for (gsize i = 0; i < G_N_ELEMENTS (driver_variables); i++)
      if (**item == *driver_variables[i] && g_str_has_prefix (*item, driver_variables[i])
          && strchr (*item, '=') != NULL)
        g_ptr_array_add (found, g_strescape (*item, NULL));
  g_ptr_array_sort (found, compare_strings);
  return found;
}

static void
add_digest (GVariantBuilder *fields, const char *name, const char *text)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);

  g_variant_builder_add (fields, "(s@s)", name, g_variant_new_printf ("#%s", digest));
}

static void
add_driver (GVariantBuilder *fields, ClwrapDevice *device, GPtrArray *variables)
{
  static const char *const names[G_N_ELEMENTS (device->text)] = {
    [CLWRAP_DEVICE_NAME] = "the device",
    [CLWRAP_DEVICE_VENDOR] = "the vendor",
    [CLWRAP_DEVICE_VERSION] = "the device's version",
    [CLWRAP_DEVICE_C_VERSION] = "the version of OpenCL C",
    [CLWRAP_DEVICE_DRIVER_VERSION] = "the driver's version",
    [CLWRAP_DEVICE_EXTENSIONS] = "the list of extensions",
    [CLWRAP_DEVICE_PLATFORM_NAME] = "the platform",
    [CLWRAP_DEVICE_PLATFORM_VERSION] = "the platform's version",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (i == CLWRAP_DEVICE_EXTENSIONS)
      add_digest (fields, names[i], device->text[i]);
    else
      g_variant_builder_add (fields, "(ss)", names[i], device->text[i]);
  g_variant_builder_add (
      fields, "(s@s)", "the size of an address",
      g_variant_new_printf ("%u", (guint) device->number[CLWRAP_DEVICE_ADDRESS_BITS]));
  for (guint i = 0; i < variables->len; i++)
    {
      g_auto (GStrv) parts = g_strsplit (variables->pdata[i], "=", 2);

      g_variant_builder_add (fields, "(ss)", parts[0], parts[1]);
    }
}

/* These words are part of the keys. */
static const char *
describe_kind (const ClwrapSource *source)
{
  if (source->parts != NULL)
    return source->options->linkable ? "the library" : "the link";
  return source->module != NULL      ? "the module"
         : source->options->linkable ? "the unit"
                                     : "the source";
}

static char *
end_as_key (GVariantBuilder *fields)
{
  g_autoptr (GVariant) all = g_variant_ref_sink (g_variant_builder_end (fields));

  return clwrap_cache_key_new (all);
}

char *
clwrap_identity_get_key (ClwrapDevice *device, const ClwrapSource *source, const char *variant,
                         char **unknown)
{
  g_autoptr (GPtrArray) variables = list_driver_variables ();
  GVariantBuilder fields;

  *unknown = g_strdup (source->unknown);
  for (guint i = 0; i < variables->len && *unknown == NULL; i++)
    if (strstr (variables->pdata[i], "-include") != NULL
        || strstr (variables->pdata[i], "-imacros") != NULL)
      *unknown = g_strdup_printf ("%s makes the driver read files", (char *) variables->pdata[i]);
  if (*unknown != NULL)
    return NULL;
  g_variant_builder_init (&fields, G_VARIANT_TYPE (CLWRAP_CACHE_FIELDS));
  g_variant_builder_add (&fields, "(ss)", describe_kind (source), source->digest);
  if (variant != NULL)
    g_variant_builder_add (&fields, "(ss)", "the variant", variant);
  add_driver (&fields, device, variables);
  return end_as_key (&fields);
}

gboolean
clwrap_identity_has_hidden_macros (void)
{
  g_autoptr (GPtrArray) variables = list_driver_variables ();

  for (guint i = 0; i < variables->len; i++)
    if (strstr (variables->pdata[i], "-D") != NULL || strstr (variables->pdata[i], "-i") != NULL)
      return TRUE;
  return FALSE;
}

GVariant *
clwrap_identity_list_inputs (ClwrapDevice *device, const ClwrapSource *source)
{
  g_autoptr (GPtrArray) variables = list_driver_variables ();
  g_autofree char *flags = g_strchomp (g_utf8_make_valid (source->flags->str, -1));
  GVariantBuilder fields;

  g_variant_builder_init (&fields, G_VARIANT_TYPE (CLWRAP_CACHE_FIELDS));
  for (guint i = 0; source->splice != NULL && i < source->splice->finder->inputs->len; i++)
    {
      const ClwrapSourceFile *file =
          ((ClwrapInput *) source->splice->finder->inputs->pdata[i])->file;

      add_digest (&fields, i == 0 ? "the defines" : file->name, file->text);
    }
  for (guint i = 0; source->parts != NULL && i < source->parts->len; i++)
    {
      const ClwrapSource *part = source->parts->pdata[i];

      add_digest (&fields, part->name, part->digest);
    }
  if (source->module != NULL)
    {
      g_autofree char *digest = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, source->module);

      add_digest (&fields, source->name, digest);
    }
  g_variant_builder_add (&fields, "(ss)", "the flags", flags);
  add_driver (&fields, device, variables);
  return g_variant_ref_sink (g_variant_builder_end (&fields));
}

char *
clwrap_identity_get_inputs_key (ClwrapDevice *device, const ClwrapSource *source)
{
  g_autofree char *place = g_canonicalize_filename (source->name, NULL);
  g_autofree char *name = g_strescape (place, NULL);
  GVariantBuilder fields;

  g_variant_builder_init (&fields, G_VARIANT_TYPE (CLWRAP_CACHE_FIELDS));
  g_variant_builder_add (&fields, "(ss)", "the name", name);
  g_variant_builder_add (&fields, "(ss)", "the device", device->text[CLWRAP_DEVICE_NAME]);
  if (source->parts != NULL || source->options->linkable)
    g_variant_builder_add (&fields, "(ss)", "the kind", describe_kind (source));
  return end_as_key (&fields);
}
