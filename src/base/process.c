#include "base/process.h"

#include "base/janitor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CANNOT_START = 127, OUTPUT_LIMIT = 4 << 20, QUOTED_OUTPUT = 3000 };

// A job's end shows as its pipe closing, unless it left a child holding the pipe or closed it
// early. These intervals bound how late those two are noticed.
static const double open_pipe_interval = 0.1;
static const double closed_pipe_interval = 0.001;

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

size_t process_cpu_count(void) {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? (size_t)CPU_COUNT(&set) : 1;
}

struct command command_shell(struct arena *arena, const char *line) {
    struct command command = {0};
    strvec_push_all(arena, &command.argv, "/bin/sh", "-c", line, NULL);
    return command;
}

static _Noreturn void fail_to_start(const char *what) {
    dprintf(STDERR_FILENO, "%s: %s\n", what, strerror(errno));
    _exit(CANNOT_START);
}

static void redirect(int fd, const char *path, int flags) {
    int opened = open(path, flags | O_CLOEXEC, 0666);
    if (opened < 0 || dup2(opened, fd) < 0) fail_to_start(path);
}

// This uses fork, not posix_spawn, so that the janitor knows of the child before it can run.
static _Noreturn void become(const struct command *command, int pipe) {
    if (command->attached) {
        fcntl(pipe, F_SETFD, 0);
    } else {
        setpgid(0, 0);
        dup2(pipe, STDOUT_FILENO);
        dup2(pipe, STDERR_FILENO);
        redirect(STDIN_FILENO, command->input ? command->input : "/dev/null", O_RDONLY);
    }
    janitor_watch(getpid());
    if (command->output) redirect(STDOUT_FILENO, command->output, O_WRONLY | O_CREAT | O_TRUNC);
    if (command->directory && chdir(command->directory) != 0) fail_to_start(command->directory);
    VEC_EACH (setting, &command->environment) putenv((char *)*setting);
    execvp(command->argv.items[0], (char *const *)command->argv.items);
    fail_to_start(command->argv.items[0]);
}

static void finish(struct job *job, int status) {
    job->finished = true;
    job->status = status;
    job->seconds = clock_seconds() - job->started;
    if (job->on_finish) job->on_finish(job);
}

static void prepare(struct pool *pool, struct job *job) {
    *job = (struct job){.command = job->command,
                        .on_finish = job->on_finish,
                        .context = job->context,
                        .urgent = job->urgent,
                        .output = strbuf_new(pool->arena),
                        .started = clock_seconds(),
                        .pipe = -1};
}

void pool_start(struct pool *pool, struct job *job) {
    prepare(pool, job);
    int ends[2] = {-1, -1};
    job->pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (job->pid == 0) become(&job->command, ends[1]);
    if (job->pid < 0) strbuf_printf(&job->output, "cannot start a process: %s\n", strerror(errno));
    close(ends[1]);
    if (job->pid < 0) {
        close(ends[0]);
        finish(job, W_EXITCODE(CANNOT_START, 0));
        return;
    }
    if (!job->command.attached) setpgid(job->pid, job->pid);
    job->pipe = ends[0];
    fcntl(job->pipe, F_SETFL, O_NONBLOCK);
    VEC_PUSH(pool->arena, &pool->running, job);
}

// A job that was started ahead of the queue may be waiting for one in it, so one of those always
// runs.
static bool has_room(const struct pool *pool) {
    VEC_EACH (job, &pool->running) {
        if ((*job)->from_queue) return pool->running.count < pool->width;
    }
    return true;
}

static void start_queued(struct pool *pool) {
    while (pool->next < pool->queue.count && has_room(pool)) {
        struct job **waiting = pool->queue.items + pool->next++;
        size_t place = 0;
        while (waiting[place] && !waiting[place]->urgent) place++;
        if (!waiting[place]) place = 0;
        struct job *job = waiting[place];
        memmove((void *)(waiting + 1), (const void *)waiting, place * sizeof(struct job *));
        if (job->finished) continue;
        pool_start(pool, job);
        job->from_queue = true;
    }
}

void pool_add(struct pool *pool, struct job *job) {
    prepare(pool, job);
    VEC_PUSH(pool->arena, &pool->queue, job);
    start_queued(pool);
}

static void close_pipe(struct job *job) {
    if (job->pipe >= 0) close(job->pipe);
    job->pipe = -1;
}

