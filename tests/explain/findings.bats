#!/usr/bin/env bats
# What --explain finds, and what it leaves alone.
load fixture

@test "each finding names the line that is to blame" {
    cp "$BATS_TEST_DIRNAME/slow.cu" .
    explain slow.cu
    equals "$(field '.build.findings[] | "\(.sites[0].line) \(.kind)"' | sort -n)" \
        "$(grep -nE '[;{] // [a-z-]+$' slow.cu | sed 's|:.*//||')"
    equals "$(field '[.build.findings[].sites[0].file] | unique[]')" "$(realpath slow.cu)"
    equals "$(field '.build.findings[] | select(.kind == "ieee-division") | .kernels | sort | join(" ")')" \
        'relax<50> relax<90>'
    equals "$(field '[.build.findings[].share] | . == (sort | reverse)')" true
    contains "$(head -n 1 out.txt)" '7 findings. First: '
    contains "$(cat out.txt)" 'grid::digit_sums'
    equals "$(field '.build.kernels[] | select(.name == "crowded") |
        [.registers, .spill_stores > 0, .occupancy.block_size, .occupancy.fraction, .occupancy.limit] | join(" ")')" \
        '64 true 1024 0.5 registers'
}

@test "clean kernels, and those meant to be double, get no findings even where FP64 is slow" {
    explain "$BATS_TEST_DIRNAME/clean.cu" --tuned-profile=rtx4090
    equals "$(field '.build.findings')" '[]'
    equals "$(head -n 1 out.txt)" 'No findings in 11 kernels.'
}

@test "the fix removes the finding" {
    explain k.cu
    equals "$(kinds)" ieee-division
    explain k.cu -prec-div=false
    equals "$(kinds)" ''
}

@test "the cost of doubles depends on the card" {
    echo '__global__ void scale(float *x) { x[threadIdx.x] = x[threadIdx.x] * 0.1 + 0.3; }' >scale.cu
    explain scale.cu
    local share
    share=$(field '.build.findings[0].share // 0')
    explain scale.cu --tuned-profile=rtx4090
    contains "$(field '.build.findings[0].cost')" 'as long as 64 in FP32'
    equals "$(field ".build.findings[0].share > 2 * $share")" true
}

@test "loads that only aliasing keeps narrow are named" {
    cat >narrow.cu <<'END'
__global__ void planes(float *out, const float4 *in, int n) {
    int i = threadIdx.x;
    out[i] = in[i].x;
    out[i + n] = in[i].y;
    out[i + 2 * n] = in[i].z;
    out[i + 3 * n] = in[i].w;
}
END
    explain narrow.cu --against -restrict
    contains "$(field '.build.findings[0].cost')" 'loads stay narrow'
    equals "$(jq -c '[.build, .comparison.other | .kernels[0].load_widths]' out.json)" '[{"4":4},{"16":1}]'
    contains "$(field '.comparison.causes[].text')" 'narrower: 4 bytes against 16'
}

@test "work in a library's header counts at the user's line, and work in the user's header there" {
    mkdir 'my lib'
    cat >'my lib/curve.h' <<'END'
#include <cmath>
__device__ inline float curve(float x) {
    return std::pow(x, 3);
}
END
    printf '%s\n' '#include "curve.h"' '__global__ void bend(float *x) { *x = curve(*x); }' >bend.cu
    explain bend.cu -I 'my lib'
    equals "$(kinds)" double-precision
    contains "$(cat out.txt)" 'where: my lib/curve.h:3 in bend'
}

@test "builds that start slowly, cannot run or are not optimised are findings" {
    explain k.cu -prec-div=false -arch=sm_80
    equals "$(kinds) $(field .build.arch)" 'compiled-at-start-up sm_90'
    explain k.cu -prec-div=false -gencode arch=compute_80,code=sm_80
    equals "$(kinds) $(field .build.arch)" 'cannot-run sm_80'
    explain k.cu -prec-div=false -Xcompiler -O2,-O0
    equals "$(kinds)" unoptimised-host
    explain k.cu -prec-div=false --tuned-host=none
    equals "$(kinds)" unoptimised-host
    explain k.cu -G -g
    equals "$(kinds)" 'device-debug unoptimised-host'
}
