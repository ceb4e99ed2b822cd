// The JSON form of a tuning's result. docs/tuning.md describes it.
#pragma once

#include "report/json.h"
#include "tune/result.h"

json_t *tune_json(const struct tune_result *result);
