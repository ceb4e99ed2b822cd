#!/usr/bin/env bats
load ../common
load project

write_lists() {
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(sample CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
include_directories(include)
add_library(own STATIC library.cu)
add_executable(app main.cu)
target_link_libraries(app own)
END
}

@test "as the compiler, with Make and Debug: the card's code, unoptimised" {
    write_lists
    CUDACXX=nvcc-tuned cmake -B build -G 'Unix Makefiles' -DCMAKE_BUILD_TYPE=Debug
    grep -q "CMAKE_CUDA_COMPILER_VERSION \"$(toolkit_version)\"" build/CMakeFiles/*/CMakeCUDACompiler.cmake
    cmake --build build -j2
    equals "$(build/app)" 0
    holds_code_for build/app sm_90
    next_tick
    echo 'flags = -DVALUE=1' >.nvcctune
    cmake --build build -j2 --clean-first
    next_tick
    echo 'flags = -DVALUE=2' >.nvcctune
    cmake --build build -j2
    equals "$(build/app)" 2
}

@test "as the compiler, with Ninja, Release and response files: stays fresh" {
    write_lists
    write_settings
    cmake -B build -G Ninja -DCMAKE_CUDA_COMPILER=nvcc-tuned -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON
    grep -q -- --options-file build/CMakeFiles/rules.ninja
    run -0 ninja -C build
    lacks "$output" warning
    equals "$(build/app)" 'optimised 0'
    holds_code_for build/app sm_90
    stays_fresh build/app ninja -C build
}

@test "as the launcher, with Ninja and with Make" {
    write_lists
    echo 'flags = -DVALUE=1' >.nvcctune
    for pair in 'Ninja:Debug:1' 'Unix Makefiles:Release:optimised 1'; do
        IFS=: read -r generator type expected <<<"$pair"
        cmake -B "$type" -G "$generator" -DCMAKE_BUILD_TYPE="$type" -DCMAKE_CUDA_COMPILER="$REAL_NVCC" \
            -DCMAKE_CUDA_COMPILER_LAUNCHER=nvcc-tuned -DCMAKE_CUDA_ARCHITECTURES=90
        cmake --build "$type" -j2
        equals "$("$type/app")" "$expected"
        holds_code_for "$type/app" sm_90
    done
}

@test "the module follows a new .nvcctune's profile" {
    write_lists
    cmake -B build -G Ninja -DCMAKE_PROJECT_INCLUDE_BEFORE="$WRAPPERS/NvccTuned.cmake"
    ninja -C build
    holds_code_for build/app sm_90
    next_tick
    echo 'profile = a100' >.nvcctune
    ninja -C build
    holds_code_for build/app sm_80
}

@test "the module's target tunes a program, and the next build keeps the result" {
    load ../tune/double
    double_setup
    rm main.cu library.cu
    cp "$ROOT/tests/tune/scale.cu" .
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.20)
project(sample CUDA)
add_executable(app scale.cu)
set_target_properties(app PROPERTIES CUDA_RUNTIME_LIBRARY None CUDA_ARCHITECTURES 90-real)
target_compile_options(app PRIVATE -lineinfo -no-compress)
target_link_libraries(app $BUILD_DIR/tests/double/libcuda.so.1)
nvcc_tuned_add_autotune(tune TARGET app ARGS 4 "it's ignored" OPTIONS --json result.json)
END
    cmake -B build -G Ninja -DCMAKE_PROJECT_INCLUDE_BEFORE="$WRAPPERS/NvccTuned.cmake"
    FAKE_RULES='specialised>time=0.5' ninja -C build tune
    [ -s result.json ]
    contains "$(cat .nvcctune.lock)" 'file: "scale.cu"'
    ninja -C build
    grep -qa specialised build/app
    contains "$(ninja -C build)" 'no work to do'
}

@test "legacy FindCUDA, whose -g is inside -Xcompiler" {
    write_program one.cu
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.10)
project(sample CXX)
find_package(CUDA REQUIRED)
cuda_add_executable(app one.cu)
END
    echo 'flags = -DVALUE=1' >.nvcctune
    CUDA_NVCC_EXECUTABLE=$BUILD_DIR/bin/nvcc-tuned cmake -B build -DCMAKE_BUILD_TYPE=Debug \
        -DCUDA_TOOLKIT_ROOT_DIR="$(toolkit_root)" -DCUDA_NVCC_FLAGS=-v
    run -0 cmake --build build
    contains "$output" 'withheld -O3 of host = safe (the default): this is a debug build'
    equals "$(build/app)" 1
    holds_code_for build/app sm_90
    next_tick
    echo 'flags = -DVALUE=2' >.nvcctune
    cmake --build build
    equals "$(build/app)" 2
}
