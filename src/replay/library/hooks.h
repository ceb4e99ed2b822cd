// The driver calls that we watch, and how to read each one's parameters.
#pragma once

#include "replay/library/cupti.h"
#include "replay/library/program.h"

bool hooks_enable(CUpti_SubscriberHandle subscriber, struct error *error);
void hooks_dispatch(struct program *program, CUpti_CallbackId id, const CUpti_CallbackData *call);
