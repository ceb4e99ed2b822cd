# shellcheck shell=bash disable=SC2034,SC2154
# Shared by every bats file: `load ../common`. Each test starts in an empty directory of its own,
# with its own home and cache, no card, and the build's nvcc-tuned first on PATH. A file that needs
# its own `setup` calls `common_setup` first.
#
# To run one file by hand: BUILD_DIR=build bats tests/wrapper/settings.bats

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD_DIR=$(cd "${BUILD_DIR:-$ROOT/build}" && pwd)
H100='NVIDIA H100 80GB HBM3'

common_setup() {
    local name
    for name in "${!NVCC_@}" "${!CCACHE_@}"; do unset "$name"; done
    unset XDG_CONFIG_HOME CUDA_VISIBLE_DEVICES MAKEFLAGS MAKELEVEL MFLAGS CUDAARCHS CUDACXX
    # The real compiler: the one that nvcc-tuned will find.
    REAL_NVCC=${CUDA_HOME:+$CUDA_HOME/bin/nvcc}
    [ -x "$REAL_NVCC" ] || REAL_NVCC=$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)
    # In a sanitized build, programs that nvcc builds load sanitized libraries of ours.
    # LeakSanitizer misreads the thread-local storage of a library that is loaded at run time.
    export ASAN_OPTIONS=verify_asan_link_order=0:intercept_tls_get_addr=0
    export HOME=$BATS_TEST_TMPDIR/home PATH=$BUILD_DIR/bin:$PATH:${REAL_NVCC%/*}
    mkdir -p "$HOME" "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
    use_cards ''
}

setup() { common_setup; }

# use_cards 'NAME:CAPABILITY;...' makes those the installed cards, through a driver that can only
# list them. The wrapper caches cards, and cannot see a fake's variables change, so this also
# starts a new cache. Put another fake driver before this one on LD_LIBRARY_PATH to use that.
use_cards() {
    export FAKE_CARDS=$1 LD_LIBRARY_PATH=$BUILD_DIR/tests/cards
    XDG_CACHE_HOME=$(mktemp -d "$BATS_TEST_TMPDIR/cache.XXXXXX")
    export XDG_CACHE_HOME
}

toolkit_version() { "$REAL_NVCC" --version | sed -n 's/.*, V//p'; }

# contains TEXT PART and lacks TEXT PART say what they saw when they fail.
contains() {
    [[ $1 == *"$2"* ]] || { printf 'expected: %s\nin: %s\n' "$2" "$1" && false; }
}

lacks() {
    [[ $1 != *"$2"* ]] || { printf 'unexpected: %s\nin: %s\n' "$2" "$1" && false; }
}

equals() {
    [[ $1 == "$2" ]] || { printf 'expected: %s\n     got: %s\n' "$2" "$1" && false; }
}

# resolved ARGUMENT... prints the arguments that nvcc would get.
resolved() {
    local line
    line=$(nvcc-tuned --tuned-print "$@") || return
    echo "${line#*/nvcc }"
}

# added ARGUMENT... prints only those that follow the user's own.
added() {
    local line word
    line="$(resolved "$@") " || return
    for word; do
        if [[ $word != --tuned-* ]]; then line=${line#*"$word"}; fi
    done
    line=${line#*' '}
    echo "${line% }"
}

# refuses PART ARGUMENT... checks that nvcc-tuned fails, runs nothing and says PART.
refuses() {
    local part=$1
    shift
    run -1 nvcc-tuned --tuned-print "$@"
    contains "$output" 'nvcc-tuned: error: '
    contains "$output" "$part"
}

# write_program FILE: a program with a kernel. It prints VALUE, which is 0 unless a flag sets it.
write_program() {
    cat >"$1" <<'END'
#ifndef VALUE
#define VALUE 0
#endif
extern "C" int printf(const char *, ...);
__global__ void halve(float *x) { x[0] = x[0] / x[1]; }
int main() { printf("%d\n", VALUE); }
END
}

# write_lock SOURCE FLAG [GPU [TOOLKIT]]: a lock file that gives SOURCE one tuned flag.
write_lock() {
    cat >.nvcctune.lock <<END
version: 1
results:
- file: "$1"
  gpu: "${3:-$H100}"
  arch: "sm_90"
  toolkit: "${4:-$(toolkit_version)}"
  speedup: 1.250
  flags:
  - "$2"
complete: true
END
}

# Files may be dated only to the tick of a coarse clock, so a change must wait for the next.
next_tick() { sleep 0.05; }

# holds_code_for FILE sm_NN: it holds machine code for this architecture and for no other.
holds_code_for() { equals "$(python3 "$ROOT/tests/tools/machine_code.py" "$1")" "$2"; }
