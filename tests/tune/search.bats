#!/usr/bin/env bats
# shellcheck disable=SC2154
# What --autotune chooses, saves and says, on the test double.

load ../common
load double

setup() { double_setup; }

@test "changes are combined, confirmed, saved and used by the next compile" {
    search 'specialise: [late]' 'load-cache: [cs, cg]' 'ptxas-level: [1]'
    tune_scale 'specialised>time=0.5;0xfffd>time=2;global.cs>time=0.8;global.cg>time=1.5'
    equals "$status" 0
    contains "$output" '2.50 times faster'
    contains "$output" 'identical bits'
    contains "$stderr" 'nvcc-tuned: building the baseline'
    equals "$(result 'k["scale"]["settings"], k["scale"]["method"]')" "('specialise=late load-cache=cs', 'replay')"
    equals "$(result '1 < r["cost"]["distinct"] <= r["cost"]["candidates"]')" True
    contains "$(cat .nvcctune.lock)" 'when=arg2+0.u32=1000'
    run -0 nvcc-tuned -v -c scale.cu
    contains "$output" 'for sm_90: specialise=late load-cache=cs (tuned'
}

@test "precision is only advice without a tolerance, and is taken within one" {
    search 'prec-div: [false]' 'ftz: [true]'
    local rules='div.full>time=0.5,error=4e-7;.ftz>time=0.5,error=1e-2'
    tune_scale "$rules"
    contains "$output" 'No gain'
    contains "$output" 'Faster, but not allowed'
    [ ! -e .nvcctune.lock ]
    tune_scale "$rules" --tolerance 1e-5
    contains "$output" '2.00 times faster'
    equals "$(result 'k["scale"]["settings"], 1e-7 < r["error"]["relative"] < 1e-6')" "('prec-div=false', True)"
    contains "$output" 'to allow it: --tolerance 2e-02'
    contains "$(cat .nvcctune.lock)" 'tolerance: "1e-05,0"'
    tune_scale '.ftz>time=0.5,error=-1' --tolerance 1e-5
    contains "$output" 'to allow it: none is advisable'
}

@test "an error that only grows in the whole program is caught on the final binary" {
    search 'prec-div: [false]' 'load-cache: [cs]'
    tune_scale 'div.full>time=0.5,error=4e-7,drift=1e-3;global.cs>time=0.8' --tolerance 1e-5
    equals "$(result 'k["scale"]["settings"], r["error"]["kind"]')" "('load-cache=cs', 'identical')"
    contains "$output" 'the results that it copied back differ'
}

@test "restrict needs the user's word" {
    search 'restrict: [on]'
    tune_scale 'ld.global.nc>time=0.25'
    contains "$output" 'to allow it: --assume restrict'
    equals "$(result 'r["gain"]')" False
    tune_scale 'ld.global.nc>time=0.25' --assume restrict --no-save
    equals "$(result 'k["scale"]["settings"]')" restrict=on
    [ ! -e .nvcctune.lock ]
}

@test "a faster candidate that changes bits or other memory is refused" {
    search 'load-cache: [cs, cg]' 'prefetch: [128B]'
    tune_scale 'global.cs>time=0.5,error=2e-7;global.cg>time=0.5,stray;L2::128B>time=0.9'
    equals "$(result 'k["scale"]["settings"]')" prefetch=128B
}

@test "a change in rounding that round inputs hide is found on jittered data" {
    search 'load-cache: [cs]'
    tune_scale 'global.cs>time=0.5,coarse'
    equals "$(result 'r["gain"], c("scale", "load-cache=cs")["error"]["kind"]')" "(False, 'too large')"
}

@test "a guard that slows other inputs is refused" {
    tune_scale 'specialised>time=0.5;0xfffd>time=2.1'
    equals "$(result 'r["gain"], c("scale", "specialise=late")["reason"]')" "(False, 'it slows launches that miss its guard')"
}

@test "a leader that slows other inputs is changed further, until it does not" {
    search 'specialise: [late]' 'load-cache: [cs]' 'store-cache: [cg]'
    tune_scale 'specialised>time=0.5;0xfffd>time=2.056;global.cs>time=0.995;global.cg>time=0.995'
    equals "$(result 'k["scale"]["settings"]')" 'specialise=late load-cache=cs store-cache=cg'
}

@test "a gain that the final binary does not show is not reported, and costs no earlier result" {
    search 'load-cache: [cs]'
    tune_scale 'global.cs>time=0.5'
    tune_scale 'global.cs>time=0.5,live=2'
    contains "$output" 'No gain'
    contains "$output" '(2.00 times) was kept'
    contains "$(cat .nvcctune.lock)" load-cache=cs
    sed -i 's/in\[i % n\]/in[i]/' scale.cu
    tune_scale ''
    contains "$output" 'was removed'
    lacks "$(cat .nvcctune.lock 2>&1)" load-cache=cs
}

