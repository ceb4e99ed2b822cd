#include "replay/library/driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

struct driver driver;
uint32_t driver_correlation;

static struct {
    sem_t posted, done;
    CUcontext context;
    void (*work)(void *argument);
    void *argument;
} task;
static _Thread_local bool thread_is_ours;

static void *serve(void *unused) {
    thread_is_ours = true;
    while (TEMP_FAILURE_RETRY(sem_wait(&task.posted)) == 0) {
        driver.cuCtxSetCurrent(task.context);
        task.work(task.argument);
        sem_post(&task.done);
    }
    return unused;
}

static bool start_thread(struct error *error) {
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

static bool find(void *library, const char *name, void **function, struct error *error) {
    *function = dlsym(library, name);
    return *function ||
           error_set(error, "%s is missing; the driver and CUPTI must be from CUDA 12 or later",
                     name);
}

#define QUOTE(name) #name
#define FIND_IN_DRIVER(name) &&find(cuda, QUOTE(name), (void **)&driver.name, error)
#define FIND_IN_CUPTI(name) &&find(cupti, QUOTE(name), (void **)&driver.name, error)

bool driver_load(const struct strvec *cupti_names, struct error *error) {
    void *cuda = dlopen("libcuda.so.1", RTLD_NOW);
    void *cupti = NULL;
    for (size_t i = 0; cuda && !cupti && i < cupti_names->count; i++)
        cupti = dlopen(cupti_names->items[i], RTLD_NOW);
    if (!cupti) return error_set(error, "%s", dlerror());
    return true DRIVER_FUNCTIONS(FIND_IN_DRIVER) CUPTI_FUNCTIONS(FIND_IN_CUPTI) &&
           start_thread(error);
}

bool driver_check(CUresult result, const char *name, struct error *error) {
    if (result == CUDA_SUCCESS) return true;
    const char *text = NULL;
    driver.cuGetErrorName(result, &text);
    return error_set(error, "%s gave %s", name, text ? text : "an unknown error");
}

bool cupti_check(CUptiResult result, const char *name, struct error *error) {
    if (result == CUPTI_SUCCESS) return true;
    const char *text = NULL;
    driver.cuptiGetResultString(result, &text);
    return error_set(error, "%s gave %s", name, text ? text : "an unknown error");
}

void driver_run(CUcontext context, void (*work)(void *argument), void *argument) {
    task.context = context;
    task.work = work;
    task.argument = argument;
    sem_post(&task.posted);
    (void)TEMP_FAILURE_RETRY(sem_wait(&task.done));
}

bool driver_thread_is_ours(void) { return thread_is_ours; }
