// A stop: the program waits at one launch while the tuner tries candidates on it.
#pragma once

#include "replay/library/launch.h"

// Returns when the tuner hangs up, with the program's memory as it was.
void session_serve(const struct instructions *instructions, const struct allocations *allocations,
                   const struct launch *launch, struct stop stop);
