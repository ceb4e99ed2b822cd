#!/usr/bin/env bats
# Macros, host options and other toolkits for programs and projects, on the test double.
load ../common
load ../tune/double

setup() {
    double_setup
    printf '#ifndef BLOCK\n#define BLOCK 32\n#endif\n' >block.h
    cat >main.cu <<'END'
#include "block.h"
#include <cstdio>
#include <unistd.h>
__global__ void twice(float *out, const float *in, int n) { out[threadIdx.x % n] = in[0] / in[1]; }
int main() {
    float host[100] = {1, 2, 3}, *in, *out;
    cudaMalloc(&in, sizeof host);
    cudaMalloc(&out, sizeof host);
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    twice<<<128 / BLOCK, BLOCK>>>(out, in, BLOCK == 128 ? 2 : 100);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
#if defined PAUSE && !defined __OPTIMIZE_SIZE__
    usleep(PAUSE);
#endif
#if defined LIES && defined __OPTIMIZE_SIZE__
    host[0]++;
#endif
    printf("process %d\nfirst %g\n", getpid(), host[0]);
}
END
    export FAKE_RULES='threads=64>time=0.5;threads=128>time=0.1'
}

@test "a program's macro changes its launch, and one that changes its results is refused" {
    run -0 nvcc-tuned --autotune main.cu "${DOUBLE_FLAGS[@]}" --param BLOCK=64,128 --search macros
    contains "$output" '2.00 times faster'
    contains "$output" '1 of 2 configurations of macros gave other results'
    contains "$(resolved -c main.cu)" -DBLOCK=64
    fails_with 'no source uses that macro' main.cu "${DOUBLE_FLAGS[@]}" --param BLOK=64
}

write_makefile() {
    echo 'int other() { return 1; }' >other.cu
    printf 'sim: main.o other.o\n\tnvcc %s $^ -o $@\n%%.o: %%.cu\n\tnvcc %s -c $<\n' \
        "${DOUBLE_FLAGS[*]}" "${DOUBLE_FLAGS[*]}" >Makefile
}

@test "in a project, a macro goes to the file that uses it, with that file's kernel settings" {
    write_makefile
    FAKE_RULES+=';specialised>time=0.8'
    run -0 nvcc-tuned --autotune --build make --app ./sim --param BLOCK=64
    contains "$output" '2.50 times faster'
    contains "$(resolved -c main.cu)" -DBLOCK=64
    lacks "$(cat .nvcctune.lock)" other.cu
    grep -qa specialised sim
}

@test "a macro that several files share is reported, and not saved" {
    write_makefile
    echo '#include "block.h"' >>other.cu
    run -0 nvcc-tuned --autotune --build make --app ./sim --param BLOCK=64 --search macros
    contains "$(tr -s '\n ' ' ' <<<"$output")" 'Put "flags = -DBLOCK=64" in .nvcctune'
    [ ! -e .nvcctune.lock ]
}

@test "host options are judged by the clock, and by what the program always prints" {
    run -0 nvcc-tuned --autotune main.cu "${DOUBLE_FLAGS[@]}" -DPAUSE=300000 --search host --json result.json
    contains "$(grep '"flags"' result.json)" -Xcompiler=-Os
    contains "$(resolved -c main.cu)" -Xcompiler=-Os
    lacks "$(cat result.json)" -march
    run -0 nvcc-tuned --autotune main.cu "${DOUBLE_FLAGS[@]}" -DPAUSE=100000 -DLIES --search host --no-save --json result.json
    lacks "$(grep '"flags"' result.json)" -Os
    contains "$(cat result.json)" 'it no longer prints \"first 2\"'
}

@test "the user's own host level is not searched" {
    run -0 nvcc-tuned --autotune main.cu "${DOUBLE_FLAGS[@]}" -O1 --search host --json result.json
    contains "$(cat result.json)" -funroll-loops
    lacks "$(cat result.json)" -Os
}

@test "--toolkit sizes a slowdown, names its kernel and says how much is won back" {
    # It stands in for an older toolkit by making other code.
    printf '#!/bin/sh\nexec %q -prec-div=false "$@"\n' "$REAL_NVCC" >old-nvcc
    chmod +x old-nvcc
    FAKE_RULES='div.full>time=0.5;specialised>time=0.75' run -0 nvcc-tuned --autotune main.cu \
        "${DOUBLE_FLAGS[@]}" --toolkit ./old-nvcc --json result.json
    contains "$(cat result.json)" 'is 2.00 times as fast'
    contains "$(cat result.json)" 'most of all in twice (2.00 times). Tuning wins 50% of that back'
    fails_with 'gone' main.cu --toolkit /gone
}
