/* Parses a SPIR-V module's types and entry points into signatures.  It calls no driver. */
#include "program/spirv.h"

#include "base/error.h"
#include "base/type.h"

#define MAGIC 0x07230203u
#define HEADER_WORDS 5
#define MAX_NAME 1024

/* The numbers are those of the SPIR-V specification. */
enum
{
  OP_NAME = 5,
  OP_MEMORY_MODEL = 14,
  OP_ENTRY_POINT = 15,
  OP_TYPE_INT = 21,
  OP_TYPE_FLOAT = 22,
  OP_TYPE_VECTOR = 23,
  OP_TYPE_IMAGE = 25,
  OP_TYPE_SAMPLER = 26,
  OP_TYPE_ARRAY = 28,
  OP_TYPE_STRUCT = 30,
  OP_TYPE_POINTER = 32,
  OP_TYPE_FORWARD_POINTER = 39,
  OP_CONSTANT = 43,
  OP_FUNCTION = 54,
  OP_FUNCTION_PARAMETER = 55,
  OP_FUNCTION_END = 56,
  OP_FUNCTION_CALL = 57,
  OP_DECORATE = 71,
  OP_GROUP_DECORATE = 74,

  ADDRESSES_32 = 1,
  ADDRESSES_64 = 2,
  MEMORY_MODEL_OPENCL = 2,

  DECORATION_PACKED = 10,
  DECORATION_PARAMETER = 38,

  STORAGE_CONSTANT = 0,
  STORAGE_LOCAL = 4,
  STORAGE_GLOBAL = 5,
  STORAGE_FUNCTION = 7,

  DIMENSIONS_2 = 1,
  DIMENSIONS_3 = 2,
  ACCESS_READ_ONLY = 0,
  ACCESS_WRITE_ONLY = 1,
};

/* A parameter's attribute N is bit N. */
enum
{
  ZERO_EXTENDED = 1 << 0,
  SIGN_EXTENDED = 1 << 1,
  BY_VALUE = 1 << 2,
  NEVER_WRITTEN = 1 << 6 | 1 << 7,
  PACKED = 1 << 8,
};

typedef struct
{
  const guint32 *words;
  guint length;
} Instruction;

/* What is known of one id. */
typedef struct
{
  Instruction definition;
  Instruction naming;
  guint flags;
  guint64 size; /* of a type; 0 if unknown */
  guint64 alignment;
  ClwrapType type;
  GArray *params; /* of a function: Instruction */
} Item;

typedef struct
{
  GHashTable *items;
  GArray *entry_points; /* Instruction */
  GArray *calls;        /* Instruction */
  Item *function;       /* the one that is open */
  guint address_bits;
} Reader;

/* Word 0 is the opcode and the length.  Words past the end read as zero. */
static guint32
word (Instruction instruction, guint index)
{
  return index < instruction.length ? instruction.words[index] : 0;
}

static guint
opcode (Instruction instruction)
{
  return word (instruction, 0) & 0xffff;
}

static char *
dup_string (Instruction instruction, guint index)
{
  g_autofree char *text = NULL;

  if (word (instruction, index) == 0)
    return NULL;
  text = g_strndup ((const char *) (instruction.words + index),
                    MIN ((instruction.length - index) * sizeof (guint32), MAX_NAME));
  return g_utf8_make_valid (text, -1);
}

static void
item_free (gpointer data)
{
  g_clear_pointer (&((Item *) data)->params, g_array_unref);
  g_free (data);
}

static void
reader_clear (Reader *reader)
{
  g_hash_table_unref (reader->items);
  g_array_unref (reader->entry_points);
  g_array_unref (reader->calls);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

static GArray *
instructions_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (Instruction));
}

/* The item whose id is this word of the instruction. */
static Item *
item_at (Reader *reader, Instruction instruction, guint index)
{
  gpointer id = GUINT_TO_POINTER (word (instruction, index));
  Item *item = g_hash_table_lookup (reader->items, id);

  if (item == NULL)
    g_hash_table_insert (reader->items, id, item = g_new0 (Item, 1));
  return item;
}

