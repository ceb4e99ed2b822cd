#!/usr/bin/env bats
# The command lines of PyCUDA 2025.1, CuPy 14.3 and PyTorch 2.16, with python.sh sourced.
load ../common
load project

# Like those callers, it then moves to a directory outside the project.
enter_as_python() {
    write_program kernel.cu
    echo 'precision = fast' >.nvcctune
    # shellcheck source=wrappers/python.sh
    source "$WRAPPERS/python.sh"
    mkdir ../elsewhere
    mv kernel.cu ../elsewhere
    cd ../elsewhere || return
}

# What `nvcc --version` prints to a process that has PyCUDA's driver module loaded.
version_for_pycuda() {
    mkdir -p pycuda
    echo module >pycuda/_driver.so
    python3 -c '
import mmap, subprocess
with open("pycuda/_driver.so", "r+b") as module, mmap.mmap(module.fileno(), 0):
    subprocess.run(["nvcc", "--version"], check=True)'
}

@test "PyCUDA gets the project's settings and no output" {
    enter_as_python
    run -0 nvcc --cubin -arch sm_90 -Ipycuda/cuda kernel.cu
    equals "$output" ''
    "$REAL_NVCC" --cubin -arch sm_90 kernel.cu --use_fast_math -o expected.cubin
    cmp kernel.cubin expected.cubin
}

@test "PyCUDA's cache key follows the settings" {
    enter_as_python
    local first
    first=$(version_for_pycuda)
    contains "$first" "$("$REAL_NVCC" --version)"
    equals "$(version_for_pycuda)" "$first"
    [ "$(NVCC_TUNED_HOST=none version_for_pycuda)" != "$first" ]
    echo 'precision = ieee' >"$NVCC_TUNED_CONFIG"
    [ "$(version_for_pycuda)" != "$first" ]
}

@test "CuPy gets the project's settings, and a cache for each" {
    enter_as_python
    "$NVCC" -gencode=arch=compute_90,code=sm_90 --ptx -o preprocess.ptx "$PWD/kernel.cu"
    grep -q div.approx preprocess.ptx
    local first=$CUPY_CACHE_DIR
    echo 'precision = ieee' >"$NVCC_TUNED_CONFIG"
    # shellcheck source=wrappers/python.sh
    source "$WRAPPERS/python.sh"
    [ "$CUPY_CACHE_DIR" != "$first" ]
}

@test "PyTorch finds the toolkit, and its depfile names the settings" {
    enter_as_python
    [ "$CUDA_HOME/bin/nvcc" -ef "$REAL_NVCC" ]
    run -0 "$PYTORCH_NVCC" -MD -MF ext.cuda.o.d -DTORCH_EXTENSION_NAME=ext -isystem "$CUDA_HOME/include" \
        -D__CUDA_NO_HALF_OPERATORS__ --expt-relaxed-constexpr -gencode=arch=compute_90,code=sm_90 \
        --compiler-options '-fPIC' -std=c++20 -c "$PWD/kernel.cu" -o ext.cuda.o
    equals "$output" ''
    grep -q "$NVCC_TUNED_CONFIG" ext.cuda.o.d
}
