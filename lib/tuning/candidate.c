/* A candidate's values, and what follows from them for a build and a range.  It needs no device. */
#include "tuning/candidate.h"

ClwrapCandidate *
clwrap_candidate_new (ClwrapSpace *space, guint32 point)
{
  ClwrapCandidate *candidate = g_atomic_rc_box_new0 (ClwrapCandidate);

  candidate->space = g_atomic_rc_box_acquire (space);
  candidate->point = point;
  return candidate;
}

ClwrapCandidate *
clwrap_candidate_copy_outcome (const ClwrapCandidate *candidate)
{
  ClwrapCandidate *copy = clwrap_candidate_new (candidate->space, candidate->point);

  copy->seconds = candidate->seconds;
  copy->default_seconds = candidate->default_seconds;
  copy->from_file = candidate->from_file;
  copy->error = candidate->error != NULL ? g_error_copy (candidate->error) : NULL;
  return copy;
}

ClwrapCandidate *
clwrap_candidate_ref (ClwrapCandidate *candidate)
{
  g_return_val_if_fail (candidate != NULL, NULL);

  return g_atomic_rc_box_acquire (candidate);
}

static void
candidate_clear (gpointer data)
{
  ClwrapCandidate *candidate = data;

  g_clear_pointer (&candidate->program, clwrap_program_unref);
  g_clear_pointer (&candidate->tried, g_ptr_array_unref);
  g_clear_error (&candidate->error);
  clwrap_space_unref (candidate->space);
}

void
clwrap_candidate_unref (ClwrapCandidate *candidate)
{
  g_return_if_fail (candidate != NULL);

  g_atomic_rc_box_release_full (candidate, candidate_clear);
}

gint64
clwrap_candidate_get (ClwrapCandidate *candidate, const char *name)
{
  const ClwrapParameter *parameter;

  g_return_val_if_fail (candidate != NULL && name != NULL, 0);

  if ((parameter = clwrap_space_find (candidate->space, name)) != NULL)
    return clwrap_parameter_value (parameter, candidate->point);
  g_critical ("%s: the tuner has no parameter '%s'", G_STRFUNC, name);
  return 0;
}

char *
clwrap_candidate_format (ClwrapCandidate *candidate)
{
  g_return_val_if_fail (candidate != NULL, NULL);

  return clwrap_space_format_point (candidate->space, candidate->point);
}

ClwrapBuildOptions *
clwrap_candidate_make_options (const ClwrapCandidate *candidate, ClwrapBuildOptions *options)
{
  ClwrapBuildOptions *copy = clwrap_build_options_copy (options);

  for (guint i = 0; i < candidate->space->n_parameters; i++)
    {
      const ClwrapParameter *parameter = &candidate->space->parameters[i];

      if (parameter->roles & CLWRAP_ROLE_DEFINE)
        clwrap_build_options_define_int (copy, parameter->name,
                                         clwrap_parameter_value (parameter, candidate->point));
    }
  return copy;
}

guint64
clwrap_candidate_size_for (const ClwrapCandidate *candidate, ClwrapRoleFlags role)
{
  guint64 size = 0;

  for (guint i = 0; i < candidate->space->n_parameters; i++)
    {
      const ClwrapParameter *parameter = &candidate->space->parameters[i];

      if ((parameter->roles & role)
          && !g_uint64_checked_mul (&size, MAX (size, 1),
                                    (guint64) clwrap_parameter_value (parameter, candidate->point)))
        return G_MAXUINT64;
    }
  return size;
}

ClwrapRange
clwrap_candidate_apply (ClwrapCandidate *candidate, ClwrapRange range)
{
  gboolean has_local;

  g_return_val_if_fail (candidate != NULL, range);

  has_local = clwrap_candidate_size_for (candidate, CLWRAP_ROLE_LOCAL_X | CLWRAP_ROLE_LOCAL_Y
                                                        | CLWRAP_ROLE_LOCAL_Z)
              != 0;
  for (guint axis = 0; axis < 3; axis++)
    {
      guint64 local = clwrap_candidate_size_for (candidate, (guint) CLWRAP_ROLE_LOCAL_X << axis);
      guint64 work = clwrap_candidate_size_for (candidate, (guint) CLWRAP_ROLE_PER_ITEM_X << axis);

      if (has_local)
        range.local[axis] = local != 0 ? local : MAX (range.local[axis], 1);
      if (work != 0)
        range.size[axis] = range.size[axis] / work + (range.size[axis] % work != 0);
    }
  return range;
}

ClwrapProgram *
clwrap_candidate_get_program (ClwrapCandidate *candidate)
{
  g_return_val_if_fail (candidate != NULL, NULL);

  return candidate->program;
}

double
clwrap_candidate_get_seconds (ClwrapCandidate *candidate)
{
  g_return_val_if_fail (candidate != NULL, 0);

  return candidate->seconds;
}

double
clwrap_candidate_get_gain (ClwrapCandidate *candidate)
{
  g_return_val_if_fail (candidate != NULL, 0);

  return candidate->seconds > 0 ? candidate->default_seconds / candidate->seconds : 0;
}

const GError *
clwrap_candidate_get_error (ClwrapCandidate *candidate)
{
  g_return_val_if_fail (candidate != NULL, NULL);

  return candidate->error;
}

gboolean
clwrap_candidate_is_from_file (ClwrapCandidate *candidate)
{
  g_return_val_if_fail (candidate != NULL, FALSE);

  return candidate->from_file;
}

GPtrArray *
clwrap_candidate_list_tried (ClwrapCandidate *candidate)
{
  GPtrArray *list;

  g_return_val_if_fail (candidate != NULL, NULL);

  list = g_ptr_array_new_with_free_func ((GDestroyNotify) clwrap_candidate_unref);
  for (guint i = 0; candidate->tried != NULL && i < candidate->tried->len; i++)
    g_ptr_array_add (list, clwrap_candidate_ref (candidate->tried->pdata[i]));
  return list;
}
