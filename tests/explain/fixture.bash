# shellcheck shell=bash
# Shared by the tests of --explain: an H100 by profile, and a small kernel with one finding.
load ../common

setup() {
    common_setup
    export NVCC_TUNED_PROFILE=h100
    cat >k.cu <<'END'
__global__ void shrink(float *x, float by) {
    float value = x[threadIdx.x];
    for (int k = 0; k < 100; k++) value /= by + k;
    x[threadIdx.x] = value;
}
END
}

# explain ARGUMENT... leaves the JSON in out.json, checked against its schema, and the text in out.txt.
explain() {
    nvcc-tuned --explain "$@" --json out.json >out.txt
    /usr/bin/python3 -m jsonschema -i out.json "$ROOT/docs/explain.schema.json"
    equals "$(awk 'length > 80' out.txt)" ''
}

field() { jq -r "$1" out.json; }
kinds() { field '[.build.findings[].kind] | join(" ")'; }
page_text() { python3 "$ROOT/tests/explain/page.py" "$1"; }
