// Asking the CUDA driver for its cards. Only the list-cards program does this, so that the wrapper
// needs no dynamic loader and never initialises CUDA.
#pragma once

#include "base/text.h"

// Writes "driver\tVERSION", then "card\tCAPABILITY\tUUID\tNAME" for each card, or "none\tREASON".
// Returns false if the reason may pass, so that asking again is worthwhile.
bool listing_write(struct strbuf *listing);
