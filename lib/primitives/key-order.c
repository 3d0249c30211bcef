/* Lists the numbers of a key, and describes them to kernels/key-order.cl. */
#include "primitives/key-order.h"

static gboolean
list_numbers (ClwrapJob *job, const char *what, ClwrapKeyNumbers *numbers, ClwrapElement element,
              gsize offset, GError **error)
{
  const ClwrapDescription *description = element.description;
  ClwrapType lane = clwrap_type_lane (element.type);

  if (clwrap_type_is_struct (element.type) && description == NULL)
    return clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID,
                            "'%s' has a %s, which has no order until it is described", what,
                            clwrap_element_name (element));
  for (gsize k = 0; description != NULL && k < description->n_fields; k++)
    for (gsize j = 0; j < clwrap_field_count (&description->fields[k]); j++)
      {
        const ClwrapField *field = &description->fields[k];

        if (!list_numbers (job, what, numbers,
                           (ClwrapElement){ clwrap_number_type (field->type), field->description },
                           offset + field->offset + j * CLWRAP_TYPE_SIZE (field->type), error))
          return FALSE;
      }
  for (guint k = 0;
       description == NULL && k < CLWRAP_TYPE_LANES (clwrap_type_as_opencl (element.type)); k++)
    {
      if (numbers->count == CLWRAP_MAX_KEY_NUMBERS)
        return clwrap_job_fail (
            job, error, CLWRAP_ERROR_LIMIT,
            "a key has more than the %d numbers allowed; sort by a view of a field",
            CLWRAP_MAX_KEY_NUMBERS);
      numbers->each[numbers->count].offset = offset + k * CLWRAP_TYPE_SIZE (lane);
      numbers->each[numbers->count++].type = lane;
    }
  return TRUE;
}

gboolean
clwrap_job_list_key_numbers (ClwrapJob *job, const char *what, ClwrapArray *keys,
                             ClwrapKeyNumbers *numbers, GError **error)
{
  numbers->count = 0;
  return list_numbers (job, what, numbers, clwrap_element_of (keys), 0, error);
}

static const char *
unsigned_name (gsize size)
{
  return clwrap_type_get_name (clwrap_unsigned_type_of_size (size));
}

static const char *
bits_of_infinity (ClwrapType type)
{
  if (!clwrap_type_is_float (type))
    return "0";
  return type == CLWRAP_HALF ? "0x7c00" : type == CLWRAP_FLOAT ? "0x7f800000" : "0x7fful << 52";
}

gboolean
clwrap_job_define_keys (ClwrapJob *job, const char *what, ClwrapArray *keys, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);
  ClwrapKeyNumbers numbers;
  gsize widest = 1;

  if (!clwrap_job_list_key_numbers (job, what, keys, &numbers, error))
    return FALSE;
  for (gsize k = 0; k < numbers.count; k++)
    {
      ClwrapType type = numbers.each[k].type;

      widest = MAX (widest, CLWRAP_TYPE_SIZE (type));
      g_string_append_printf (list, " X (%zu, %s, %zu, %d, %s)", k,
                              unsigned_name (CLWRAP_TYPE_SIZE (type)), numbers.each[k].offset,
                              clwrap_type_is_signed (type), bits_of_infinity (type));
    }
  clwrap_job_define (job, "EACH_KEY_NUMBER(X)", list->str);
  clwrap_job_define (job, "RANK", unsigned_name (widest));
  clwrap_job_define_number (job, "KEY_LENGTH", numbers.count);
  clwrap_job_define_number (job, "KEY_SIZE", CLWRAP_TYPE_SIZE (keys->type));
  return TRUE;
}

void
clwrap_job_add_sequence (ClwrapJob *job, const char *what, ClwrapArray *array,
                         ClwrapElement element, const char *macro)
{
  guint k = job->spec.n_operands++;
  char access[24];

  job->spec.operands[k] = (ClwrapBinding){
    .name = what, .element = element, .passing = CLWRAP_PASS_PACKED, .walk = CLWRAP_WALK_SEQUENCE
  };
  job->operands[k] = (ClwrapOperand){
    .label = what, .arg = clwrap_arg_array (array), .shape = array->shape, .has_elements = TRUE
  };
  g_snprintf (access, sizeof access, "OPERAND_%u", k);
  clwrap_job_define (job, macro, access);
}

gboolean
clwrap_job_add_keys (ClwrapJob *job, const char *what, ClwrapArray *keys, GError **error)
{
  ClwrapElement bytes = { CLWRAP_TYPE (CLWRAP_KIND_STRUCT, 1, CLWRAP_TYPE_SIZE (keys->type)),
                          NULL };

  clwrap_job_add_sequence (job, what, keys, bytes, "KEY_OPERAND");
  clwrap_job_define (job, "KEY_STORED", clwrap_element_stored_name (bytes));
  return clwrap_job_define_keys (job, what, keys, error);
}

gboolean
clwrap_job_check_same_keys (ClwrapJob *job, const char *what, ClwrapArray *keys,
                            const char *other_what, ClwrapArray *other, GError **error)
{
  return clwrap_job_check_same_type (job, keys, other, NULL)
         || clwrap_job_fail (job, error, CLWRAP_ERROR_INVALID, "'%s' is of %s, but '%s' is of %s",
                             what, clwrap_element_name (clwrap_element_of (keys)), other_what,
                             clwrap_element_name (clwrap_element_of (other)));
}
