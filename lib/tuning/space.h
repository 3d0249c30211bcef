/* Named parameters.  A "point" numbers one combination of their values, the last parameter fastest.
 */
#pragma once

#include <clwrap/tuner.h>

#define CLWRAP_MAX_PARAMETERS 64
#define CLWRAP_MAX_VALUES 4096
#define CLWRAP_MAX_POINTS (1u << 24)

typedef struct
{
  char *name;
  ClwrapRoleFlags roles;
  gint64 *values; /* ascending */
  guint n_values;
  guint32 stride;
} ClwrapParameter;

/* A g_atomic_rc_box that never changes. */
typedef struct
{
  guint32 n_points;
  guint32 default_point;
  guint n_parameters;
  ClwrapParameter parameters[];
} ClwrapSpace;

/* No parameters, and so one point. */
ClwrapSpace *clwrap_space_new (void);

/* A space with one more parameter. */
ClwrapSpace *clwrap_space_extend (const ClwrapSpace *space, const char *name, ClwrapRoleFlags roles,
                                  const gint64 *values, gsize n_values, gint64 default_value,
                                  GError **error);
void clwrap_space_unref (ClwrapSpace *space);

/* The parameter of this name, or NULL. */
const ClwrapParameter *clwrap_space_find (const ClwrapSpace *space, const char *name);

/* Which of the parameter's values the point has. */
static inline guint
clwrap_parameter_index (const ClwrapParameter *parameter, guint32 point)
{
  return point / parameter->stride % parameter->n_values;
}

static inline gint64
clwrap_parameter_value (const ClwrapParameter *parameter, guint32 point)
{
  return parameter->values[clwrap_parameter_index (parameter, point)];
}

/* "TILE=8,16 UNROLL=0,1", with roles other than a define after the name.  Tuning files hold it. */
char *clwrap_space_format (const ClwrapSpace *space);

/* "TILE=16 UNROLL=1". */
char *clwrap_space_format_point (const ClwrapSpace *space, guint32 point);

/* Reads that, in any order and with any spacing.  Each parameter must be there, once. */
gboolean clwrap_space_parse_point (const ClwrapSpace *space, const char *text, guint32 *point,
                                   GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClwrapSpace, clwrap_space_unref)
