#!/usr/bin/env bats
# Architectures that the toolkit has removed, and builds that cannot run here.
load ../common

SM_1X='-ftz=true -prec-div=false -prec-sqrt=false'

setup() {
    common_setup
    use_cards "$H100:90"
}

# rewrites FLAGS EXPECTED: the flags become these, and nvcc accepts the result.
rewrites() {
    local words
    read -ra words <<<"$1"
    run -0 --separate-stderr resolved -c k.cu "${words[@]}"
    equals "$output" "-c k.cu $2 -O3"
    nvcc-tuned --dryrun -c k.cu "${words[@]}"
}

@test "every spelling of a removed architecture is retargeted" {
    rewrites '-arch=sm_20' '-arch=sm_90'
    rewrites '--gpu-architecture compute_35' '-arch=sm_90'
    rewrites '-arch compute_20 -code sm_20,sm_21' '-arch=sm_90'
    rewrites '-code=sm_20' '-arch=sm_90'
    rewrites '-gencode arch=compute_30,code=sm_30 --generate-code=arch=compute_35,code=\"sm_35,compute_35\"' '-arch=sm_90'
}

@test "one line tells of it, and of the warp-synchronous hazard" {
    run -0 nvcc-tuned --tuned-print -c k.cu -arch=sm_35
    equals "${#lines[@]}" 2
    contains "${lines[0]}" "nvcc-tuned: CUDA $(toolkit_version) has removed sm_35; building for sm_90"
    contains "${lines[0]}" warp-synchronous
}

@test "what is left stays, and the card is added only if nothing covers it" {
    local old='-gencode arch=compute_35,code=sm_35'
    rewrites "$old -gencode=arch=compute_80,code=compute_80" '-gencode=arch=compute_80,code=compute_80'
    rewrites "$old -gencode=arch=compute_80,code=sm_80" \
        '-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=compute_90'
    rewrites '-arch=compute_35 -code=sm_35,sm_90' '-gencode=arch=compute_90,code=sm_90'
}

@test "a command that asks only for 1.x gets sm_1x precision, unless precision is set" {
    rewrites '-arch=sm_13' "-arch=sm_90 $SM_1X"
    rewrites '-arch compute_10 -code sm_20' "-arch=sm_90 $SM_1X"
    rewrites '-gencode arch=compute_10,code=sm_10 -gencode arch=compute_20,code=sm_20' '-arch=sm_90'
    rewrites '-arch=sm_13 -ftz=false' '-ftz=false -arch=sm_90'
    NVCC_TUNED_PRECISION=ieee rewrites '-arch=sm_13' '-arch=sm_90'
}

@test "doubles stay doubles under sm_13" {
    echo '__global__ void k(double *x) { x[0] *= x[1]; }' >k.cu
    nvcc-tuned -arch=sm_13 -ptx k.cu
    grep -q 'mul.f64' k.ptx
}

@test "one inside an options file or a flag variable is retargeted too" {
    echo '-DVALUE=4 -arch=sm_20' >flags
    write_program k.cu
    nvcc-tuned -optf flags k.cu -o app
    equals "$(./app)" 4
    NVCC_APPEND_FLAGS='-arch=sm_20 -DA' run -0 nvcc-tuned --tuned-print -c k.cu
    equals "${lines[1]}" "env -u NVCC_APPEND_FLAGS $REAL_NVCC -c k.cu -DA -arch=sm_90 -O3"
    NVCC_APPEND_FLAGS='-arch=sm_20' nvcc-tuned --dryrun -c k.cu
}

@test "whether sm_60 is removed is the toolkit's to say" {
    local expected=sm_90
    if "$REAL_NVCC" --list-gpu-arch | grep -q compute_60; then expected=sm_60; fi
    rewrites '-arch=sm_60' "-arch=$expected"
}

@test "a name that never existed is left for nvcc to refuse" {
    run -1 nvcc-tuned -c k.cu -arch=sm_85
    contains "$output" 'nvcc fatal'
}

@test "when it cannot retarget, the error says what to do" {
    refuses 'change legacy-arch = error' -c k.cu -arch=sm_20 --tuned-legacy-arch=error
    use_cards ''
    refuses 'set NVCC_TUNED_PROFILE' -c k.cu -arch=sm_20
    use_cards 'Tesla K80:37'
    refuses 'the installed Tesla K80 is sm_37' -c k.cu -arch=sm_20
    contains "$output" 'install an older toolkit'
}

@test "a build that cannot run on any installed card gets a warning" {
    run -0 nvcc-tuned --tuned-print -c k.cu -gencode arch=compute_80,code=sm_80
    contains "${lines[0]}" "warning: this build (sm_80) cannot run on the installed $H100 (sm_90)"
    run -0 nvcc-tuned --tuned-print -c k.cu -arch=sm_80
    lacks "$output" warning
    use_cards 'Tesla K80:37'
    run -0 nvcc-tuned --tuned-print -c k.cu
    contains "${lines[0]}" 'warning: this build cannot run here'
}
