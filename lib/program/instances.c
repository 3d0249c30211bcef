/* One table for the process, since a driver may keep a program's variables after its context has
 * gone.  These functions take its lock themselves. */
#include "program/instances.h"

#include "base/lock.h"

static ClwrapLock lock = CLWRAP_LOCK_INITIALIZER (CLWRAP_LOCK_INNERMOST);
static GHashTable *next_numbers; /* by digest */

guint
clwrap_instances_take_number (const char *digest)
{
  CLWRAP_LOCK_SCOPE (&lock);
  guint *next = next_numbers != NULL ? g_hash_table_lookup (next_numbers, digest) : NULL;

  return next != NULL ? (*next)++ : 0;
}

gboolean
clwrap_instances_add (const char *digest)
{
  CLWRAP_LOCK_SCOPE (&lock);

  if (next_numbers == NULL)
    next_numbers = g_hash_table_new (g_str_hash, g_str_equal);
  return !g_hash_table_contains (next_numbers, digest)
         && g_hash_table_insert (next_numbers, g_strdup (digest),
                                 g_memdup2 (&(guint){ 1 }, sizeof (guint)));
}
