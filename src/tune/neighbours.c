#include "tune/neighbours.h"

#include <ctype.h>

static const double patience_seconds = 3;

// nvidia-smi comes with the driver, and needs no context on the card.
void neighbours_look(struct tuner *tuner) {
    struct job *job = &tuner->neighbours;
    if (job->command.argv.count) return;
    job->command.timeout = patience_seconds;
    strvec_push_all(tuner->arena, &job->command.argv, "nvidia-smi",
                    "--query-compute-apps=pid,process_name", "--format=csv,noheader", "-i",
                    tuner->card->uuid, NULL);
    pool_start(&tuner->pool, job);
}

void neighbours_note(struct tuner *tuner) {
    struct strvec lines = {0};
    pool_wait(&tuner->pool, &tuner->neighbours);
    if (job_succeeded(&tuner->neighbours))
        strvec_split(tuner->arena, &lines, tuner->neighbours.output.text, "\n");
    VEC_EACH (line, &lines) {
        if (!isdigit((unsigned char)**line)) continue;
        tuner_note(tuner, "Another process was using the card (%.200s), so the times may be off",
                   *line);
        return;
    }
}
