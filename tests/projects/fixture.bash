# shellcheck shell=bash disable=SC2034,SC2154
# Runs the tuner on the test double, with specialisation as its only knob.

DOUBLE_FLAGS=(-lineinfo -no-compress -gencode 'arch=compute_90,code=sm_90' -cudart none
    "-L$BUILD_DIR/tests/double" -Xlinker -l:libcuda.so.1)

double_setup() {
    common_setup
    use_cards "$H100:90"
    export LD_LIBRARY_PATH=$BUILD_DIR/tests/double
    {
        printf 'extends: h100\nsearch:\n  specialise: [late]\n'
        sed -n '/^search:/,$ s/^\(  [a-z-]*:\).*/\1 []/p' "$ROOT/profiles/generic.yaml" | grep -v specialise
    } >small.yaml
    echo 'profile = ./small.yaml' >.nvcctune
    echo "cards: [\"$H100\"]" >>small.yaml
}

fails_with() {
    run -1 nvcc-tuned --autotune "${@:2}"
    contains "$output" "$1"
}
