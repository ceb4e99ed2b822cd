#!/usr/bin/env bats
# --device all, on the test double with two H100s and another card between them.
load ../common
load ../tune/double

setup() {
    double_setup
    export FAKE_CARDS="$H100:90;NVIDIA H200:90;$H100:90" TMPDIR=$PWD/tmp
    mkdir tmp
}

@test "identical cards share a project's kernels" {
    cp "$ROOT/tests/tune/scale.cu" .
    FAKE_RULES='specialised>time=0.5' run -0 nvcc-tuned --autotune --device all --fresh --json result.json \
        --build "nvcc -DSECOND=1 scale.cu ${DOUBLE_FLAGS[*]}" --app 'echo $CUDA_VISIBLE_DEVICES >>cards; ./a.out'
    contains "$output" '2 of 2 cards did their share'
    equals "$(result "[x['settings'] is not None for x in r['kernels']], round(r['speedup']['estimate'])")" '([True, True], 2)'
    equals "$(cut -c5-6 cards | sort -u | xargs)" '00 02'
    equals "$(ls tmp)" ''
}

@test "they share a bare kernel's macros, and the winner may come from either" {
    echo 'extern "C" __global__ void twice(float *out, const float *in, int n) { *out = *in; }' >k.cu
    local best
    for best in 5 6; do
        FAKE_RULES="threads=$best>time=0.5" run -0 nvcc-tuned --autotune k.cu --device all --fresh --json result.json \
            --launch 'twice<<<1, B>>>(float[9], float[9], 9)' --param B="$(seq -s, 20)" --search macros
        contains "$output" '2 of 2 cards did their share'
        equals "$(result "r['flags'], len(r['configurations'])")" "('-DB=$best', 20)"
    done
}

@test "a tuner that is killed takes its copies with it" {
    cp "$ROOT/tests/tune/scale.cu" .
    run timeout 60 bash -c 'nvcc-tuned --autotune --device all --build "nvcc -DSECOND=1 scale.cu $*" \
        --app "case \$CUDA_VISIBLE_DEVICES in GPU-02*) echo \$\$ >pid; sleep 100; esac; ./a.out" &
        until [ -s pid ] || ! kill -0 $!; do sleep 0.1; done
        kill -KILL $!' - "${DOUBLE_FLAGS[@]}"
    [ "$status" -eq 0 ]
    [ -s pid ]
    equals "$(ls tmp)" ''
    lacks "$(ps -o args= -p "$(cat pid)" || true)" sleep
}
