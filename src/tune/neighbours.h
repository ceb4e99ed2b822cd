// Other processes on the card, which would disturb its timings.
#pragma once

#include "tune/tuner.h"

// Starts to look, once the card is known and before we use it ourselves.
void neighbours_look(struct tuner *tuner);
// Adds a note if there were any.
void neighbours_note(struct tuner *tuner);
