/* Asks the device's compiler where the fields of a parameter's struct lie, and compares that with a
 * description.  A program keeps each verdict, and the kernel cache keeps the compiler's answers. */
#include "launch/struct-check.h"

#include <stdatomic.h>

#include "base/description.h"
#include "base/error.h"
#include "base/type.h"
#include "program/signatures.h"

/* A described field, at any depth. */
typedef struct
{
  const ClwrapField *field;
  char *path;   /* as in "corners[0].x" */
  char *item;   /* the path of its first element, which is the same unless it is an array */
  gsize offset; /* in the outermost struct */
} Member;

/* The compiler is asked three things about each member. */
enum
{
  ANSWER_OFFSET, /* a type whose size is one more */
  ANSWER_WHOLE,
  ANSWER_ITEM,
  N_ANSWERS
};

typedef struct
{
  const ClwrapFunction *function;
  const ClwrapDescription *description;
  char *type; /* the parameter's struct, in OpenCL C */
  GArray *members;
} Comparison;

typedef struct
{
  ClwrapLock lock;
  GHashTable *verdicts; /* what is wrong, or "", by parameter and description */
} Verdicts;

static void
member_clear (gpointer data)
{
  Member *member = data;

  g_free (member->path);
  g_free (member->item);
}

static void
list_members (GArray *members, const ClwrapDescription *description, const char *prefix,
              gsize offset)
{
  for (gsize k = 0; k < description->n_fields; k++)
    {
      const ClwrapField *field = &description->fields[k];
      Member member = { field, g_strconcat (prefix, field->name, NULL), NULL,
                        offset + field->offset };
      g_autofree char *inner = NULL;

      member.item = g_strconcat (member.path, field->lengths[0] > 0 ? "[0]" : "",
                                 field->lengths[1] > 0 ? "[0]" : "", NULL);
      inner = g_strconcat (member.item, ".", NULL);
      g_array_append_val (members, member);
      if (field->description != NULL)
        list_members (members, field->description, inner, member.offset);
    }
}

/* Takes the type out of a declaration such as "global const Node *nodes". */
static char *
find_struct_type (const ClwrapParam *param)
{
  static const char *const qualifiers[] = { "global ", "constant ", "local ", "const " };
  const char *start = param->declaration, *end = strrchr (start, ' ');
  g_autofree char *type = NULL;

  for (gsize k = 0; k < G_N_ELEMENTS (qualifiers); k++)
    start += g_str_has_prefix (start, qualifiers[k]) ? strlen (qualifiers[k]) : 0;
  if (end == NULL || end <= start)
    return NULL;
  type = g_strndup (start, (gsize) (end - start));
  if (param->kind == CLWRAP_PARAM_VALUE || end[1] == '*')
    return g_steal_pointer (&type);
  return g_strdup_printf ("__typeof__ (*(%s) 0)", type);
}

/* Sets the type of one parameter in `answers` for each of the questions, which are types. */
static gboolean
ask (const Comparison *comparison, GPtrArray *questions, ClwrapParam *answers, GError **error)
{
  g_autoptr (GArray) unresolved = clwrap_unresolved_types_new ();

  for (guint k = 0; k < questions->len; k++)
    g_array_append_vals (unresolved,
                         &(ClwrapUnresolvedType){ &answers[k], g_strdup (questions->pdata[k]),
                                                  comparison->function->signature->symbol },
                         1);
  return clwrap_program_resolve_types (comparison->function->program, unresolved, error);
}

/* Whether the struct has the first `count` members.  It is one question, since the compiler
 * answers a list in which some do not compile only in part. */
static gboolean
ask_for_members (const Comparison *comparison, guint count, gboolean *has_them, GError **error)
{
  g_autoptr (GPtrArray) questions = g_ptr_array_new_with_free_func (g_free);
  GString *question = g_string_new (NULL);
  ClwrapParam answer = { 0 };

  g_string_printf (question, "char[1 + 0 * sizeof (%s)", comparison->type);
  for (guint k = 0; k < count; k++)
    g_string_append_printf (question, " + 0 * sizeof (((%s *) 0)->%s)", comparison->type,
                            g_array_index (comparison->members, Member, k).item);
  g_ptr_array_add (questions, g_string_free (g_string_append_c (question, ']'), FALSE));
  if (!ask (comparison, questions, &answer, error))
    return FALSE;
  *has_them = answer.type != 0;
  return TRUE;
}

