#!/usr/bin/env bats
# shellcheck disable=SC2154
# What only a real card can show of projects. The card must be otherwise idle.

load ../common
load ../tune/double
load card

setup() {
    card_setup
    mkdir project
    cp "$ROOT"/tests/gpu/project/* check.cuh project
    cd project || return
    echo 'profile = ./small.yaml' >.nvcctune
    search 'specialise: [late]'
}

# gains OPTION... tunes the project, whose output must stay the same for two widths.
gains() {
    PATH=$BUILD_DIR/share/nvcc-tuned/wrappers/bin:$PATH make -j4
    { ./sim && ./sim 50; } >expected
    nvcc-tuned --autotune --build 'make -j4' --app 'sh -c ./sim' --json result.json "$@"
    equals "$(result 'r["gain"], k["sums"]["method"], k["sums"]["settings"]')" "(True, 'replay', 'specialise=late')"
    { ./sim && ./sim 50; } | cmp expected -
    make -q
}

@test "a shared library's kernel is replayed, and one that calls another file is built whole" {
    gains
    equals "$(result 'k["linked"]["method"]')" 'whole builds'
}

@test "a -dlto file gets its macro, and still links" {
    [ -d "$(dirname "$(realpath "$REAL_NVCC")")/../nvvm/lib64" ] || skip 'this toolkit cannot link with -dlto'
    LINKED=-dlto gains --param BLOCK=8,256
    equals "$(result 'r["flags"]')" -DBLOCK=256
}

@test "the project is timed under another toolkit, with the same results" {
    [ -n "${OTHER_CUDA_HOME:-}" ] || skip 'OTHER_CUDA_HOME names no second toolkit'
    gains --toolkit "$OTHER_CUDA_HOME"
    contains "$(result 'r["notes"]')" 'times as fast'
    lacks "$(result 'r["notes"]')" 'With it'
}
