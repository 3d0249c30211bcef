/* Following every handle from its making to its last release. */
#include "layer/internal.h"

static const char *const kind_names[N_KINDS] = {
  "context", "queue", "memory", "sampler", "program", "kernel", "event",
};

static GHashTable *handles;

static void
handle_free (gpointer data)
{
  Handle *handle = data;

  counts[LAYER_LIVE_HANDLES]--;
  if (handle->allocated)
    counts[LAYER_DEVICE_MEMORY] -= handle->size;
  g_clear_pointer (&handle->arguments, g_array_unref);
  g_clear_pointer (&handle->clock, g_array_unref);
  g_clear_pointer (&handle->windows, g_array_unref);
  g_free (handle);
}

Handle *
handle_find (gconstpointer handle)
{
  return g_hash_table_lookup (handles, handle);
}

gpointer
handle_add (gpointer handle, Handle facts)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);

  if (handle == NULL)
    return NULL;
  facts.refs = 1;
  g_hash_table_insert (handles, handle, g_memdup2 (&facts, sizeof facts));
  counts[LAYER_LIVE_HANDLES]++;
  counts[LAYER_EVENTS] += facts.kind == KIND_EVENT;
  return handle;
}

char *
layer_describe_handles (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);
  GString *text = g_string_new (NULL);
  guint live[N_KINDS] = { 0 };
  GHashTableIter iter;
  gpointer handle;

  for (g_hash_table_iter_init (&iter, handles); g_hash_table_iter_next (&iter, NULL, &handle);)
    live[((Handle *) handle)->kind]++;
  for (Kind kind = 0; kind < N_KINDS; kind++)
    if (live[kind] > 0)
      g_string_append_printf (text, "%s%u %s", text->len > 0 ? ", " : "", live[kind],
                              kind_names[kind]);
  return g_string_free (text, FALSE);
}

/* A handle that a query returned may be one that the program has no reference to. */
static void
note_retain (gpointer handle, Kind kind)
{
  Handle *known;

  g_mutex_lock (&state_lock);
  if ((known = handle_find (handle)) != NULL)
    known->refs++;
  g_mutex_unlock (&state_lock);
  if (known == NULL)
    handle_add (handle, (Handle){ .kind = kind });
}

static void
note_release (gpointer handle, Kind kind)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&state_lock);
  Handle *known = handle_find (handle);

  if (forbidden)
    g_error ("a %s was released when no call was allowed", kind_names[kind]);
  if (known == NULL || known->kind != kind)
    g_error ("%s %p was released once too often", kind_names[kind], handle);
  if (--known->refs == 0)
    g_hash_table_remove (handles, handle);
}

#define COUNTED_KINDS(X)                         \
  X (Context, cl_context, KIND_CONTEXT)          \
  X (CommandQueue, cl_command_queue, KIND_QUEUE) \
  X (MemObject, cl_mem, KIND_MEMORY)             \
  X (Sampler, cl_sampler, KIND_SAMPLER)          \
  X (Program, cl_program, KIND_PROGRAM)          \
  X (Kernel, cl_kernel, KIND_KERNEL)             \
  X (Event, cl_event, KIND_EVENT)

