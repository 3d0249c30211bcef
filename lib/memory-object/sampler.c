/* Samplers, and the handle that each family keeps for each of their settings. */
#include "memory-object/sampler.h"

#include "base/error.h"

#define N_MODES (CLWRAP_ADDRESS_NONE + 1)
#define ALL_FLAGS (CLWRAP_SAMPLER_LINEAR | CLWRAP_SAMPLER_NORMALIZED)

struct _ClwrapSampler
{
  gatomicrefcount refs;
  ClwrapAddressMode mode;
  ClwrapSamplerFlags flags;
};

/* There are so few kinds that a family keeps each one that it has used. */
typedef struct
{
  _Atomic cl_sampler handles[N_MODES][ALL_FLAGS + 1];
} Samplers;

static gpointer
samplers_new (G_GNUC_UNUSED gpointer family)
{
  return g_new0 (Samplers, 1);
}

static void
samplers_destroy (gpointer data)
{
  Samplers *samplers = data;

  for (int mode = 0; mode < N_MODES; mode++)
    for (int flags = 0; flags <= ALL_FLAGS; flags++)
      if (samplers->handles[mode][flags] != NULL)
        clReleaseSampler (samplers->handles[mode][flags]);
  g_free (samplers);
}

cl_sampler
clwrap_sampler_get_handle (const ClwrapSampler *sampler, ClwrapContext *context, GError **error)
{
  static const cl_addressing_mode modes[N_MODES] = { CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                                     CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT,
                                                     CL_ADDRESS_NONE };
  static ClwrapAttachmentKey key = { samplers_new, samplers_destroy, 0 };
  Samplers *samplers = clwrap_family_attached (context->family, &key);
  _Atomic cl_sampler *place = &samplers->handles[sampler->mode][sampler->flags];
  cl_sampler kept = *place, made;
  cl_int status;

  if (kept != NULL)
    return kept;
  made = clCreateSampler (
      context->family->handle, (sampler->flags & CLWRAP_SAMPLER_NORMALIZED) != 0,
      modes[sampler->mode],
      sampler->flags & CLWRAP_SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status);
  if (status != CL_SUCCESS)
    {
      clwrap_set_cl_error (error, status, "cannot make a sampler");
      return NULL;
    }
  if (!atomic_compare_exchange_strong (place, &kept, made))
    clReleaseSampler (made);
  return *place;
}

ClwrapSampler *
clwrap_sampler_new (ClwrapAddressMode mode, ClwrapSamplerFlags flags, GError **error)
{
  ClwrapSampler *sampler = NULL;

  if ((guint) mode >= N_MODES || (guint) flags > ALL_FLAGS)
    clwrap_set_error (error, CLWRAP_ERROR_INVALID,
                      "address mode %d with flags 0x%x makes no sampler", mode, flags);
  else if ((mode == CLWRAP_ADDRESS_REPEAT || mode == CLWRAP_ADDRESS_MIRROR)
           && !(flags & CLWRAP_SAMPLER_NORMALIZED))
    clwrap_set_error (error, CLWRAP_ERROR_INVALID,
                      "a sampler that repeats or mirrors needs CLWRAP_SAMPLER_NORMALIZED");
  else
    {
      sampler = g_new (ClwrapSampler, 1);
      g_atomic_ref_count_init (&sampler->refs);
      sampler->mode = mode;
      sampler->flags = flags;
    }
  return sampler;
}

ClwrapSampler *
clwrap_sampler_ref (ClwrapSampler *sampler)
{
  g_return_val_if_fail (sampler != NULL, NULL);

  g_atomic_ref_count_inc (&sampler->refs);
  return sampler;
}

void
clwrap_sampler_unref (ClwrapSampler *sampler)
{
  g_return_if_fail (sampler != NULL);

  if (g_atomic_ref_count_dec (&sampler->refs))
    g_free (sampler);
}
