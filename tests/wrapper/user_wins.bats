#!/usr/bin/env bats
# What is added by default, and that nothing is added to a family which the user has set.
load ../common

setup() {
    common_setup
    use_cards "$H100:90"
}

@test "a compile gets the card's architecture and host optimisation, silently" {
    run -0 resolved -c k.cu
    equals "$output" '-c k.cu -arch=sm_90 -O3'
}

@test "a link gets only the architecture" {
    equals "$(added a.o b.o -o app)" '-arch=sm_90'
}

@test "every spelling of an architecture wins" {
    for flags in '-arch=sm_90a' '-arch compute_80' '--gpu-architecture=native' \
        '--generate-code arch=compute_90,code=sm_90' '-gencode=arch=compute_80,code=compute_80'; do
        read -ra words <<<"$flags"
        equals "$(added -c k.cu "${words[@]}")" '-O3'
    done
}

@test "every spelling of host optimisation wins" {
    for flags in '-O0' '-O 1' '-O=2' '--optimize 2' '-Xcompiler -O0' '-Xcompiler=-Wall,-Os' \
        '--compiler-options -Ofast' '-Xcompiler ,"-O1"'; do
        read -ra words <<<"$flags"
        equals "$(added -c k.cu "${words[@]}")" '-arch=sm_90'
    done
    equals "$(added -c k.cu -Xcompiler '-Wall -O1')" '-arch=sm_90'
}

@test "any precision flag withholds all of a precision mode" {
    export NVCC_TUNED_PRECISION=sm_1x
    equals "$(added -c k.cu)" '-ftz=true -prec-div=false -prec-sqrt=false -arch=sm_90 -O3'
    for flag in --use_fast_math -prec-div=true --fmad=false -Xptxas=-fmad=false; do
        equals "$(added -c k.cu "$flag")" '-arch=sm_90 -O3'
    done
}

@test "registers, the ptxas level and the host CPU win over settings" {
    export NVCC_TUNED_FLAGS='-maxrregcount=32 -Xptxas=-O1' NVCC_TUNED_HOST=native
    equals "$(added -c k.cu -Xptxas -maxrregcount=64 -Xptxas=--opt-level=2)" \
        '-arch=sm_90 -O3 -Xcompiler=-march=native'
    lacks "$(added -c k.cu -Xcompiler=-mavx2)" native
}

@test "the user's macros and single-valued options win over the flags setting" {
    export NVCC_TUNED_FLAGS='-DTILE=16 -DROWS=2 -std=c++17 -Xcompiler -O2,-Wall'
    equals "$(added -c k.cu -DTILE=8 --std c++14 -O1)" '-DROWS=2 -Xcompiler=-Wall -arch=sm_90'
}

@test "a debug build gets no optimisation" {
    export NVCC_TUNED_FLAGS='-Xptxas -O3' NVCC_TUNED_HOST=native
    for flags in -G -g '-G -O2' '-Xcompiler -g' '-Xcompiler ,"-g"' '-Xcompiler=-ggdb3'; do
        read -ra words <<<"$flags"
        equals "$(added -c k.cu "${words[@]}")" '-arch=sm_90'
    done
    contains "$(added -c k.cu -g -O2)" '-Xptxas -O3'
}

@test "options files and the two flag variables count as the user's" {
    echo '-optf inner' >outer
    echo '-arch "compute_80"' >inner
    equals "$(added -c k.cu --options-file outer)" '-O3'
    equals "$(NVCC_PREPEND_FLAGS=-O1 added -c k.cu)" '-arch=sm_90'
    equals "$(NVCC_APPEND_FLAGS='-w -optf inner' added -c k.cu)" '-O3'
}

@test "an option's value is not taken for an option" {
    equals "$(added -c k.cu -o -O1 -Xptxas -g -Xlinker --tuned-help)" '--tuned-help -arch=sm_90 -O3'
    run -0 nvcc-tuned --tuned-print -c k.cu -Xptxas -v
    lacks "$output" 'nvcc-tuned:'
}

@test "-v gives the origin of each flag and the reason for each one withheld" {
    printf '\nprecision = fast\n' >.nvcctune
    run -0 --separate-stderr nvcc-tuned -v --dryrun -c k.cu -O1
    output=$stderr
    contains "$output" "nvcc-tuned: added --use_fast_math: precision = fast ($PWD/.nvcctune:2)"
    contains "$output" "nvcc-tuned: added -arch=sm_90: the installed $H100"
    contains "$output" 'nvcc-tuned: withheld -O3 of host = safe (the default): -O1 on the command line'
    contains "$output" '#$ ptxas'
}

@test "-O3 does not let the host compiler fuse a multiply and an add" {
    grep -qw fma /proc/cpuinfo || skip 'this CPU has no FMA'
    cat >fused.cpp <<'END'
#include <cstdio>
int main(int count, char **) {
    double a = count + 0x1p-30, b = -(1 + 0x1p-29);
    std::printf("%a\n", a * a + b);
}
END
    "$REAL_NVCC" -Xcompiler -mfma fused.cpp -o plain
    "$REAL_NVCC" -Xcompiler -mfma -O3 fused.cpp -o fused
    nvcc-tuned -Xcompiler -mfma fused.cpp -o ours
    [ "$(./fused)" != "$(./plain)" ]
    equals "$(./ours)" "$(./plain)"
}

@test "each option in nvcc's help takes the next word exactly if nvcc's does" {
    local name count=0
    # Those left out keep nvcc from refusing an unknown word.
    "$REAL_NVCC" --help | grep -oE '^--[A-Za-z0-9_-]+( <| +\()' | cut -d ' ' -f 1 |
        grep -vE 'forward-unknown|^--(help|version|list-gpu)' | sort -u >names
    while read -r name; do
        # After an option that takes a value, this word is that value and is not refused as ours.
        run nvcc-tuned --tuned-print "$name" --tuned-unknown=1
        local ours=takes theirs=takes
        if [[ $output == *"unknown setting 'unknown'"* ]]; then ours=leaves; fi
        run "$REAL_NVCC" --dryrun "$name" --tuned-unknown=1
        if [[ $output == *"Unknown option '--tuned-unknown=1'"* ]]; then theirs=leaves; fi
        equals "$name $ours" "$name $theirs"
        count=$((count + 1))
    done <names
    [ "$count" -gt 100 ]
}
