// The program behind --autotune, which the wrapper hands over to so that it stays small itself.
#include "cli/autotune.h"

int main(int argc, char **argv) {
    // Static, so that it is still reachable when the process exits.
    static struct arena arena;
    struct strvec words = {0};
    for (int i = 1; i < argc; i++) strvec_push(&arena, &words, argv[i]);
    return autotune_command(&arena, &words);
}
