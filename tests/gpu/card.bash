# shellcheck shell=bash disable=SC2154
# For tests that need a real card. Without one, each is skipped.

card_setup() {
    local driver=${LD_LIBRARY_PATH-}
    common_setup
    export LD_LIBRARY_PATH=$driver
    "$BUILD_DIR/bin/nvcc-tuned" --tuned-doctor 2>&1 | grep -q '^card .*sm_' || skip 'no card'
    cp "$ROOT"/tests/gpu/*.cu* .
}