@test "a tuning for identical bits removes a result that needed a tolerance" {
    search 'prec-div: [false]'
    tune_scale 'div.full>time=0.5,error=4e-7' --tolerance 1e-5
    contains "$(cat .nvcctune.lock)" prec-div=false
    tune_scale 'div.full>time=0.5,error=4e-7'
    lacks "$(cat .nvcctune.lock 2>&1)" prec-div=false
}

@test "a kernel that writes nothing, or differs from itself, keeps its precision" {
    search 'prec-div: [false]' 'load-cache: [cs]'
    tune_scale 'ld.param>idle;div.full>time=0.5' --tolerance 1e-3
    equals "$(result 'r["gain"], k["scale"]["precision_limit"]')" "(False, 'its replay changed no memory')"
    tune_scale 'ld.param>noise=1e-2;div.full>time=0.5;global.cs>time=0.8' --tolerance 1e-5
    equals "$(result 'k["scale"]["settings"]')" load-cache=cs
    contains "$output" 'its results differ between runs of the baseline'
    tune_scale 'ld.param>noise=1e-6;div.full>time=0.5' --tolerance 1e-5
    equals "$(result 'k["scale"]["settings"]')" prec-div=false
}

@test "a family that the user has set is not searched" {
    search 'prec-div: [false]' 'load-cache: [cs]' 'ptxas-level: [1]' 'max-registers: [32]'
    tune_scale '' --tolerance 1e-3 -ftz=false -Xptxas -dlcm=ca,-O3 -maxrregcount=64
    equals "$(result '[c["settings"] for c in k["scale"]["candidates"]]')" "['baseline']"
}

@test "ptxas options are chosen for the file" {
    [[ $(toolkit_version) != 12.* ]] || skip "this toolkit's cubins do not tell the double their options"
    search 'load-cache: [cs]' 'ptxas-level: [1]'
    tune_scale 'global.cs>time=1.1;div.rn>time=1;-O 1>time=0.5' -DSECOND=1
    equals "$(result 'k["scale"]["settings"], k["shift"]["settings"]')" "('ptxas-level=1', 'ptxas-level=1')"
}

@test "each kernel gets its own settings" {
    search 'prec-div: [false]' 'store-cache: [cs]'
    tune_scale 'div.full>time=0.5;global.cs>time=0.8' -DSECOND=1 --tolerance 1e-5
    equals "$(result 'k["scale"]["settings"], k["shift"]["settings"]')" "('prec-div=false store-cache=cs', 'store-cache=cs')"
}

@test "in a source with 500 kernels, the one that runs is tuned" {
    search 'load-cache: [cs]'
    { cat "$ROOT/tests/tune/scale.cu" && printf '__global__ void idle%d(float *x) { *x = 1; }\n' {1..499}; } >scale.cu
    tune_scale 'global.cs>time=0.5'
    equals "$(result 'list(k), k["scale"]["settings"]')" "(['scale'], 'load-cache=cs')"
}

@test "whole builds are timed where a replay has no room, or CUPTI is taken" {
    search 'load-cache: [cs]'
    FAKE_MEMORY=9000 tune_scale 'global.cs>time=0.5'
    equals "$(result 'k["scale"]["settings"], k["scale"]["method"]')" "('load-cache=cs', 'whole builds')"
    contains "$output" 'the card has no room'
    FAKE_CUPTI=taken tune_scale 'global.cs>error=0.5'
    equals "$(result 'r["measure"], r["gain"]')" "('run time', False)"
    contains "$output" 'CUPTI could not watch the program'
    contains "$(result 'c("scale", "load-cache=cs")["reason"]')" 'it no longer prints "last 2000"'
}

@test "placebos find no gain and save nothing" {
    search 'load-cache: [cs, cg]'
    tune_scale 'global.cs>time=0.5' --placebo
    equals "$(result 'r["gain"], len(k["scale"]["candidates"])')" '(False, 3)'
    [ ! -e .nvcctune.lock ]
}

@test "what cannot be tuned gets a message that names the cause" {
    cp "$ROOT/tests/tune/scale.cu" .
    fails_with 'launched no kernel' scale.cu "${DOUBLE_FLAGS[@]}" -- 0
    FAKE_RULES='ld.param>abort' fails_with 'the baseline fails: the program exited with status 3' scale.cu "${DOUBLE_FLAGS[@]}"
    echo 'int main() { return missing; }' >broken.cu
    fails_with '"missing" is undefined' broken.cu
    fails_with "Unknown option '-bogus'" scale.cu -bogus
    fails_with 'a debug build' scale.cu -G
    fails_with '--tolerance needs REL or REL,ABS' scale.cu --tolerance loose
    fails_with '--budget needs a time' scale.cu --budget=soon
    fails_with 'numbered from 0 to 0' scale.cu --device 1
    search 'max-registers: [many]'
    fails_with 'small.yaml:4' scale.cu "${DOUBLE_FLAGS[@]}"
    use_cards ''
    fails_with 'there is none' scale.cu
}
