#include "replay/library/thread.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

uint32_t thread_correlation;

static struct {
    sem_t posted, done;
    CUcontext context;
    void (*work)(void *argument);
    void *argument;
} task;
static _Thread_local bool is_ours;

static void *serve(void *unused) {
    is_ours = true;
    while (TEMP_FAILURE_RETRY(sem_wait(&task.posted)) == 0) {
        driver.cuCtxSetCurrent(task.context);
        task.work(task.argument);
        sem_post(&task.done);
    }
    return unused;
}

bool thread_start(struct error *error) {
    sem_init(&task.posted, 0, 0);
    sem_init(&task.done, 0, 0);
    // The program's signals are for its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    errno = pthread_create(&thread, NULL, serve, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return errno == 0 || error_errno(error, "cannot start a thread");
}

void thread_run(CUcontext context, void (*work)(void *argument), void *argument) {
    task.context = context;
    task.work = work;
    task.argument = argument;
    sem_post(&task.posted);
    (void)TEMP_FAILURE_RETRY(sem_wait(&task.done));
}

bool thread_is_ours(void) { return is_ours; }
