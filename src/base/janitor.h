// A private temporary directory, and a small process that removes it and kills our children
// however we end, SIGKILL included. No other code needs to handle signals.
#pragma once

#include "base/error.h"

#include <sys/types.h>

// Starts the janitor if it is not running, and gives the directory. Its name is safe in a shell.
// From then on, exit and the usual fatal signals wait until the janitor has finished.
bool janitor_start(const char **directory, struct error *error);
// Has the janitor kill, or no longer kill, a child and its process group. No effect with no
// janitor.
void janitor_watch(pid_t child);
void janitor_forget(pid_t child);
// Has the janitor run a shell script, once the children are dead. It replaces any earlier one.
bool janitor_bequeath(const char *script, struct error *error);
// For a forked process: lets go of its parent's janitor, so that it can start its own.
void janitor_leave(void);
// Cleans up now.
void janitor_finish(void);
