/* What a repeated launch asks of the heap and of the driver.  This program stands in front of both,
 * so that it can tell the library's allocations from the driver's. */
#include <clwrap/interop.h>
#include <dlfcn.h>
#include <stdlib.h>

#include "support/kernels.h"

static _Thread_local gboolean watching;
static _Thread_local guint allocations, arguments_set, events, commands;

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
void __sanitizer_malloc_hook (const volatile void *memory, size_t size);

void
__sanitizer_malloc_hook (G_GNUC_UNUSED const volatile void *memory, G_GNUC_UNUSED size_t size)
{
  allocations += watching ? 1 : 0;
}
#else
void *__libc_malloc (size_t size);
void *__libc_calloc (size_t nmemb, size_t size);
void *__libc_realloc (void *ptr, size_t size);

void *
malloc (size_t size)
{
  allocations += watching ? 1 : 0;
  return __libc_malloc (size);
}

void *
calloc (size_t nmemb, size_t size)
{
  allocations += watching ? 1 : 0;
  return __libc_calloc (nmemb, size);
}

void *
realloc (void *ptr, size_t size)
{
  allocations += watching ? 1 : 0;
  return __libc_realloc (ptr, size);
}
#endif

#define IN_DRIVER(function, ...)                                                   \
  gboolean was_watching = watching;                                                \
  cl_int status;                                                                   \
  watching = FALSE;                                                                \
  status = ((__typeof__ (function) *) dlsym (RTLD_NEXT, #function)) (__VA_ARGS__); \
  watching = was_watching;                                                         \
  return status

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
cl_int
clSetKernelArg (cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
  arguments_set++;
  IN_DRIVER (clSetKernelArg, kernel, index, size, value);
}

cl_int
clEnqueueNDRangeKernel (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                        const size_t *offset, const size_t *global, const size_t *local,
                        cl_uint n_events, const cl_event *after, cl_event *event)
{
  commands++;
  events += event != NULL ? 1 : 0;
  IN_DRIVER (clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, global, local, n_events,
             after, event);
}

cl_int
clFlush (cl_command_queue queue)
{
  IN_DRIVER (clFlush, queue);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Of two arrays, or of two views of one. */
static void
take_turns (Rig *rig, ClwrapArray *const pair[2], int launches)
{
  ClwrapKernel *copy = rig_kernel (rig, "copy"), *add = rig_kernel (rig, "add");
  g_autoptr (GError) error = NULL;

  for (int i = 0; i < launches / 2; i++)
    {
      assert_ok (
          clwrap_kernel_run (copy, clwrap_range_1d (1024), &error, pair[i % 2], pair[1 - i % 2]));
      assert_ok (clwrap_kernel_run (add, clwrap_range_1d (1024), &error, pair[1 - i % 2], 1));
    }
}

static void
test_a_launch_allocates_nothing (gboolean zero_copy)
{
  g_autoptr (Rig) rig = rig_new (support_context (), "arrays.cl");
  g_autoptr (ClwrapArray) a = new_iota (rig->context, 1024, 0);
  g_autoptr (ClwrapArray) b = new_iota (rig->context, 1024, 0);
  g_autoptr (ClwrapArray) both = new_iota (rig->context, 2048, 0);
  g_autoptr (ClwrapArray) head = new_view (both, 0, 1024);
  g_autoptr (ClwrapArray) tail = new_view (both, 1024, 1024);
  ClwrapArray *const pairs[2][2] = { { a, b }, { head, tail } };

  clwrap_context_set_zero_copy (rig->context, zero_copy);
  for (int i = 0; i < 2; i++)
    {
      allocations = 0;
      watching = TRUE;
      take_turns (rig, pairs[i], 8);
      g_assert_cmpuint (allocations, >, 0);
      allocations = arguments_set = events = commands = 0;
      take_turns (rig, pairs[i], 200);
      watching = FALSE;
      g_assert_cmpuint (allocations, ==, 0);
      g_assert_cmpuint (events, ==, 0);
      g_assert_cmpuint (commands, ==, 200);
      /* The amount never changes, and is not set again. */
      g_assert_cmpuint (arguments_set, ==, 300);
      check_series (pairs[i][0], 104, 1);
    }
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  rig_add_both_ways ("/repeat/a-launch-allocates-nothing", test_a_launch_allocates_nothing);
  return support_run ();
}
