/* The options that say how to build and for which device, which build, run and tune share. */
#pragma once

#include "command.h"

/* A zeroed struct is ready for build_settings_parse(). */
typedef struct
{
  ClwrapBuildOptions *options;
  ClwrapPrecision precision;
  char *selector;
  ClwrapContext *context;

  /* Set by clwrap tune: it gets each NAME=N,N,... of --define, which is then no macro. */
  GPtrArray *tuned_defines;
} BuildSettings;

/* As command_parse(), with these options after the command's own. */
gboolean build_settings_parse (BuildSettings *settings, int argc, char **argv, const char *synopsis,
                               const char *summary, const GOptionEntry *entries, GStrv *operands);

/* Returns the status to exit with, and has then said why if that is not STATUS_OK. */
int build_settings_open_context (BuildSettings *settings);

void build_settings_clear (BuildSettings *settings);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BuildSettings, build_settings_clear)
