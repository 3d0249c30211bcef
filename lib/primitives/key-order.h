/* The order of keys: by their first number, then by the next. */
#pragma once

#include "primitives/job.h"

#define CLWRAP_MAX_KEY_NUMBERS 64

/* The real numbers within a key, the most significant first. */
typedef struct
{
  struct
  {
    gsize offset;
    ClwrapType type;
  } each[CLWRAP_MAX_KEY_NUMBERS];
  gsize count;
} ClwrapKeyNumbers;

/* Fails for elements that have no order.  `what` is the parameter's name in the public header. */
gboolean clwrap_job_list_key_numbers (ClwrapJob *job, const char *what, ClwrapArray *keys,
                                      ClwrapKeyNumbers *numbers, GError **error);

/* Likewise, and defines what kernels/key-order.cl needs. */
gboolean clwrap_job_define_keys (ClwrapJob *job, const char *what, ClwrapArray *keys,
                                 GError **error);

/* Likewise, and makes the keys an operand, with an element for each place.  Call it between
 * clwrap_job_set_expressions() and clwrap_job_place().  To the kernels they are so many bytes, of
 * the type KEY_STORED, at KEY_OPERAND (place). */
gboolean clwrap_job_add_keys (ClwrapJob *job, const char *what, ClwrapArray *keys, GError **error);

/* Adds such an operand of any element, which no expression sees, and defines `macro` for it. */
void clwrap_job_add_sequence (ClwrapJob *job, const char *what, ClwrapArray *array,
                              ClwrapElement element, const char *macro);

/* As clwrap_job_check_same_type(), for arrays with other names. */
gboolean clwrap_job_check_same_keys (ClwrapJob *job, const char *what, ClwrapArray *keys,
                                     const char *other_what, ClwrapArray *other, GError **error);