static guint64
round_up (guint64 size, guint64 alignment)
{
  return alignment > 1 ? (size + alignment - 1) / alignment * alignment : size;
}

/* Compilers write any padding beyond the natural one as members. */
static void
lay_out_struct (Reader *reader, Item *item)
{
  guint64 size = 0;

  item->alignment = 1;
  for (guint i = 2; i < item->definition.length; i++)
    {
      const Item *member = item_at (reader, item->definition, i);
      guint64 alignment = item->flags & PACKED ? 1 : member->alignment;

      if (member->size == 0)
        return;
      size = round_up (size, alignment) + member->size;
      item->alignment = MAX (item->alignment, alignment);
    }
  item->size = round_up (size, item->alignment);
}

/* A type is defined before those that are made from it. */
static void
define_type (Reader *reader, Instruction instruction)
{
  Item *item = item_at (reader, instruction, 1);
  guint kind = opcode (instruction);
  ClwrapType type = 0;

  item->definition = instruction;
  item->size = 0;
  if (kind == OP_TYPE_INT || kind == OP_TYPE_FLOAT)
    type = CLWRAP_TYPE (kind == OP_TYPE_INT ? CLWRAP_KIND_SIGNED : CLWRAP_KIND_FLOAT, 1,
                        word (instruction, 2) / 8);
  else if (kind == OP_TYPE_VECTOR && word (instruction, 3) <= 16)
    type = CLWRAP_VECTOR (item_at (reader, instruction, 2)->type, word (instruction, 3));
  else if (kind == OP_TYPE_POINTER || kind == OP_TYPE_FORWARD_POINTER)
    item->size = item->alignment = reader->address_bits / 8;
  else if (kind == OP_TYPE_STRUCT)
    lay_out_struct (reader, item);
  else if (kind == OP_TYPE_ARRAY)
    {
      const Item *element = item_at (reader, instruction, 2);
      Instruction length = item_at (reader, instruction, 3)->definition;

      if (opcode (length) == OP_CONSTANT && word (length, 4) == 0)
        item->size = element->size * word (length, 3);
      item->alignment = element->alignment;
    }
  if (clwrap_type_is_valid (type))
    item->size = item->alignment = CLWRAP_TYPE_SIZE (type);
  if (item->size > CLWRAP_TYPE_MAX_SIZE)
    item->size = 0;
  if (kind == OP_TYPE_STRUCT)
    type = clwrap_type_struct ((gsize) item->size);
  item->type = clwrap_type_is_valid (type) ? type : 0;
}

static void
follow (Reader *reader, Instruction instruction)
{
  switch (opcode (instruction))
    {
    case OP_MEMORY_MODEL:
      if (word (instruction, 2) == MEMORY_MODEL_OPENCL)
        reader->address_bits = word (instruction, 1) == ADDRESSES_32   ? 32
                               : word (instruction, 1) == ADDRESSES_64 ? 64
                                                                       : 0;
      break;
    case OP_ENTRY_POINT:
      g_array_append_val (reader->entry_points, instruction);
      break;
    case OP_NAME:
      item_at (reader, instruction, 1)->naming = instruction;
      break;
    case OP_DECORATE:
      if (word (instruction, 2) == DECORATION_PACKED)
        item_at (reader, instruction, 1)->flags |= PACKED;
      else if (word (instruction, 2) == DECORATION_PARAMETER && word (instruction, 3) < 8)
        item_at (reader, instruction, 1)->flags |= 1U << word (instruction, 3);
      break;
    case OP_GROUP_DECORATE:
      for (guint i = 2; i < instruction.length; i++)
        item_at (reader, instruction, i)->flags |= item_at (reader, instruction, 1)->flags;
      break;
    case OP_CONSTANT:
      item_at (reader, instruction, 2)->definition = instruction;
      break;
    case OP_FUNCTION:
      reader->function = item_at (reader, instruction, 2);
      if (reader->function->params == NULL)
        reader->function->params = instructions_new ();
      break;
    case OP_FUNCTION_PARAMETER:
      if (reader->function != NULL)
        g_array_append_val (reader->function->params, instruction);
      break;
    case OP_FUNCTION_END:
      reader->function = NULL;
      break;
    case OP_FUNCTION_CALL:
      g_array_append_val (reader->calls, instruction);
      break;
    default:
      if (opcode (instruction) >= OP_TYPE_INT && opcode (instruction) <= OP_TYPE_FORWARD_POINTER)
        define_type (reader, instruction);
    }
}

