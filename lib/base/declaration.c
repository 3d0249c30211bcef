/* Writes the OpenCL C for a described struct, with the padding and attributes that give it the
 * host's layout on any device. */
#include "base/declaration.h"

#include "base/type.h"

ClwrapType
clwrap_type_as_stored (ClwrapType type)
{
  type = clwrap_type_as_opencl (type);
  if (clwrap_type_scalar (type) == CLWRAP_HALF)
    return clwrap_type_with_kind (type, CLWRAP_KIND_UNSIGNED);
  return clwrap_number_type (type);
}

gsize
clwrap_element_get_alignment (ClwrapType type, const ClwrapDescription *description)
{
  if (description != NULL)
    return description->alignment;
  return CLWRAP_TYPE_KIND (type) == CLWRAP_KIND_STRUCT ? 1 : CLWRAP_TYPE_SIZE (type);
}

static gsize
alignment_of (const ClwrapField *field)
{
  return clwrap_element_get_alignment (field->type, field->description);
}

/* Pads from byte `end` to byte `offset`, unless the compiler will, for this alignment. */
static void
write_padding (GString *text, gsize end, gsize offset, gsize alignment)
{
  if (offset - end >= alignment)
    g_string_append_printf (text, "  uchar clwrap_padding_%zu[%zu];\n", end, offset - end);
}

static void
write_field (GString *text, const ClwrapField *field, const char *prefix)
{
  gboolean is_bytes =
      CLWRAP_TYPE_KIND (field->type) == CLWRAP_KIND_STRUCT && field->description == NULL;
  ClwrapType stored = is_bytes ? CLWRAP_UCHAR : clwrap_type_as_stored (field->type);

  g_string_append_printf (text, "  %s%s %s", field->description != NULL ? prefix : "",
                          clwrap_element_get_name (stored, field->description), field->name);
  for (gsize k = 0; k < G_N_ELEMENTS (field->lengths) && field->lengths[k] > 0; k++)
    g_string_append_printf (text, "[%zu]", field->lengths[k]);
  if (is_bytes)
    g_string_append_printf (text, "[%zu]", CLWRAP_TYPE_SIZE (field->type));
  if (is_bytes || stored == clwrap_number_type (field->type))
    g_string_append (text, ";\n");
  else
    g_string_append_printf (text, "; /* %s */\n", clwrap_type_get_name (field->type));
}

void
clwrap_declaration_write (GString *text, const ClwrapDescription *description, const char *prefix,
                          gboolean all_padding)
{
  gsize end = 0, size = CLWRAP_TYPE_SIZE (description->type);

  if (clwrap_description_has (description, clwrap_type_needs_fp64))
    g_string_append (text, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
  g_string_append_printf (text, "typedef struct %s%s\n{\n", prefix, description->name);
  for (gsize k = 0; k < description->n_fields; k++)
    {
      const ClwrapField *field = &description->fields[k];

      write_padding (text, end, field->offset,
                     description->is_packed || all_padding ? 1 : alignment_of (field));
      write_field (text, field, prefix);
      end = field->offset + field->size;
    }

  /* Always written out, since Rusticl leaves the compiler's own padding out of a struct's size. */
  write_padding (text, end, size, 1);
  g_string_append_c (text, '}');
  if (description->is_packed)
    g_string_append_printf (text, " __attribute__ ((packed, aligned (%zu)))",
                            description->alignment);
  g_string_append_printf (text, " %s%s;\n", prefix, description->name);
}

void
clwrap_declaration_collect (GPtrArray *descriptions, const ClwrapDescription *description)
{
  if (description == NULL || g_ptr_array_find (descriptions, description, NULL))
    return;
  for (gsize k = 0; k < description->n_fields; k++)
    clwrap_declaration_collect (descriptions, description->fields[k].description);
  g_ptr_array_add (descriptions, (gpointer) description);
}

/* The guard comes from the text, so two structs of one name do not pass for each other. */
static void
write_guarded (GString *text, const ClwrapDescription *description)
{
  g_autoptr (GString) own = g_string_new (NULL);
  g_autofree char *digest = NULL;

  clwrap_declaration_write (own, description, "", FALSE);
  digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, own->str, -1);
  g_string_append_printf (text, "#ifndef CLWRAP_%s_%.16s\n#define CLWRAP_%s_%.16s\n%s#endif\n",
                          description->name, digest, description->name, digest, own->str);
}

void
clwrap_declaration_prepare (ClwrapDescription *description)
{
  g_autoptr (GPtrArray) needed = g_ptr_array_new ();
  GString *text = g_string_new (NULL);

  description->alignment = 1;
  for (gsize k = 0; k < description->n_fields; k++)
    {
      gsize alignment = alignment_of (&description->fields[k]);

      for (;
           (description->fields[k].offset | CLWRAP_TYPE_SIZE (description->type)) % alignment != 0;
           alignment /= 2)
        description->is_packed = TRUE;
      description->alignment = MAX (description->alignment, alignment);
    }
  clwrap_declaration_collect (needed, description);
  for (guint k = 0; k < needed->len; k++)
    write_guarded (text, needed->pdata[k]);
  description->declaration = g_string_free (text, FALSE);
}
