# shellcheck shell=bash
# A small project for the build systems: a program and a library, with a device call between them.

write_project() {
    mkdir -p include
    echo '__device__ float twice(float); int library_value();' >include/library.h
    cat >library.cu <<'END'
#include "library.h"
#ifndef VALUE
#define VALUE 0
#endif
__device__ float twice(float x) { return 2 * x; }
int library_value() { return VALUE; }
END
    cat >main.cu <<'END'
#include "library.h"
extern "C" int printf(const char *, ...);
__global__ void apply(float *x) { *x = twice(*x); }
int main() {
#ifdef __OPTIMIZE__
    printf("optimised ");
#endif
    printf("%d\n", library_value());
}
END
}

# stays_fresh PROGRAM BUILD...: after each change to what steers the build, BUILD gives the new
# code. It needs a built project whose .nvcctune names profile.yaml, and that has no lock file.
stays_fresh() {
    local program=$1 before
    shift
    before=$(stat -c %y "$program")
    "$@"
    equals "$(stat -c %y "$program")" "$before"

    next_tick
    "$BUILD_DIR/tests/save_result" .nvcctune.lock library.cu "$H100" "$(toolkit_version)" -DVALUE=1
    "$@"
    contains "$("$program")" 1

    next_tick
    sed -i s/VALUE=1/VALUE=2/ .nvcctune.lock
    "$@"
    contains "$("$program")" 2

    next_tick
    rm .nvcctune.lock
    echo 'host: {safe: [-DVALUE=3]}' >>profile.yaml
    "$@"
    contains "$("$program")" 3

    next_tick
    echo 'flags = -DVALUE=4' >>.nvcctune
    "$@"
    contains "$("$program")" 4
}

write_settings() {
    echo 'profile = profile.yaml' >.nvcctune
    echo 'extends: h100' >profile.yaml
}

setup() {
    common_setup
    use_cards "$H100:90"
    # shellcheck disable=SC2034
    WRAPPERS=$BUILD_DIR/share/nvcc-tuned/wrappers
    write_project
}

# The directory that holds include/cuda_runtime.h. In a conda toolkit it is under targets/.
toolkit_root() {
    realpath "$("$REAL_NVCC" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ TOP=//p')"
}
