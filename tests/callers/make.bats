#!/usr/bin/env bats
load ../common
load project

write_makefile() {
    cat >Makefile <<END
CUDA_NVCC = nvcc
app: main.o libown.a
	\$(CUDA_NVCC) main.o -L. -lown -o app
libown.a: library.o
	\$(CUDA_NVCC) -lib library.o -o libown.a
%.o: %.cu
	\$(CUDA_NVCC) -Iinclude $1 -dc \$< -o \$@
-include *.d
END
}

@test "the example builds with one variable changed" {
    cp -r "$ROOT/examples/make" example
    run -0 make -s -B -C example CUDA_NVCC=nvcc-tuned
    equals "$output" ''
    holds_code_for example/normalise sm_90
}

@test "separate compilation, a library and a link keep the device code, and stay fresh" {
    write_makefile -MMD
    write_settings
    run -0 make -s CUDA_NVCC=nvcc-tuned
    equals "$output" ''
    equals "$(./app)" 'optimised 0'
    holds_code_for app sm_90
    stays_fresh ./app make -s -j2 CUDA_NVCC=nvcc-tuned
}

@test "make carries on when the settings and the cache are deleted" {
    write_makefile -MD
    echo 'flags = -DVALUE=1' >.nvcctune
    make -s CUDA_NVCC=nvcc-tuned library.o
    rm -r .nvcctune "$XDG_CACHE_HOME"
    run -0 make CUDA_NVCC=nvcc-tuned library.o
    contains "$output" library.cu
}

@test "the include rebuilds a Makefile that has no depfiles, for a new .nvcctune too" {
    write_makefile ''
    local make=(make -s -j2 -f Makefile -f "$WRAPPERS/nvcc-tuned.mk")
    "${make[@]}"
    "${make[@]}" -q
    next_tick
    echo 'flags = -DVALUE=1' >.nvcctune
    "${make[@]}"
    equals "$(./app)" 'optimised 1'
}

@test "a Makefile for a removed architecture builds through the link named nvcc" {
    write_makefile -arch=sm_13
    run -0 env PATH="$WRAPPERS/bin:$PATH" make -s -j2
    contains "$output" 'has removed sm_13; building for sm_90 with precision = sm_1x'
    holds_code_for app sm_90
}
