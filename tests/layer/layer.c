/* Loading the layer, counting calls and choosing which ones fail. */
#include <dlfcn.h>

#include "layer/internal.h"

typedef struct
{
  const char *function; /* interned, or NULL for any */
  guint64 skip, times;
  cl_int status;
} Fault;

cl_icd_dispatch below;
GMutex state_lock;
guint64 counts[LAYER_N_COUNTS];
gboolean forbidden;

static cl_icd_dispatch wrappers;
static gboolean loaded, suspended;
static GHashTable *calls; /* from a function's name to its count */
static Fault refusal, failure;
static const char *last_fault;

static gboolean
strikes (Fault *fault, const char *function)
{
  if (suspended || fault->times == 0
      || (fault->function != NULL && !g_str_equal (fault->function, function)))
    return FALSE;
  if (fault->skip > 0)
    {
      fault->skip--;
      return FALSE;
    }
  fault->times--;
  counts[LAYER_FAULTS]++;
  last_fault = function;
  return TRUE;
}

cl_int
enter (const char *function)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);
  gsize so_far = GPOINTER_TO_SIZE (g_hash_table_lookup (calls, function));

  if (forbidden)
    g_error ("%s was called when no call was allowed", function);
  g_hash_table_insert (calls, (gpointer) function, GSIZE_TO_POINTER (so_far + 1));
  counts[LAYER_CALLS]++;
  return strikes (&refusal, function) ? refusal.status : CL_SUCCESS;
}

gboolean
command_is_doomed (const char *function)
{
  return strikes (&failure, function);
}

guint64
layer_count (LayerCount which)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  return counts[which];
}

guint64
layer_count_calls (const char *function)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  return GPOINTER_TO_SIZE (g_hash_table_lookup (calls, function));
}

void
layer_call_off (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  refusal.times = failure.times = 0;
}

void
layer_suspend_faults (gboolean suspend)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  suspended = suspend;
}

void
layer_forbid_calls (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  forbidden = TRUE;
}

void
layer_reset (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  memset (counts, 0, LAYER_LIVE_HANDLES * sizeof *counts);
  g_hash_table_remove_all (calls);
  refusal.times = failure.times = 0;
  last_fault = NULL;
}

void
layer_refuse_calls (const char *function, guint64 skip, guint64 times, int status)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  refusal = (Fault){ g_intern_string (function), skip, times, status };
}

void
layer_fail_command (const char *function, guint64 skip)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  failure = (Fault){ .function = g_intern_string (function), .skip = skip, .times = 1 };
}

const char *
layer_last_fault (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  return last_fault;
}

void
layer_install (void)
{
  Dl_info self;
  cl_uint n_platforms;

  g_assert_true (dladdr (&wrappers, &self));
  g_setenv ("OPENCL_LAYERS", self.dli_fname, TRUE);
  clGetPlatformIDs (0, NULL, &n_platforms);
  if (!loaded)
    g_error ("the OpenCL loader did not take %s: it has no driver or no support for layers, or "
             "OpenCL was used before layer_install()",
             self.dli_fname);
  layer_reset ();
}

cl_int
clGetLayerInfo (cl_layer_info param_name, size_t param_value_size, void *param_value,
                size_t *param_value_size_ret)
{
  if (param_name != CL_LAYER_API_VERSION
      || (param_value != NULL && param_value_size < sizeof (cl_layer_api_version)))
    return CL_INVALID_VALUE;
  if (param_value != NULL)
    *(cl_layer_api_version *) param_value = CL_LAYER_API_VERSION_100;
  if (param_value_size_ret != NULL)
    *param_value_size_ret = sizeof (cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int
clInitLayer (cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
             const cl_icd_dispatch **layer_dispatch_ret)
{
  gsize n_entries = MIN (num_entries, sizeof below / sizeof (gpointer));

  memcpy (&below, target_dispatch, n_entries * sizeof (gpointer));
  calls = g_hash_table_new (g_str_hash, g_str_equal);
  wrappers = below;
  handles_hook (&wrappers);
  memory_hook (&wrappers);
  commands_hook (&wrappers);
  roles_hook (&wrappers);
  abacus_hook (&wrappers);
  *num_entries_ret = (cl_uint) n_entries;
  *layer_dispatch_ret = &wrappers;
  loaded = TRUE;
  return CL_SUCCESS;
}