/* For a struct that does not compile with all the members: names the first that it lacks. */
static char *
find_missing_member (const Comparison *comparison, GError **error)
{
  guint fewest = 0, most = comparison->members->len; /* bounds on the first count that fails */

  while (fewest < most)
    {
      guint middle = (fewest + most) / 2;
      gboolean has_them;

      if (!ask_for_members (comparison, middle, &has_them, error))
        return NULL;
      if (has_them)
        fewest = middle + 1;
      else
        most = middle;
    }
  if (most == 0)
    return g_strdup ("");
  return g_strdup_printf ("%s.%s is on the host, but not in the kernel's struct",
                          comparison->description->name,
                          g_array_index (comparison->members, Member, most - 1).item);
}

/* C does not tell 3 lanes from 4, or a half from a ushort.  A kernel's bool is a struct to the
 * probe, and it may declare a complex number as one. */
static gboolean
types_agree (ClwrapType host, ClwrapType device)
{
  ClwrapType lane = clwrap_type_scalar (clwrap_type_as_opencl (host));
  ClwrapType device_lane = clwrap_type_scalar (device);

  if (CLWRAP_TYPE_SIZE (host) != CLWRAP_TYPE_SIZE (device))
    return FALSE;
  if (CLWRAP_TYPE_KIND (host) == CLWRAP_KIND_STRUCT)
    return TRUE;
  if (CLWRAP_TYPE_KIND (device) == CLWRAP_KIND_STRUCT)
    return host == CLWRAP_BOOL || CLWRAP_TYPE_KIND (host) == CLWRAP_KIND_COMPLEX;
  return lane == device_lane || clwrap_type_stands_for (clwrap_type_scalar (host), device_lane)
         || (lane == CLWRAP_USHORT && device_lane == CLWRAP_HALF)
         || (lane == CLWRAP_HALF && device_lane == CLWRAP_USHORT);
}

/* Returns what is wrong with a member, or NULL. */
static char *
compare_member (const char *name, const Member *member, const ClwrapParam answers[N_ANSWERS])
{
  const ClwrapField *field = member->field;
  gsize offset = CLWRAP_TYPE_SIZE (answers[ANSWER_OFFSET].type) - 1;
  gsize size = CLWRAP_TYPE_SIZE (answers[ANSWER_WHOLE].type);
  ClwrapType type = answers[ANSWER_ITEM].type;

  if (offset != member->offset)
    return g_strdup_printf ("%s.%s is at byte %zu on the host and %zu on the device", name,
                            member->path, member->offset, offset);
  if (field->description == NULL && !types_agree (field->type, type))
    return g_strdup_printf ("%s.%s is %s on the host and %s on the device", name, member->item,
                            clwrap_type_get_name (field->type), clwrap_type_get_name (type));
  if (size != field->size || CLWRAP_TYPE_SIZE (type) != CLWRAP_TYPE_SIZE (field->type))
    return g_strdup_printf ("%s.%s has %zu bytes on the host and %zu on the device", name,
                            size != field->size ? member->path : member->item,
                            size != field->size ? field->size : CLWRAP_TYPE_SIZE (field->type),
                            size != field->size ? size : CLWRAP_TYPE_SIZE (type));
  return NULL;
}