static void
describe_image (ClwrapParam *param, Instruction image)
{
  /* Neither a depth image, nor an array, nor multisampled. */
  gboolean plain = word (image, 4) != 1 && word (image, 5) == 0 && word (image, 6) == 0;

  param->kind = plain && word (image, 3) == DIMENSIONS_2   ? CLWRAP_PARAM_IMAGE_2D
                : plain && word (image, 3) == DIMENSIONS_3 ? CLWRAP_PARAM_IMAGE_3D
                                                           : CLWRAP_PARAM_OTHER;
  param->reads = word (image, 9) != ACCESS_WRITE_ONLY;
  param->writes = word (image, 9) != ACCESS_READ_ONLY;
  clwrap_param_declare_image (param, param->kind == CLWRAP_PARAM_IMAGE_2D   ? "image2d_t"
                                     : param->kind == CLWRAP_PARAM_IMAGE_3D ? "image3d_t"
                                                                            : "image");
}

static void
describe_data (ClwrapParam *param, ClwrapParamKind kind, const Item *data, guint flags)
{
  g_autofree char *tag = dup_string (data->naming, 2);
  gboolean pointer = kind != CLWRAP_PARAM_VALUE;

  param->kind = kind;
  /* Compilers write void as a byte, and so any type that they have lost track of. */
  param->type = pointer && data->type == CLWRAP_CHAR ? 0 : data->type;
  if (param->type != 0 && CLWRAP_TYPE_KIND (param->type) == CLWRAP_KIND_SIGNED)
    {
      if (flags & ZERO_EXTENDED)
        param->type = CLWRAP_TYPE (CLWRAP_KIND_UNSIGNED, CLWRAP_TYPE_LANES (param->type),
                                   CLWRAP_TYPE_SIZE (param->type));
      param->either_sign = !(flags & (ZERO_EXTENDED | SIGN_EXTENDED));
    }
  clwrap_param_declare_data (param,
                             opcode (data->definition) == OP_TYPE_STRUCT
                                 ? (tag != NULL ? g_strdelimit (tag, ".", ' ') : "struct")
                             : param->type != 0 ? clwrap_type_get_name (param->type)
                                                : "void",
                             pointer, (flags & NEVER_WRITTEN) != 0);
}

