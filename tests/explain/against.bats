#!/usr/bin/env bats
# --against: which build is slower, and the likeliest cause first.
load fixture

verdict() { field '.comparison | "\(.slower): \(.causes[0].text)"'; }

@test "either side can be the slower" {
    explain k.cu --against -prec-div=false
    contains "$(verdict)" 'this: more IEEE divisions'
    contains "$(head -n 1 out.txt)" 'This build is likely slower: shrink has more IEEE'
    explain k.cu -prec-div=false --against -prec-div=true
    contains "$(verdict)" 'other: more IEEE divisions'
    lacks "$(field .comparison.other.flags)" false
}

@test "spills outrank the occupancy that they buy" {
    sed -n '/crowded/,$p' "$BATS_TEST_DIRNAME/slow.cu" | sed 's/__launch_bounds__(1024)//' >crowded.cu
    explain crowded.cu --against -maxrregcount=32
    contains "$(verdict)" 'other: register spills'
    contains "$(field '.comparison.causes[-1] | "\(.slower): \(.text)"')" 'this: lower occupancy'
}

@test "an architecture replaces the build's own" {
    explain k.cu -gencode arch=compute_90,code=sm_90 --against -arch=sm_80
    equals "$(verdict)" 'other: kernels are compiled from PTX at start-up'
}

@test "a debug build is the one cause" {
    explain k.cu --against '-G -O3'
    equals "$(verdict) $(field '.comparison.causes | length')" 'other: device code is built for debugging 1'
}

@test "what ptxas alone changes is seen in the machine code" {
    explain k.cu --against '-Xptxas -O0'
    contains "$(verdict)" 'other: longer machine code'
}

@test "unrolling is not taken for more work" {
    cat >sum.cu <<'END'
__global__ void sum(float *out, const float *in, int n) {
    float total = 0;
    constexpr int factor = FACTOR;
#pragma unroll factor
    for (int k = 0; k < n; k++) total += in[k];
    *out = total;
}
END
    explain sum.cu -DFACTOR=1 --against '-UFACTOR -DFACTOR=8'
    equals "$(field '.comparison.other.kernels[0].instructions.global_load >= 8')" true
    lacks "$(field .comparison.slower)" other
}

@test "another nvcc is run, and kernels are paired by name" {
    mkdir 'other kit'
    printf '#!/bin/sh\nexec "%s" -DEXTRA "$@"\n' "$REAL_NVCC" >'other kit/nvcc'
    chmod +x 'other kit/nvcc'
    printf '%s\n' '#ifdef EXTRA' '__global__ void extra() {}' '#endif' >>k.cu
    explain k.cu --against 'other kit/nvcc'
    equals "$(field '.comparison | [.slower, (.pairs[] | .identical, .this)] | tojson')" '[null,true,0,false,null]'
    contains "$(cat out.txt)" 'shrink: the same machine code'
    contains "$(cat out.txt)" 'extra: only in the other build'
}
