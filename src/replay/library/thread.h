// CUPTI does not support calling the driver from a callback, so we call it on a thread of ours.
#pragma once

#include "gpu/driver.h"

bool thread_start(struct error *error);
// Runs `work` there, with `context` current, while the caller waits. One call at a time.
void thread_run(CUcontext context, void (*work)(void *argument), void *argument);
bool thread_is_ours(void);
// CUPTI's number for the latest call on our thread, while it reports all calls.
extern uint32_t thread_correlation;
