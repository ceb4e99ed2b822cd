#!/usr/bin/env bats
# A compiler cache, in front or behind, never returns a stale object and still hits.
load ../common
load project

teardown() {
    if [ -n "${SCCACHE_SERVER_UDS:-}" ]; then sccache --stop-server >/dev/null || true; fi
}

use_sccache() {
    local version
    version=$(sccache --version 2>/dev/null | cut -d . -f 2) || true
    [ "${version:-0}" -ge 10 ] || skip 'needs sccache 0.10 or later'
    export SCCACHE_DIR=$PWD/sccache SCCACHE_SERVER_UDS=$BATS_TEST_TMPDIR/socket SCCACHE_IDLE_TIMEOUT=60
    sccache --start-server 3>&-
}

ccache_hits() { ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ { n += $2 } END { print n }'; }
sccache_hits() { sccache --show-stats | awk '/^Cache hits \(CUDA\)/ { n = $NF } END { print n + 0 }'; }

# builds_value VALUE COMPILER...
builds_value() {
    local value=$1
    shift
    rm -f k.o
    "$@" -c k.cu -o k.o
    "$REAL_NVCC" -w -Wno-deprecated-gpu-targets k.o -o app
    equals "$(./app)" "$value"
}

# never_stale HIT_COUNTER COMPILER...
never_stale() {
    local hits=$1
    shift
    write_program k.cu
    # ccache will not take its short cut for a source that has only just been written.
    touch -d '1 hour ago' k.cu
    export CCACHE_SLOPPINESS=include_file_ctime
    builds_value 0 "$@"
    builds_value 0 "$@"
    equals "$($hits)" 1
    write_lock k.cu -DVALUE=1
    builds_value 1 "$@"
    echo 'flags = -DVALUE=2' >.nvcctune
    builds_value 2 "$@"
    NVCC_TUNED_FLAGS=-DVALUE=3 builds_value 3 "$@"
}

@test "ccache in front" {
    never_stale ccache_hits ccache nvcc-tuned
}

@test "ccache in front, in its depend mode" {
    write_program k.cu
    touch -d '1 hour ago' k.cu
    export CCACHE_DEPEND=1 CCACHE_SLOPPINESS=include_file_ctime
    builds_value 0 ccache nvcc-tuned -MD -MF k.d
    NVCC_TUNED_FLAGS=-DVALUE=3 builds_value 3 ccache nvcc-tuned -MD -MF k.d
}

@test "ccache behind" {
    never_stale ccache_hits nvcc-tuned --tuned-launcher=ccache
}

@test "ccache posing as nvcc, before our own link on PATH" {
    mkdir posing
    ln -s "$(command -v ccache)" posing/nvcc
    unset CUDA_HOME CUDA_PATH
    PATH=$PWD/posing:$WRAPPERS/bin:$(dirname "$REAL_NVCC"):$PATH
    never_stale ccache_hits timeout 100 nvcc
}

@test "ccache in front hits in another checkout, and keeps the settings in the depfile" {
    for checkout in first second; do
        mkdir $checkout
        write_program $checkout/k.cu
        echo 'flags = -DVALUE=1' >$checkout/.nvcctune
        (cd $checkout && ccache nvcc-tuned -MD -MF k.d -c k.cu -o k.o)
    done
    equals "$(ccache_hits)" 1
    grep -q '^ *.nvcctune' second/k.d
}

@test "sccache in front" {
    use_sccache
    never_stale sccache_hits sccache nvcc-tuned
}

@test "sccache behind" {
    use_sccache
    never_stale sccache_hits nvcc-tuned --tuned-launcher=sccache
}

# device_code COMPILER... builds k.cu and prints a checksum of its device code.
device_code() {
    rm -f k.o
    "$@" -c k.cu -o k.o >&2
    objcopy -O binary --only-section .nv_fatbin k.o code
    cksum <code
}

# A tuned kernel is rewritten between nvcc's stages, where no cache can see it.
gives_tuned_kernels() {
    local untuned tuned
    write_program k.cu
    untuned=$(device_code "$@")
    force prec-div=false k.cu
    tuned=$(device_code nvcc-tuned)
    [ "$tuned" != "$untuned" ]
    equals "$(device_code "$@")" "$tuned"
    equals "$(device_code "$@")" "$tuned"
    rm .nvcctune.lock
    equals "$(device_code "$@")" "$untuned"
}

@test "tuned kernels come through ccache, in front and behind" {
    gives_tuned_kernels ccache nvcc-tuned
    equals "$(ccache_hits)" 2
    gives_tuned_kernels nvcc-tuned --tuned-launcher=ccache
}

@test "tuned kernels come through sccache behind, and are refused with the fix in front" {
    use_sccache
    gives_tuned_kernels nvcc-tuned --tuned-launcher=sccache
    sccache nvcc-tuned -c k.cu -o k.o
    force prec-div=false k.cu
    run ! sccache nvcc-tuned -c k.cu -o k.o
    contains "$output" 'run nvcc-tuned first and set launcher = sccache'
}