static void
describe (Reader *reader, Instruction instruction, guint index, ClwrapParam *param)
{
  const Item *item = item_at (reader, instruction, 2), *type = item_at (reader, instruction, 1);
  gboolean pointer = opcode (type->definition) == OP_TYPE_POINTER;
  guint32 storage = word (type->definition, 2);

  if ((param->name = dup_string (item->naming, 2)) == NULL)
    param->name = g_strdup_printf ("arg%u", index);
  param->reads = TRUE;
  if (opcode (type->definition) == OP_TYPE_IMAGE)
    describe_image (param, type->definition);
  else if (type->type != 0)
    describe_data (param, CLWRAP_PARAM_VALUE, type, item->flags);
  else if (pointer && storage == STORAGE_FUNCTION && (item->flags & BY_VALUE))
    describe_data (param, CLWRAP_PARAM_VALUE, item_at (reader, type->definition, 3), 0);
  else if (pointer
           && (storage == STORAGE_GLOBAL || storage == STORAGE_CONSTANT
               || storage == STORAGE_LOCAL))
    describe_data (param,
                   storage == STORAGE_GLOBAL     ? CLWRAP_PARAM_GLOBAL
                   : storage == STORAGE_CONSTANT ? CLWRAP_PARAM_CONSTANT
                                                 : CLWRAP_PARAM_LOCAL,
                   item_at (reader, type->definition, 3), item->flags);
  else
    {
      gboolean sampler = opcode (type->definition) == OP_TYPE_SAMPLER;

      param->kind = sampler ? CLWRAP_PARAM_SAMPLER : CLWRAP_PARAM_OTHER;
      param->declaration = g_strconcat (sampler ? "sampler_t " : "", param->name, NULL);
    }
}

/* Returns what is wrong, or NULL. */
static const char *
read_module (Reader *reader, const guint32 *words, gsize size, GPtrArray *signatures)
{
  static const char cut_short[] = "the SPIR-V module is cut short or damaged";
  gsize n_words = size / sizeof *words, next = HEADER_WORDS;

  while (next < n_words)
    {
      Instruction instruction = { words + next, words[next] >> 16 };

      if (instruction.length == 0 || instruction.length > n_words - next)
        return cut_short;
      follow (reader, instruction);
      next += instruction.length;
    }
  if (next * sizeof *words != size || reader->function != NULL)
    return cut_short;
  if (reader->entry_points->len == 0)
    return "the SPIR-V module has no kernels";
  if (reader->address_bits == 0)
    return "the SPIR-V module is not for OpenCL; is it a shader?";
  for (guint i = 0; i < reader->calls->len; i++)
    if (item_at (reader, g_array_index (reader->calls, Instruction, i), 3)->params == NULL)
      return cut_short;

  for (guint i = 0; i < reader->entry_points->len; i++)
    {
      Instruction entry_point = g_array_index (reader->entry_points, Instruction, i);
      /* Taking them bounds the work, even if every entry point names one function. */
      g_autoptr (GArray) params = g_steal_pointer (&item_at (reader, entry_point, 2)->params);
      g_autofree char *name = dup_string (entry_point, 3);
      ClwrapSignature *signature;

      if (params == NULL || name == NULL)
        return cut_short;
      signature = clwrap_signatures_add (signatures, name, params->len);
      for (guint j = 0; j < params->len; j++)
        describe (reader, g_array_index (params, Instruction, j), j, &signature->params[j]);
    }
  return NULL;
}

gboolean
clwrap_spirv_detect (GBytes *module)
{
  return g_bytes_get_size (module) >= sizeof (guint32)
         && memcmp (g_bytes_get_data (module, NULL), &(guint32){ MAGIC }, sizeof (guint32)) == 0;
}

GPtrArray *
clwrap_spirv_read (GBytes *module, ClwrapSpirvTarget *target, GError **error)
{
  g_auto (Reader) reader = { .items = g_hash_table_new_full (NULL, NULL, NULL, item_free),
                             .entry_points = instructions_new (),
                             .calls = instructions_new () };
  g_autoptr (GPtrArray) signatures = clwrap_signatures_new ();
  gsize size;
  const guint32 *words = g_bytes_get_data (module, &size);
  const char *fault = clwrap_spirv_detect (module) ? read_module (&reader, words, size, signatures)
                                                   : "it is not a binary SPIR-V module";

  if (fault != NULL)
    {
      clwrap_set_error (error, CLWRAP_ERROR_INVALID, "%s", fault);
      return NULL;
    }
  *target = (ClwrapSpirvTarget){ words[1] >> 16 & 0xff, words[1] >> 8 & 0xff, reader.address_bits };
  clwrap_signatures_sort (signatures);
  return g_steal_pointer (&signatures);
}
