/* The names of the files in the cache directory.  It touches no file. */
#include "program-cache/directory.h"

#include "program-cache/file.h"
#include "program-cache/key.h"

static const char *const suffixes[] = {
  [CLWRAP_STORE_PROGRAM] = ".program",
  [CLWRAP_STORE_SEEN] = ".seen",
  [CLWRAP_STORE_INPUTS] = ".inputs",
  [CLWRAP_STORE_TYPES] = ".types",
};

char *
clwrap_store_get_dir (const ClwrapCacheSettings *settings)
{
  return g_build_filename (settings->dir, "programs", NULL);
}

char *
clwrap_store_get_path (const ClwrapCacheSettings *settings, ClwrapStoreKind kind, const char *key)
{
  g_autofree char *dir = clwrap_store_get_dir (settings);

  return g_strconcat (dir, "/", key, suffixes[kind], NULL);
}

int
clwrap_store_kind_of (const char *name)
{
  if (strspn (name, "0123456789abcdef") != CLWRAP_CACHE_KEY_LENGTH)
    return -1;
  name += CLWRAP_CACHE_KEY_LENGTH;
  for (int kind = 0; kind < (int) G_N_ELEMENTS (suffixes); kind++)
    if (g_str_has_prefix (name, suffixes[kind]))
      {
        const char *rest = name + strlen (suffixes[kind]);

        if (*rest == '\0')
          return kind;
        if (clwrap_file_is_temporary_for (name, suffixes[kind]))
          return CLWRAP_STORE_TEMPORARY;
      }
  return -1;
}
