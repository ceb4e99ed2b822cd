#!/usr/bin/env bats
# How --explain reads a command, picks the card and reports bad input.
load fixture

@test "the card is the installed one, or else the build's" {
    unset NVCC_TUNED_PROFILE
    explain k.cu -arch=sm_86
    equals "$(field '.build | "\(.capability) \(.arch)"')" '86 sm_86'
    contains "$(cat out.txt)" 'No card or profile is in force'
    use_cards 'NVIDIA GeForce RTX 4090:89'
    explain k.cu -gencode arch=compute_80,code=sm_80 -gencode arch=compute_86,code=sm_86 -gencode arch=compute_90,code=sm_90
    equals "$(field '.build | "\(.gpu) \(.arch)"') $(kinds)" 'NVIDIA GeForce RTX 4090 sm_86 ieee-division'
}

@test "resources are those of the real build" {
    cat >tile.cu <<'END'
__global__ void reverse(float *x) {
    __shared__ float tile[10000];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = tile[blockDim.x - threadIdx.x];
}
END
    explain tile.cu --block-size 128
    run -0 "$REAL_NVCC" -cubin -arch=sm_90 -Xptxas -v tile.cu
    contains "$output" "Used $(field '.build.kernels[0].registers') registers"
    equals "$(field '.build.kernels[0] | [.shared, .occupancy.blocks, .occupancy.limit] | join(" ")')" \
        '40000 5 shared memory'
}

@test "a build's own command can be pasted in, and nothing is written or left behind" {
    echo 'int main() {}' >main.cpp
    echo '-DUNUSED -O2' >flags.rsp
    mkdir "$BATS_TEST_TMPDIR/tmp"
    export TMPDIR=$BATS_TEST_TMPDIR/tmp
    nvcc-tuned --explain k.cu main.cpp other.o -optf flags.rsp -o app -run -keep -lm -t 4
    nvcc-tuned --explain -dc -dlto -MD -MF k.d -o k.o k.cu -Werror all-warnings
    equals "$(echo *)" 'flags.rsp k.cu main.cpp'
    equals "$(ls -A "$TMPDIR")" ''
}

@test "each source has its own settings" {
    sed s/shrink/loose/ k.cu >loose.cu
    printf '%s\n' '[file loose.cu]' 'precision = fast' >.nvcctune
    explain k.cu loose.cu
    equals "$(field '[.build.kernels[].name] | join(" ")')" 'shrink loose'
    equals "$(field '[.build.findings[].kernels[]] | join(" ")')" shrink
}

@test "it works on one processor" {
    echo '__global__ void add(float *a, float *b, int n) { while (n--) *a += *b; }' >add.cu
    run -0 taskset -c "$(taskset -pc $$ | grep -oE '[0-9]+$')" nvcc-tuned --explain add.cu
    contains "$output" 'pointers may alias'
}

@test "long names and paths fit 80 columns" {
    local long
    long=$(printf 'long%.0s' {1..40})
    mkdir "$long"
    sed "s/shrink/$long/" k.cu >"$long/$long.cu"
    explain "$long/$long.cu" "-DNAME=$long"
    equals "$(field '.build.kernels[0].name')" "$long"
    explain "$long/$long.cu" --against -prec-div=false
}

@test "colour goes only to a terminal, and not under NO_COLOR" {
    TERM=xterm NO_COLOR='' run -0 script -qec 'nvcc-tuned --explain k.cu' /dev/null
    contains "$output" $'\033[1m1 finding'
    TERM=xterm NO_COLOR=1 run -0 script -qec 'nvcc-tuned --explain k.cu' /dev/null
    lacks "$output" $'\033'
    run -0 --separate-stderr nvcc-tuned --explain k.cu --json -
    equals "$(jq .version <<<"$output")" 1
    # shellcheck disable=SC2154
    contains "$stderr" '1 finding'
    lacks "$stderr" $'\033'
}

fails_with() {
    run -1 nvcc-tuned --explain "${@:2}"
    contains "$output" 'nvcc-tuned: error: '
    contains "$output" "$1"
}

@test "bad input is an error that names the cause" {
    echo '__global__ void broken() { missing(); }' >broken.cu
    fails_with 'needs a CUDA source file'
    fails_with 'cannot read absent.cu' absent.cu
    fails_with 'identifier "missing" is undefined' broken.cu
    fails_with "Unknown option '--bogus'" k.cu --bogus
    fails_with 'an option has no value' k.cu -arch
    fails_with '--block-size needs a number from 1 to 1024, not "0"' k.cu --block-size 0
    fails_with 'takes no arguments after --' k.cu -- 4096
    fails_with 'cannot be used together' k.cu --autotune
    fails_with 'not the file b.cu' k.cu --against '-O3 b.cu'
    fails_with 'quote that is not closed' k.cu --against "-D'x"
    fails_with '--against: ' k.cu --against -bogus
    fails_with 'absent/nvcc is not a CUDA compiler' k.cu --against absent/nvcc
    fails_with 'cannot write absent/page.html' k.cu --report absent/page.html
}

@test "each command's help lists its options within 80 columns" {
    run -0 nvcc-tuned --explain --help
    contains "$output" '--against OTHER'
    run -0 nvcc-tuned --autotune --help
    contains "$output" '--report FILE.html'
    equals "$(awk 'length > 80' <<<"$output")" ''
}
