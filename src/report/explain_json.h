// The JSON form of an explanation. docs/explain.schema.json describes it.
#pragma once

#include "explain/explanation.h"
#include "report/json.h"

json_t *explain_json(struct arena *arena, const struct explanation *explanation);
