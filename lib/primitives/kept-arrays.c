/* Keeps a context's small temporary arrays between calls.  Its lock guards only the list. */
#include "primitives/kept-arrays.h"

#include "memory-object/array.h"

#define MAX_KEPT 12

/* Beside the work on a larger array, taking it from the pool costs little. */
#define LARGEST_SCRATCH ((gsize) 256 << 10)

/* An array of zeros has room for this many calls, as far as that size allows. */
#define CALLS_PER_CLEARING 256
#define LARGEST_ZEROS ((gsize) 4 << 20)
#define ZEROS_ALIGNMENT 128

typedef struct
{
  ClwrapLock lock;
  ClwrapKeptArray arrays[MAX_KEPT]; /* the least recently used first */
  guint count;
} List;

static gpointer list_new (gpointer context);

static void
list_free (gpointer data)
{
  List *list = data;

  clwrap_lock_clear (&list->lock);
  g_free (list);
}

static List *
list_of (ClwrapContext *context)
{
  static ClwrapAttachmentKey key = { .create = list_new, .destroy = list_free };

  return clwrap_context_attached (context, &key);
}

/* The arrays' copies would keep the context's queue alive.  No call can be running by now. */
static void
release_all (ClwrapContext *context)
{
  List *list = list_of (context);

  while (list->count > 0)
    clwrap_array_unref (list->arrays[--list->count].array);
}

static gpointer
list_new (gpointer context)
{
  List *list = g_new0 (List, 1);

  clwrap_lock_init (&list->lock, CLWRAP_LOCK_INNERMOST);
  ((ClwrapContext *) context)->release_kept_arrays = release_all;
  return list;
}

/* Needs the list's lock. */
static ClwrapKeptArray
remove_at (List *list, guint index)
{
  ClwrapKeptArray kept = list->arrays[index];

  clwrap_assert_locked (&list->lock);
  memmove (list->arrays + index, list->arrays + index + 1, (--list->count - index) * sizeof kept);
  return kept;
}

/* Under a budget, all of the memory is for the caller's arrays. */
static gboolean
may_keep (ClwrapContext *context)
{
  return clwrap_heap_of (context->family)->budget
         >= context->device->number[CLWRAP_DEVICE_GLOBAL_MEMORY];
}

/* Sets kept->array to NULL if the list has none that serves.  An array of zeros may have any
 * length. */
static void
find (ClwrapContext *context, ClwrapType type, gsize length, gboolean has_zeros,
      ClwrapKeptArray *kept)
{
  List *list = list_of (context);

  kept->array = NULL;
  clwrap_lock (&list->lock);
  for (guint k = list->count; kept->array == NULL && k-- > 0;)
    if (list->arrays[k].has_zeros == has_zeros && list->arrays[k].array->type == type
        && (has_zeros || list->arrays[k].array->shape.cols == length))
      *kept = remove_at (list, k);
  clwrap_unlock (&list->lock);

  /* A command that failed may have taken the elements with it. */
  if (kept->array != NULL
      && (kept->failures != clwrap_n_failures || !may_keep (context)
          || length > kept->array->shape.cols - kept->used))
    g_clear_pointer (&kept->array, clwrap_array_unref);
}

static gboolean
make (ClwrapContext *context, ClwrapType type, gsize length, gboolean is_kept,
      ClwrapKeptArray *kept, GError **error)
{
  *kept = (ClwrapKeptArray){ .failures = clwrap_n_failures };
  if ((kept->array = clwrap_array_new_temporary (context, type, length, error)) == NULL)
    return FALSE;
  kept->array->storage->is_kept = is_kept;
  if (is_kept)
    clwrap_context_unref (context);
  return TRUE;
}

gboolean
clwrap_kept_array_take (ClwrapContext *context, ClwrapType type, gsize length,
                        ClwrapKeptArray *kept, gboolean *is_new, GError **error)
{
  find (context, type, length, FALSE, kept);
  *is_new = kept->array == NULL;
  return !*is_new
         || make (context, type, length,
                  length <= LARGEST_SCRATCH / MAX (CLWRAP_TYPE_SIZE (type), 1)
                      && may_keep (context),
                  kept, error);
}

gboolean
clwrap_kept_array_take_zeros (ClwrapContext *context, ClwrapType type, gsize length,
                              ClwrapKeptArray *kept, gsize *first, GError **error)
{
  gsize step = ZEROS_ALIGNMENT / CLWRAP_TYPE_SIZE (type);
  gsize most = LARGEST_ZEROS / CLWRAP_TYPE_SIZE (type);

  *first = 0;
  if (length > most / 2 || !may_keep (context))
    return make (context, type, length, FALSE, kept, error);
  length = (length + step - 1) / step * step;
  find (context, type, length, TRUE, kept);
  if (kept->array == NULL
      && !make (context, type, MIN (length * CALLS_PER_CLEARING, most), TRUE, kept, error))
    return FALSE;
  kept->has_zeros = TRUE;
  *first = kept->used;
  kept->used += length;
  return TRUE;
}

void
clwrap_kept_array_give_back (ClwrapKeptArray *kept)
{
  ClwrapArray *released = kept->array;

  if (released == NULL)
    return;
  if (released->storage->is_kept && clwrap_array_get_description (released) == NULL)
    {
      List *list = list_of (released->storage->home);

      clwrap_lock (&list->lock);
      released = list->count == MAX_KEPT ? remove_at (list, 0).array : NULL;
      list->arrays[list->count++] = *kept;
      clwrap_unlock (&list->lock);
    }
  g_clear_pointer (&released, clwrap_array_unref);
}
