#!/usr/bin/env bats
load ../common
load project

@test "the native file builds for the card, unoptimised by Meson's default" {
    write_program one.cu
    printf "project('sample', 'cuda')\nexecutable('app', 'one.cu')\n" >meson.build
    # Meson runs a trial program, which needs a whole driver or none.
    unset LD_LIBRARY_PATH
    printf 'profile = h100\nflags = -DVALUE=1\n' >.nvcctune
    run -0 meson setup build --native-file "$WRAPPERS/meson.ini"
    contains "$output" "nvcc-tuned (nvcc $(toolkit_version)"
    ninja -C build
    equals "$(build/app)" 1
    holds_code_for build/app sm_90
    run -0 sh -c "cd build && $(ninja -C build -t commands app | head -n 1) -v --tuned-print"
    contains "$output" 'this is a debug build'
}
