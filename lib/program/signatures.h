/* The signatures of a whole program: an array of ClwrapSignature, sorted by name. */
#pragma once

#include "source/signature.h"
#include "platform/context.h"

#define CLWRAP_SIGNATURES_FORMAT "a(sya(uubbbss))"

/* A parameter whose type only the compiler knows. */
typedef struct
{
  ClwrapParam *param;
  char *type;         /* as OpenCL C */
  const char *kernel; /* the name in the parameter's signature */
} ClwrapUnresolvedType;

/* Lends the name that the source has for what the driver calls symbol. */
const char *clwrap_name_as_written (const char *symbol);

GPtrArray *clwrap_signatures_new (void);

/* Appends one whose parameters are blank. */
ClwrapSignature *clwrap_signatures_add (GPtrArray *signatures, const char *name, guint n_params);

void clwrap_signatures_sort (GPtrArray *signatures);

/* Sets the declaration, and whether it is written, from the kind and the name. */
void clwrap_param_declare_data (ClwrapParam *param, const char *type, gboolean starred,
                                gboolean constant);

/* Sets the declaration from the direction and the name. */
void clwrap_param_declare_image (ClwrapParam *param, const char *type);

/* An empty array of ClwrapUnresolvedType. */
GArray *clwrap_unresolved_types_new (void);

/* Asks the driver, and leaves file and text unset.  Adds to unresolved what has to be probed. */
GPtrArray *clwrap_signatures_read (cl_program program, GArray *unresolved, GError **error);

/* Whether the driver has told nothing of some kernel's parameters. */
gboolean clwrap_signatures_lack_arg_info (GPtrArray *signatures);

/* Returns a floating value of CLWRAP_SIGNATURES_FORMAT. */
GVariant *clwrap_signatures_pack (GPtrArray *signatures);

/* Any value of CLWRAP_SIGNATURES_FORMAT gives signatures that are safe to use.  Conclusions about
 * the source are dropped unless they have CLWRAP_CALL_GRAPH_VERSION. */
GPtrArray *clwrap_signatures_unpack (GVariant *packed, const char *file);

/* These read the conclusions without unpacking the rest. */
guint clwrap_signatures_get_version (GVariant *packed);
gboolean clwrap_signatures_have_variables (GVariant *packed);
