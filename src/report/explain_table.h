// What --explain prints: the answer, then the evidence.
#pragma once

#include "explain/explanation.h"

#include <stdio.h>

void explain_table_print(struct arena *arena, FILE *stream, const struct explanation *explanation);
