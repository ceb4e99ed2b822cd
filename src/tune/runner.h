// Runs the workload with the replay library loaded into it.
#pragma once

#include "tune/tuner.h"

enum run_purpose {
    RUN_MEASURE,   // compare outputs with the reference run's, if there is one
    RUN_REFERENCE, // keep outputs
    RUN_REPLAY,    // stop at each hot kernel's pending stops
};

// Stop N of the tuner's kernel K has the id `K * MOST_STOPS + N`.
bool runner_write_instructions(struct tuner *tuner, enum run_purpose purpose,
                               const char **directory, struct error *error);
// The command with the library loaded and the card chosen.
struct command runner_command(struct tuner *tuner, const struct command *command,
                              const char *directory);
// How long a build other than the baseline may run before it counts as hung.
double runner_patience(const struct tuner *tuner);

struct run_request {
    const struct build *build;
    enum run_purpose purpose;
    struct shapes *shapes; // to fill, one for each of the tuner's kernels; may be NULL
    void (*meanwhile)(struct tuner *tuner); // called once the program has started; may be NULL
};

// A program that fails is reported in the run. False is for our own errors.
bool runner_run(struct tuner *tuner, struct run_request request, struct run **run,
                struct error *error);
// One more run of the baseline, which must succeed. It joins the tuner's baselines.
bool runner_run_baseline(struct tuner *tuner, struct run_request request, struct error *error);
// Runs the baseline until other runs can be judged: twice, and if `inexact` then also once keeping
// its outputs and, where they vary, once against those.
bool runner_complete_baselines(struct tuner *tuner, bool inexact, struct error *error);
// Sets `watches_host` of the baseline's runs and of all later ones.
void runner_watch_host(struct tuner *tuner, bool watches);
