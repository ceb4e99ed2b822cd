#!/usr/bin/env bats
# --report: one page that needs nothing else, in which the user's words stay text.
load fixture

@test "the page of --explain holds the findings, and markup in names stays text" {
    mkdir '<i>'
    sed 's/^__global__/template <class> &/' k.cu >'<i>/k.cu'
    echo 'struct script; template __global__ void shrink<script>(float *, float);' >>'<i>/k.cu'
    nvcc-tuned --explain '<i>/k.cu' '-DTAG=<img>' --against -prec-div=false --report page.html
    run -0 page_text page.html
    contains "$output" 'This build is likely slower: shrink<script> has'
    contains "$output" '<i>/k.cu:3 in shrink<script>'
    contains "$output" "nvcc-tuned --explain '<i>/k.cu' '-DTAG=<img>' --against"
}

@test "the page of --autotune holds the search and the findings" {
    unset NVCC_TUNED_PROFILE
    use_cards "$H100:90"
    cp "$ROOT/tests/tune/scale.cu" .
    LD_LIBRARY_PATH=$BUILD_DIR/tests/double FAKE_RULES='div.full>time=0.5,error=4e-7' \
        nvcc-tuned --autotune scale.cu --tolerance 1e-5 --report page.html -lineinfo -no-compress \
        -gencode arch=compute_90,code=sm_90 -cudart none "-L$BUILD_DIR/tests/double" -Xlinker -l:libcuda.so.1
    run -0 page_text page.html
    contains "$output" 'times faster'
    contains "$output" 'Time per kernel'
    contains "$output" '(chosen)'
    contains "$output" 'tolerance: 1e-05'
    contains "$output" 'prec-div false over default'
    contains "$output" 'Findings before tuning'
    contains "$output" 'IEEE division or square root in a loop'
    contains "$output" 'nvcc-tuned --autotune scale.cu --tolerance 1e-5'
}
