/* What the run on the host left in the script's folder, which the clean runs must start without. */
#pragma once

#include "base/map.h"

/* Add the paths below `folder` to the set `out`. Returns false if there are too many. */
bool folder_snapshot(struct map *out, const char *folder);
/* Append the paths below `folder` that its snapshot lacks. A new folder stands for its contents. */
void folder_additions(struct strv *out, const char *folder, struct map *snapshot);