static void read_output(struct job *job) {
    char bytes[65536];
    ssize_t got = job->pipe < 0 ? -1 : read(job->pipe, bytes, sizeof bytes);
    if (got == 0) close_pipe(job);
    if (got <= 0) return;
    struct strbuf *output = &job->output;
    if (output->length > OUTPUT_LIMIT) {
        memmove(output->text, output->text + output->length - OUTPUT_LIMIT / 2, OUTPUT_LIMIT / 2);
        output->length = OUTPUT_LIMIT / 2;
    }
    strbuf_add_bytes(output, bytes, (size_t)got);
}

static void kill_job(const struct job *job) {
    kill(job->command.attached ? job->pid : -job->pid, SIGKILL);
}

// Returns whether the job has ended. What it left running ends with it.
static bool reap(struct job *job, int *status) {
    read_output(job);
    siginfo_t ended = {0};
    if (waitid(P_PID, (id_t)job->pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && !ended.si_pid) {
        if (job->command.timeout > 0 && clock_seconds() - job->started > job->command.timeout) {
            job->timed_out = true;
            kill_job(job);
        }
        return false;
    }
    kill_job(job);
    janitor_forget(job->pid);
    (void)TEMP_FAILURE_RETRY(waitpid(job->pid, status, 0));
    read_output(job);
    close_pipe(job);
    return true;
}

static bool wait_for_event(const struct pool *pool, int fd, double seconds) {
    struct pollfd watched[pool->running.count + 1];
    watched[0] = (struct pollfd){.fd = fd, .events = POLLIN};
    for (size_t i = 0; i < pool->running.count; i++) {
        int pipe = pool->running.items[i]->pipe;
        watched[i + 1] = (struct pollfd){.fd = pipe, .events = POLLIN};
        seconds = MIN(seconds, pipe < 0 ? closed_pipe_interval : open_pipe_interval);
    }
    return poll(watched, pool->running.count + 1, (int)(MAX(seconds, 0) * 1000 + 0.5)) > 0 &&
           watched[0].revents;
}

bool pool_step(struct pool *pool, int fd, double seconds) {
    bool readable = wait_for_event(pool, fd, seconds);
    for (size_t i = 0; i < pool->running.count;) {
        struct job *job = pool->running.items[i];
        int status = W_EXITCODE(CANNOT_START, 0);
        if (reap(job, &status)) {
            pool->running.items[i] = pool->running.items[--pool->running.count];
            finish(job, status);
        } else {
            i++;
        }
    }
    start_queued(pool);
    return readable;
}

void pool_wait(struct pool *pool, const struct job *job) {
    while (!job->finished) pool_step(pool, -1, 1);
}

void pool_wait_all(struct pool *pool) {
    while (pool->running.count) pool_step(pool, -1, 1);
}

void pool_cancel(struct pool *pool, struct job *job) {
    if (job->finished) return;
    if (job->pid > 0) {
        kill_job(job);
        pool_wait(pool, job);
    } else {
        finish(job, W_EXITCODE(0, SIGKILL));
    }
}

struct job process_run(struct arena *arena, struct command command) {
    struct pool pool = {.arena = arena, .width = 1};
    struct job job = {.command = command};
    pool_start(&pool, &job);
    pool_wait(&pool, &job);
    return job;
}

bool job_succeeded(const struct job *job) { return job->finished && job->status == 0; }

const char *job_outcome(struct arena *arena, const struct job *job) {
    if (job->timed_out)
        return arena_printf(arena, "did not finish in %.0f s", job->command.timeout);
    if (WIFEXITED(job->status))
        return arena_printf(arena, "exited with status %d", WEXITSTATUS(job->status));
    return arena_printf(arena, "was killed by signal %d (%s)", WTERMSIG(job->status),
                        strsignal(WTERMSIG(job->status)));
}

bool job_error(const struct job *job, const char *what, struct error *error) {
    struct arena arena = {0};
    const char *tail = text_trim(&arena, job->output.text + job->output.length -
                                             MIN(job->output.length, QUOTED_OUTPUT));
    error_format(error, "%s %s%s%s", what, job_outcome(&arena, job), *tail ? ":\n" : "", tail);
    arena_release(&arena);
    return false;
}

_Noreturn void process_exit_like(int status) {
    if (WIFSIGNALED(status)) {
        janitor_finish();
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}
