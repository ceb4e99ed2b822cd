// The least that any wrapper can do: become the program named in NVCC_TUNED_NVCC.
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    (void)argc;
    argv[0] = getenv("NVCC_TUNED_NVCC");
    if (argv[0]) execv(argv[0], argv);
    return EXIT_FAILURE;
}
