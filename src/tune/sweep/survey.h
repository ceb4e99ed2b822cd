// What the preprocessor says of the workload's sources: which of the user's files each one reads,
// and which macros those define.
#pragma once

#include "base/span.h"
#include "tune/sweep/grid.h"
#include "tune/tuner.h"

// Starts to preprocess every source as it is, and with the first configuration of the macros.
// Only the first call does anything.
void survey_begin(struct tuner *tuner);
// And with these flags, under which a source may read other files.
void survey_add(struct tuner *tuner, const struct strvec *flags);
// Waits for all that has been started. Fails if a source overrules a --param.
bool survey_finish(struct tuner *tuner, struct error *error);

const struct macros *survey_macros(const struct tuner *tuner);
// The --param macros that the source's files name, as a set of the grid's axes.
uint32_t survey_mentions(const struct tuner *tuner, const struct source *source);
// Adds the source's files, as they were when first read.
void survey_add_inputs(struct tuner *tuner, const struct source *source,
                       struct lock_result *result);

// Follows the line markers of preprocessed text. Set the first two members and zero the rest.
struct provenance {
    struct arena *arena;
    const struct source *source;

    struct map known;
    const char *file; // of the latest line, absolute; NULL if it is the system's or the toolkit's
};

void provenance_read(struct provenance *provenance, struct span line);
