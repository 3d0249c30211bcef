/* The signatures of a whole program: an array of ClwrapSignature, sorted by name. */
#pragma once

#include "source/signature.h"
#include "platform/context.h"

#define CLWRAP_SIGNATURES_FORMAT "a(sya(uubbbss))"

/* A parameter whose type only the compiler knows. */
typedef struct
{
  ClwrapParam *param;
  char *type; /* as OpenCL C */
} ClwrapUnresolvedType;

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

/* Returns a floating value of CLWRAP_SIGNATURES_FORMAT. */
GVariant *clwrap_signatures_pack (GPtrArray *signatures);

/* Any value of CLWRAP_SIGNATURES_FORMAT gives signatures that are safe to use. */
GPtrArray *clwrap_signatures_unpack (GVariant *packed, const char *file);
