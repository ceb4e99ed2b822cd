# shellcheck shell=bash disable=SC2034,SC2154
# Runs the tuner on the test double, which tests/double/double.h describes.

DOUBLE_FLAGS=(-lineinfo -no-compress -gencode 'arch=compute_90,code=sm_90' -cudart none
    "-L$BUILD_DIR/tests/double" -Xlinker -l:libcuda.so.1)

# search 'KNOB: [VALUES]'... makes those the only knobs, so that a tuning is quick.
search() {
    local entry knob
    {
        printf 'extends: h100\ncards: ["%s"]\nsearch:\n' "$H100"
        for entry in "$@"; do echo "  $entry"; done
        sed -n '/^search:/,$ s/^  \([a-z-]*\):.*/\1/p' "$ROOT/profiles/generic.yaml" | while read -r knob; do
            [[ " $*" == *" $knob:"* ]] || echo "  $knob: []"
        done
    } >small.yaml
}

double_setup() {
    common_setup
    use_cards "$H100:90"
    export LD_LIBRARY_PATH=$BUILD_DIR/tests/double
    echo 'profile = ./small.yaml' >.nvcctune
    search 'specialise: [late]'
}

# tune_scale RULES [OPTION...] tunes a copy of scale.cu, with its report in result.json.
tune_scale() {
    [ -e scale.cu ] || cp "$ROOT/tests/tune/scale.cu" .
    FAKE_RULES=$1 run --separate-stderr nvcc-tuned --autotune scale.cu "${DOUBLE_FLAGS[@]}" --fresh --json result.json "${@:2}"
    output=$(tr -s '\n ' ' ' <<<"$output")
}

# result EXPRESSION evaluates Python with `r` as the report and `k` as its kernels by name.
result() {
    python3 -c 'import json, sys
r = json.load(open("result.json"))
k = {kernel["name"]: kernel for kernel in r["kernels"]}
def c(kernel, settings): return next(c for c in k[kernel]["candidates"] if c["settings"] == settings)
print(eval(sys.argv[1]))' "$1"
}

fails_with() {
    run -1 nvcc-tuned --autotune "${@:2}"
    contains "$output" "$1"
}
