/* What a failed build of a primitive says to the caller. */
#pragma once

#include "primitives/translation.h"

/* The name of a source of helpers, before its number if there are several. */
#define CLWRAP_HELPERS_NAME "helpers"

/* Makes a CLWRAP_ERROR_BUILD speak of the caller's texts, which are an array of ClwrapTranslation,
 * and of nothing else.  Other errors stay as they are.  Returns whether the log has an error in
 * that text. */
gboolean clwrap_build_log_rephrase (GPtrArray *translations, gboolean has_helpers, GError **error);
