/* Programs from SPIR-V.  program/module.cl is the source of the module. */
#include "source/source-file.h"
#include "program/spirv.h"
#include "support/programs.h"

/* The words of the module's header, and the first of OpMemoryModel. */
#define VERSION_WORD 1
#define MEMORY_MODEL (3U << 16 | 14)

typedef struct
{
  char *path;
  guint32 *words;
  gsize size;
} Module;

static void
set_up (Module *module, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (GError) error = NULL;
  char *bytes;

  module->path = support_data_path ("program/module.spv");
  assert_ok (g_file_get_contents (module->path, &bytes, &module->size, &error));
  module->words = (gpointer) bytes;
}

static void
tear_down (Module *module, G_GNUC_UNUSED gconstpointer data)
{
  g_free (module->path);
  g_free (module->words);
}

static guint32 *
find_memory_model (const Module *module)
{
  guint32 *word = module->words;

  while (*word != MEMORY_MODEL)
    word++;
  return word;
}

static ClwrapProgram *
build (ClwrapContext *context, const Module *module, GError **error)
{
  return clwrap_program_new_from_spirv (context, NULL, module->words, module->size, NULL, error);
}

static void
test_signatures_come_from_the_module (Module *module, G_GNUC_UNUSED gconstpointer data)
{
  static const char *const texts[] = {
    "nothing (void)",
    "pictures (read_only image3d_t in, write_only image2d_t out, sampler_t sampler)",
    "scale (int n, float a, global const float *x, global int *out)",
    ("shapes (struct Node node, constant struct Packed *packed, local short4 *tile, "
     "global void *any, uchar small)"),
  };
  const ClwrapType types[] = { clwrap_type_struct (48), clwrap_type_struct (5),
                               CLWRAP_VECTOR (CLWRAP_SHORT, 4), 0, CLWRAP_UCHAR };
  g_autoptr (GBytes) bytes = g_bytes_new (module->words, module->size);
  g_autoptr (GPtrArray) read = NULL;
  g_autoptr (GPtrArray) stored = NULL;
  g_autoptr (GVariant) packed = NULL;
  g_autoptr (GError) error = NULL;
  const ClwrapSignature *scale, *shapes;
  ClwrapSpirvTarget target;

  assert_ok (read = clwrap_spirv_read (bytes, &target, &error));
  g_assert_true (target.major == 1 && target.minor == 0 && target.address_bits == 64);
  packed = g_variant_ref_sink (clwrap_signatures_pack (read));
  stored = clwrap_signatures_unpack (packed, "module.spv");
  g_assert_cmpuint (stored->len, ==, G_N_ELEMENTS (texts));
  for (guint i = 0; i < stored->len; i++)
    g_assert_cmpstr (((ClwrapSignature *) stored->pdata[i])->text, ==, texts[i]);
  scale = stored->pdata[2];
  shapes = stored->pdata[3];
  g_assert_true (scale->sees_grid);
  g_assert_true (!scale->params[2].writes && scale->params[3].writes);
  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    {
      g_assert_cmphex (shapes->params[i].type, ==, types[i]);
      g_assert_cmpint (shapes->params[i].either_sign, ==, i == 2);
    }
}

static void
test_bad_modules_never_reach_the_driver (Module *module, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autofree char *huge = g_malloc0 (CLWRAP_MAX_SOURCE_SIZE + 1);
  g_autoptr (GError) error = NULL;
  ClwrapSpirvTarget target;

  for (gsize size = 0; size < module->size; size++)
    {
      g_autoptr (GBytes) part = g_bytes_new (module->words, size);

      assert_fails (clwrap_spirv_read (part, &target, &error), CLWRAP_ERROR_INVALID, "*SPIR-V*");
    }
  assert_fails (
      clwrap_program_new_from_spirv (context, "m", module->words, module->size - 4, NULL, &error),
      CLWRAP_ERROR_INVALID, "cannot build m: *cut short*");
  assert_fails (clwrap_program_new_from_spirv (context, NULL, "; SPIR-V", 8, NULL, &error),
                CLWRAP_ERROR_INVALID, "cannot build <module>: it is not a binary SPIR-V module");
  assert_fails (clwrap_program_new_from_spirv (context, NULL, NULL, 0, NULL, &error),
                CLWRAP_ERROR_INVALID, "*not a binary SPIR-V module");
  assert_fails (
      clwrap_program_new_from_spirv (context, NULL, huge, CLWRAP_MAX_SOURCE_SIZE + 1, NULL, &error),
      CLWRAP_ERROR_LIMIT, "*limit of 64 MiB");
  clwrap_build_options_define (options, "N", "1");
  assert_fails (clwrap_program_new_from_file (context, module->path, options, &error),
                CLWRAP_ERROR_INVALID, "*module.spv is SPIR-V*defines cannot change it");
  find_memory_model (module)[2] = 1; /* GLSL450 */
  assert_fails (build (context, module, &error), CLWRAP_ERROR_INVALID, "*is it a shader?");
}

