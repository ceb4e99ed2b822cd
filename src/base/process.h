// Child processes: starting them, and running many at once without threads.
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <sys/types.h>

struct command {
    struct strvec argv;        // the program is looked up on PATH
    struct strvec environment; // NAME=VALUE to set, NAME to unset
    const char *directory;     // NULL for ours
    const char *input;         // a file for standard input; NULL for none
    const char *output;        // a file for standard output; NULL to capture it with standard error
    bool attached;             // share our input, output and process group; capture nothing
    double timeout;            // seconds until it is killed; 0 for no limit
};

// A command that gives one line to /bin/sh.
struct command command_shell(struct arena *arena, const char *line);

struct job {
    struct command command;
    void (*on_finish)(struct job *job); // optional; may add jobs
    void *context;
    bool urgent; // goes before other queued jobs; may be set at any time

    // Filled by the pool.
    bool finished, timed_out, from_queue;
    int status; // from waitpid
    double started, seconds;
    struct strbuf output; // what was captured; of very long output, the end
    pid_t pid;
    int pipe;
};

bool job_succeeded(const struct job *job);
// Such as "exited with status 2" or "was killed by signal 11 (Segmentation fault)".
const char *job_outcome(struct arena *arena, const struct job *job);
// Fills an error: `what`, the outcome and the end of the output. Returns false.
bool job_error(const struct job *job, const char *what, struct error *error);

// Set `arena` and `width`, and zero the rest.
struct pool {
    struct arena *arena;
    size_t width; // how many queued jobs run at once
    VEC(struct job *) queue, running;
    size_t next; // the first of `queue` that has not started
};

// The job must stay in place until it has finished. One that cannot start exits with status 127.
void pool_add(struct pool *pool, struct job *job);
// Starts a job at once, ahead of the queue.
void pool_start(struct pool *pool, struct job *job);
// Serves the jobs until something happens to one, `fd` (if not -1) is readable or `seconds` pass.
// Returns whether `fd` is readable.
bool pool_step(struct pool *pool, int fd, double seconds);
void pool_wait(struct pool *pool, const struct job *job);
void pool_wait_all(struct pool *pool);
// Kills a running job or withdraws a queued one. Either way it finishes as killed.
void pool_cancel(struct pool *pool, struct job *job);

// Runs one command to its end.
struct job process_run(struct arena *arena, struct command command);
// Ends this process the way that a child with this wait status ended.
_Noreturn void process_exit_like(int status);
// The processors that we may use.
size_t process_cpu_count(void);
// Seconds on a clock that never steps.
double clock_seconds(void);