#define DEFINE_COUNTING(Name, type, kind)    \
  static cl_int retain_##type (type handle)  \
  {                                          \
    ENTER (clRetain##Name);                  \
    note_retain (handle, kind);              \
    return below.clRetain##Name (handle);    \
  }                                          \
  static cl_int release_##type (type handle) \
  {                                          \
    note_release (handle, kind);             \
    return below.clRelease##Name (handle);   \
  }
COUNTED_KINDS (DEFINE_COUNTING)

static cl_context
create_context (const cl_context_properties *properties, cl_uint n_devices,
                const cl_device_id *devices,
                void (*notify) (const char *, const void *, size_t, void *), void *data,
                cl_int *status)
{
  if (refuses (enter ("clCreateContext"), status))
    return NULL;
  return handle_add (below.clCreateContext (properties, n_devices, devices, notify, data, status),
                     (Handle){ .kind = KIND_CONTEXT });
}

static cl_command_queue
create_queue (cl_context context, cl_device_id device, cl_command_queue_properties properties,
              cl_int *status)
{
  if (refuses (enter ("clCreateCommandQueue"), status))
    return NULL;
  return handle_add (below.clCreateCommandQueue (context, device, properties, status),
                     (Handle){ .kind = KIND_QUEUE });
}

static cl_event
create_user_event (cl_context context, cl_int *status)
{
  if (refuses (enter ("clCreateUserEvent"), status))
    return NULL;
  return handle_add (below.clCreateUserEvent (context, status), (Handle){ .kind = KIND_EVENT });
}

static cl_program
create_program_with_il (cl_context context, const void *il, size_t size, cl_int *status)
{
  if (refuses (enter ("clCreateProgramWithIL"), status))
    return NULL;
  return handle_add (below.clCreateProgramWithIL (context, il, size, status),
                     (Handle){ .kind = KIND_PROGRAM });
}

static cl_int
build_program (cl_program program, cl_uint n_devices, const cl_device_id *devices,
               const char *options, void (*notify) (cl_program, void *), void *data)
{
  g_autofree char *flushing = g_strconcat ("-cl-denorms-are-zero ", options, NULL);
  cl_int status;

  ENTER (clBuildProgram);
  status = below.clBuildProgram (program, n_devices, devices,
                                 plays (LAYER_NO_SUBNORMALS) ? flushing : options, notify, data);
  if (status == CL_SUCCESS)
    save_program (program, options);
  return status;
}

static cl_int
compile_program (cl_program program, cl_uint n_devices, const cl_device_id *devices,
                 const char *options, cl_uint n_headers, const cl_program *headers,
                 const char **names, void (*notify) (cl_program, void *), void *data)
{
  ENTER (clCompileProgram);
  return below.clCompileProgram (program, n_devices, devices, options, n_headers, headers, names,
                                 notify, data);
}

static cl_program
link_program (cl_context context, cl_uint n_devices, const cl_device_id *devices,
              const char *options, cl_uint n_parts, const cl_program *parts,
              void (*notify) (cl_program, void *), void *data, cl_int *status)
{
  Handle facts = { .kind = KIND_PROGRAM };

  if (refuses (enter ("clLinkProgram"), status))
    return NULL;
  /* The tests that play a role for this have their kernels in the first part. */
  g_mutex_lock (&state_lock);
  facts.from_binary =
      n_parts > 0 && handle_find (parts[0]) != NULL && handle_find (parts[0])->from_binary;
  g_mutex_unlock (&state_lock);
  return handle_add (below.clLinkProgram (context, n_devices, devices, options, n_parts, parts,
                                          notify, data, status),
                     facts);
}

static void
add_kernel (cl_kernel kernel, cl_program program)
{
  Handle facts = { .kind = KIND_KERNEL };

  g_mutex_lock (&state_lock);
  if (handle_find (program) != NULL)
    {
      facts.from_binary = handle_find (program)->from_binary;
      facts.saved_as = handle_find (program)->saved_as;
    }
  g_mutex_unlock (&state_lock);
  handle_add (kernel, facts);
}

static cl_kernel
create_kernel (cl_program program, const char *name, cl_int *status)
{
  cl_kernel kernel;

  if (refuses (enter ("clCreateKernel"), status))
    return NULL;
  kernel = below.clCreateKernel (program, name, status);
  add_kernel (kernel, program);
  return kernel;
}

static cl_int
create_kernels (cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *n_kernels)
{
  cl_uint count = 0;
  cl_int status;

  ENTER (clCreateKernelsInProgram);
  status = below.clCreateKernelsInProgram (program, room, kernels, &count);
  for (cl_uint i = 0; status == CL_SUCCESS && kernels != NULL && i < count; i++)
    add_kernel (kernels[i], program);
  if (n_kernels != NULL)
    *n_kernels = count;
  return status;
}

static cl_int
set_kernel_arg (cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
  Argument argument = { NULL, order_may_write (kernel, index), value == NULL ? size : 0 };
  Handle *known;

  ENTER (clSetKernelArg);
  if (value != NULL && size == sizeof (cl_mem))
    memcpy (&argument.memory, value, size);
  g_mutex_lock (&state_lock);
  if ((known = handle_find (kernel)) != NULL)
    {
      if (known->arguments == NULL)
        known->arguments = g_array_new (FALSE, TRUE, sizeof (Argument));
      if (index >= known->arguments->len)
        g_array_set_size (known->arguments, index + 1);
      if (handle_find (argument.memory) == NULL)
        argument.memory = NULL;
      g_array_index (known->arguments, Argument, index) = argument;
    }
  g_mutex_unlock (&state_lock);
  return below.clSetKernelArg (kernel, index, size, value);
}

static cl_int
get_device_ids (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                cl_uint *n_devices)
{
  ENTER (clGetDeviceIDs);
  return below.clGetDeviceIDs (platform, type, room, devices, n_devices);
}

static cl_int
get_build_info (cl_program program, cl_device_id device, cl_uint name, size_t room, void *value,
                size_t *size)
{
  ENTER (clGetProgramBuildInfo);
  return vendor_get_build_info (program, device, name, room, value, size);
}

/* The queries that are only counted, and perhaps refused. */
#define PLAIN_QUERIES(X)                      \
  X (clGetPlatformInfo, cl_platform_id)       \
  X (clGetContextInfo, cl_context)            \
  X (clGetCommandQueueInfo, cl_command_queue) \
  X (clGetMemObjectInfo, cl_mem)              \
  X (clGetImageInfo, cl_mem)                  \
  X (clGetKernelInfo, cl_kernel)

#define DEFINE_QUERY(function, type)                                                  \
  static cl_int wrap_##function (type handle, cl_uint name, size_t room, void *value, \
                                 size_t *size)                                        \
  {                                                                                   \
    ENTER (function);                                                                 \
    return below.function (handle, name, room, value, size);                          \
  }
PLAIN_QUERIES (DEFINE_QUERY)

#define HOOK_QUERY(function, type) table->function = wrap_##function;
#define HOOK_COUNTING(Name, type, kind)  \
  table->clRetain##Name = retain_##type; \
  table->clRelease##Name = release_##type;

void
handles_hook (cl_icd_dispatch *table)
{
  handles = g_hash_table_new_full (NULL, NULL, NULL, handle_free);
  COUNTED_KINDS (HOOK_COUNTING)
  PLAIN_QUERIES (HOOK_QUERY)
  table->clCreateContext = create_context;
  table->clCreateCommandQueue = create_queue;
  table->clCreateUserEvent = create_user_event;
  table->clCreateProgramWithIL = create_program_with_il;
  table->clBuildProgram = build_program;
  table->clCompileProgram = compile_program;
  table->clLinkProgram = link_program;
  table->clCreateKernel = create_kernel;
  table->clCreateKernelsInProgram = create_kernels;
  table->clSetKernelArg = set_kernel_arg;
  table->clGetDeviceIDs = get_device_ids;
  table->clGetProgramBuildInfo = get_build_info;
}