static gboolean
has_64_bit_addresses (ClwrapContext *context)
{
  return clwrap_device_get_number (clwrap_context_get_device (context), CLWRAP_DEVICE_ADDRESS_BITS)
         == 64;
}

static void
test_device_says_what_it_lacks (Module *module, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (ClwrapContext) context = support_context ();
  g_autoptr (GError) error = NULL;

  if (!clwrap_device_has (clwrap_context_get_device (context), "SPIRV"))
    {
      assert_fails (clwrap_program_new_from_file (context, module->path, NULL, &error),
                    CLWRAP_ERROR_UNSUPPORTED, "cannot build */module.spv: * takes no SPIR-V*");
      return;
    }
  if (has_64_bit_addresses (context))
    find_memory_model (module)[1] = 1; /* Physical32 */
  assert_fails (build (context, module, &error), CLWRAP_ERROR_UNSUPPORTED,
                has_64_bit_addresses (context) ? "*32-bit addresses*64" : "*64-bit addresses*32");
  module->words[VERSION_WORD] = 0x090900;
  assert_fails (build (context, module, &error), CLWRAP_ERROR_UNSUPPORTED,
                "*is SPIR-V_9.9, and * takes only *SPIR-V_1.0*");
}

/* n and out are uint in the source, and the module does not say so. */
static void
check_scale (ClwrapProgram *program)
{
  const float x[] = { 1, 2, 3 };
  guint32 out[3] = { 0 };
  g_autoptr (ClwrapKernel) kernel = NULL;
  g_autoptr (GError) error = NULL;
  ClwrapRange range = clwrap_range_1d (3);

  assert_ok (kernel = clwrap_kernel_new (program, "scale", &error));
  assert_ok (clwrap_kernel_run (kernel, range, &error, 4000000000U, 2, clwrap_host_in (x, 3),
                                clwrap_host_out (out, 3)));
  for (guint32 i = 0; i < 3; i++)
    g_assert_cmpuint (out[i], ==, 4000000002U + 2 * i);
  assert_fails (clwrap_kernel_run (kernel, range, &error, 5000000000, 2, clwrap_host_in (x, 3),
                                   clwrap_host_out (out, 3)),
                CLWRAP_ERROR_ARGUMENT, "*'int n' was given the number 5000000000*");
  assert_fails (
      clwrap_kernel_run (kernel, range, &error, 1, 2, clwrap_host_in (x, 3), clwrap_host_in (x, 3)),
      CLWRAP_ERROR_ARGUMENT, "*'global int *out' was given host memory of float");
}

/* The second run replaces the binary that the first stored before any launch. */
static void
test_module_runs_cold_and_warm (Module *module, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (GError) error = NULL;

  for (int run = 0; run < 3; run++)
    {
      g_autoptr (ClwrapContext) context = support_context ();
      g_autoptr (ClwrapProgram) program = NULL;

      if (support_lacks (context, "spirv"))
        return;
      if (!has_64_bit_addresses (context))
        {
          g_test_skip ("the device lacks the module's 64-bit addresses");
          return;
        }
      assert_ok (program = run == 0
                               ? clwrap_program_new_from_file (context, module->path, NULL, &error)
                               : build (context, module, &error));
      g_assert_cmpint (clwrap_program_is_from_cache (program), ==, run > 0);
      if (run > 0)
        check_scale (program);
    }
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
#define ADD(path, function) g_test_add ("/spirv/" path, Module, NULL, set_up, function, tear_down)
  ADD ("signatures-come-from-the-module", test_signatures_come_from_the_module);
  ADD ("bad-modules-never-reach-the-driver", test_bad_modules_never_reach_the_driver);
  ADD ("device-says-what-it-lacks", test_device_says_what_it_lacks);
  ADD ("module-runs-cold-and-warm", test_module_runs_cold_and_warm);
  return support_run ();
}
