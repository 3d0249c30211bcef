/* What a ClwrapImage is. */
#pragma once

#include <clwrap/image.h>

#include "memory-object/view.h"

struct _ClwrapImage
{
  gatomicrefcount refs;
  ClwrapArray *pixels;
};
