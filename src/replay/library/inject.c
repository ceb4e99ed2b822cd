// The library's entry point. The driver loads it into the user's program, as CUDA_INJECTION64_PATH
// says, and calls InitializeInjection from cuInit.
#include "base/file.h"
#include "replay/library/activity.h"
#include "replay/library/hooks.h"
#include "replay/library/thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

// The lock also holds the program's other threads at their next driver call during a stop.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct program program;
static pid_t watched_pid; // 0 once the record is written; a forked child has another

static void CUPTIAPI on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void *call) {
    (void)unused;
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API) return;
    if (thread_is_ours()) {
        thread_correlation = ((const CUpti_CallbackData *)call)->correlationId;
        return;
    }
    pthread_mutex_lock(&lock);
    if (watched_pid) hooks_dispatch(&program, id, call);
    pthread_mutex_unlock(&lock);
}

static void finish(void) {
    if (getpid() != watched_pid) return;
    pthread_mutex_lock(&lock);
    program_finish(&program);
    watched_pid = 0;
    pthread_mutex_unlock(&lock);
}

static bool attach(struct error *error) {
    CUpti_SubscriberHandle subscriber = NULL;
    return driver_load(error) && cupti_load(&program.instructions.cupti_names, error) &&
           thread_start(error) && CUPTI(error, cuptiSubscribe, &subscriber, on_call, NULL) &&
           activity_start(error) &&
           (program.instructions.setup.replay
                ? CUPTI(error, cuptiEnableDomain, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API)
                : hooks_enable(subscriber, error));
}

// Whatever goes wrong here, the program itself runs as it would have.
__attribute__((visibility("default"))) int InitializeInjection(void) {
    const char *directory = getenv(RUN_VARIABLE);
    struct error error;
    if (program.instructions.directory || !directory ||
        !instructions_read(&program.arena, directory, &program.instructions, &error))
        return 1;
    program.record = strbuf_new(&program.arena);
    program.outputs = outputs_new(&program.arena, &program.instructions, &program.record);
    if (attach(&error)) {
        watched_pid = getpid();
        atexit(finish);
    } else {
        message_add_text(&program.record, MESSAGE_NO_CUPTI, error.message);
        fd_write_all(program.instructions.record, program.record.text, program.record.length);
    }
    return 1;
}
