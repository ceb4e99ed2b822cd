// Finds a function's loops, and estimates how often each instruction runs.
#pragma once

#include "explain/listing.h"

// What a loop is taken to run whose bound is known only at run time.
enum { ASSUMED_TRIPS = 32 };

// Fills `depth` and `operation.runs`.
void flow_estimate(struct listing *listing);