static char *
compare_members (const Comparison *comparison, GError **error)
{
  g_autoptr (GPtrArray) questions = g_ptr_array_new_with_free_func (g_free);
  g_autofree ClwrapParam *answers = g_new0 (ClwrapParam, comparison->members->len * N_ANSWERS);
  const Member *members = (gconstpointer) comparison->members->data;
  const char *type = comparison->type;
  char *fault = NULL;

  for (guint k = 0; k < comparison->members->len; k++)
    {
      g_ptr_array_add (questions, g_strdup_printf ("char[1 + __builtin_offsetof (%s, %s)]", type,
                                                   members[k].path));
      g_ptr_array_add (questions,
                       g_strdup_printf ("char[sizeof (((%s *) 0)->%s)]", type, members[k].path));
      g_ptr_array_add (questions,
                       g_strdup_printf ("__typeof__ (((%s *) 0)->%s)", type, members[k].item));
    }
  if (!ask (comparison, questions, answers, error))
    return NULL;
  for (guint k = 0; k < comparison->members->len && fault == NULL; k++)
    if (answers[k * N_ANSWERS + ANSWER_OFFSET].type != 0)
      fault = compare_member (comparison->description->name, &members[k], answers + k * N_ANSWERS);
  return fault != NULL ? fault : g_strdup ("");
}

/* Returns what is wrong, or "".  NULL means that the driver failed. */
static char *
compare (const ClwrapFunction *function, const ClwrapParam *param,
         const ClwrapDescription *description, GError **error)
{
  g_autofree char *type = find_struct_type (param);
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (Member));
  Comparison comparison = { function, description, type, members };
  gboolean has_all;

  if (type == NULL)
    return g_strdup ("");
  g_array_set_clear_func (members, member_clear);
  list_members (members, description, "", 0);
  if (!ask_for_members (&comparison, members->len, &has_all, error))
    return NULL;
  return has_all ? compare_members (&comparison, error) : find_missing_member (&comparison, error);
}

static gpointer
verdicts_new (G_GNUC_UNUSED gpointer program)
{
  Verdicts *verdicts = g_new0 (Verdicts, 1);

  clwrap_lock_init (&verdicts->lock, CLWRAP_LOCK_INNERMOST);
  verdicts->verdicts =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, g_free);
  return verdicts;
}

static void
verdicts_free (gpointer data)
{
  Verdicts *verdicts = data;

  g_hash_table_unref (verdicts->verdicts);
  clwrap_lock_clear (&verdicts->lock);
  g_free (verdicts);
}

/* Lends the verdict for a key.  If there is none yet, `fresh` becomes it, unless that is NULL. */
static const char *
recall (ClwrapProgram *program, GBytes *key, const char *fresh)
{
  static ClwrapAttachmentKey attachment = { verdicts_new, verdicts_free, 0 };
  Verdicts *verdicts =
      clwrap_attachments_get (clwrap_program_get_attachments (program), &attachment, program);
  CLWRAP_LOCK_SCOPE (&verdicts->lock);

  if (fresh != NULL && !g_hash_table_contains (verdicts->verdicts, key))
    g_hash_table_insert (verdicts->verdicts, g_bytes_ref (key), g_strdup (fresh));
  return g_hash_table_lookup (verdicts->verdicts, key);
}

gboolean
clwrap_struct_check (const ClwrapFunction *function, guint index,
                     const ClwrapDescription *description, GError **error)
{
  const ClwrapParam *param = &function->params[index];
  gconstpointer pair[] = { param, description };
  g_autoptr (GBytes) key = NULL;
  g_autofree char *fresh = NULL;
  const char *verdict;

  if (CLWRAP_TYPE_KIND (param->type) != CLWRAP_KIND_STRUCT
      || atomic_load_explicit (&function->last_described[index], memory_order_relaxed)
             == description)
    return TRUE;
  key = g_bytes_new (pair, sizeof pair);
  if ((verdict = recall (function->program, key, NULL)) == NULL)
    {
      if ((fresh = compare (function, param, description, error)) == NULL)
        return FALSE;
      verdict = recall (function->program, key, fresh);
    }
  if (*verdict != '\0')
    return clwrap_fail (error, CLWRAP_ERROR_ARGUMENT, "%s", verdict);
  atomic_store_explicit (&function->last_described[index], description, memory_order_relaxed);
  return TRUE;
}
