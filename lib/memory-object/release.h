/* The end of a storage. */
#pragma once

#include "memory-object/storage.h"

/* The last reference makes the caller's memory or buffer current, and may wait for that. */
void clwrap_storage_unref (ClwrapStorage *storage);
