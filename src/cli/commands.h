// What the wrapper can be asked to do. Each takes the words other than its own and returns the
// exit status, unless it becomes another program.
#pragma once

#include "base/vec.h"

// With no command of ours: resolve, then be nvcc.
int command_compile(struct arena *arena, const struct strvec *words);
int command_print(struct arena *arena, const struct strvec *words);
int command_doctor(struct arena *arena, const struct strvec *words);
int command_profiles(struct arena *arena, const struct strvec *words);
int command_help(struct arena *arena, const struct strvec *words);
int command_version(struct arena *arena, const struct strvec *words);
int command_complete(struct arena *arena, const struct strvec *words);

// The word of each command.
struct strvec command_words(struct arena *arena);

// Becomes the program. Returns only if it cannot, having said why.
int become_program(const struct strvec *argv, const struct strvec *environment);
