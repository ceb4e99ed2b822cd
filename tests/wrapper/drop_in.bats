#!/usr/bin/env bats
# The wrapper stands in for nvcc: finding it, its output and status, and our own commands.
load ../common

setup() {
    common_setup
    use_cards "$H100:90"
    write_program k.cu
}

# A compiler that prints its name and arguments.
write_fake_nvcc() {
    mkdir -p "$(dirname "$1")"
    printf '#!/bin/sh\necho "%s $*"\n' "$1" >"$1"
    chmod +x "$1"
}

@test "a build is silent and holds the card's code" {
    run -0 nvcc-tuned k.cu -o app
    equals "$output" ''
    equals "$(./app)" 0
    holds_code_for app sm_90
}

@test "failures have nvcc's own status and message" {
    echo 'int main() { return missing; }' >bad.cu
    for flags in '-c bad.cu' '-c absent.cu' '--no-such-option k.cu' '' 'k.cu -o' 'k.cu -optf absent' '@file k.cu'; do
        read -ra words <<<"$flags"
        run "$REAL_NVCC" "${words[@]}"
        local expected=$output expected_status=$status
        [ "$status" -ne 0 ]
        run "-$expected_status" nvcc-tuned "${words[@]}"
        equals "$(grep -v 'Support for offline' <<<"$output")" "$(grep -v 'Support for offline' <<<"$expected")"
    done
}

@test "the wrapper becomes nvcc, so signals reach it" {
    printf '#!/bin/sh\ncase $1 in -c) echo $$ >pid; kill -TERM $$;; esac\n' >suicidal
    chmod +x suicidal
    nvcc-tuned --tuned-nvcc=./suicidal -c k.cu &
    local pid=$! status=0
    wait $pid || status=$?
    equals "$status" 143
    equals "$(cat pid)" "$pid"
}

@test "--version and -E are nvcc's own, and --help adds ours" {
    equals "$(nvcc-tuned --version)" "$("$REAL_NVCC" --version)"
    equals "$(nvcc-tuned -E k.cu | cksum)" "$("$REAL_NVCC" -E k.cu -arch=sm_90 -O3 | cksum)"
    equals "$(nvcc-tuned --help)" "$("$REAL_NVCC" --help && nvcc-tuned --tuned-help)"
}

@test "an options file that is a pipe is read once and still reaches nvcc" {
    nvcc-tuned -optf <(echo '-DVALUE=7 "-o" app') k.cu
    equals "$(./app)" 7
}

@test "the compiler comes from the setting, CUDA_HOME, CUDA_PATH, then PATH" {
    for place in setting home path on_path; do write_fake_nvcc "$place/bin/nvcc"; done
    export PATH=$PWD/on_path/bin:$PATH CUDA_HOME=$PWD/home CUDA_PATH=$PWD/path
    equals "$(nvcc-tuned --tuned-nvcc=setting/bin/nvcc -V)" 'setting/bin/nvcc -V'
    equals "$(nvcc-tuned --tuned-nvcc=./setting -V)" 'setting/bin/nvcc -V'
    equals "$(nvcc-tuned -V)" 'home/bin/nvcc -V'
    unset CUDA_HOME
    equals "$(nvcc-tuned -V)" 'path/bin/nvcc -V'
    unset CUDA_PATH
    equals "$(nvcc-tuned -V)" 'on_path/bin/nvcc -V'
    refuses 'absent/nvcc is not a CUDA compiler' --tuned-nvcc=absent/nvcc k.cu
}

@test "a lone link to nvcc is followed, since nvcc cannot run through one" {
    mkdir lone
    ln -s "$REAL_NVCC" lone/nvcc
    nvcc-tuned --tuned-nvcc=lone/nvcc -ptx k.cu
    grep -q 'target sm_90' k.ptx
}

@test "a link named nvcc first on PATH does not recurse, even behind a script" {
    unset CUDA_HOME CUDA_PATH
    PATH=$BUILD_DIR/share/nvcc-tuned/wrappers/bin:$(dirname "$REAL_NVCC"):$PATH
    nvcc -ptx k.cu
    grep -q 'target sm_90' k.ptx
    mkdir script
    printf '#!/bin/sh\nexec nvcc-tuned "$@"\n' >script/nvcc
    chmod +x script/nvcc
    PATH=$PWD/script:$PATH NVCC_TUNED_FLAGS=-DVALUE=3 timeout 60 nvcc k.cu -o app
    equals "$(./app)" 3
}

@test "what a toolkit supports is asked once, and again when it changes" {
    printf '#!/bin/sh\necho "$1" >>%q\nexec %q "$@"\n' "$PWD/asked" "$REAL_NVCC" >logging
    chmod +x logging
    export NVCC_TUNED_NVCC=$PWD/logging
    resolved -c k.cu
    rm asked
    resolved -c k.cu
    [ ! -e asked ]
    echo >>logging
    resolved -c k.cu
    grep -q list-gpu-arch asked
}

@test "it works with no HOME, and with a cache that cannot be written" {
    env -u HOME -u XDG_CACHE_HOME nvcc-tuned --tuned-profile=a100 -ptx k.cu
    grep -q 'target sm_80' k.ptx
    run -0 env XDG_CACHE_HOME=/proc/read-only nvcc-tuned --tuned-profile=h100 -ptx -MD k.cu
    grep -q 'target sm_90' k.ptx
}

@test "sources with different settings are compiled apart and linked" {
    echo 'int other() { return VALUE; }' >other.cu
    printf '#include <cstdio>\nint other();\nint main() { printf("%%d %%d", VALUE, other()); }\n' >main.cpp
    printf '[file main.cpp]\nflags = -DVALUE=1\n[file other.cu]\nflags = -DVALUE=2\n' >.nvcctune
    mkdir scratch
    TMPDIR=$PWD/scratch nvcc-tuned main.cpp other.cu -o app
    equals "$(./app)" '1 2'
    equals "$(ls scratch)" ''
    run -0 nvcc-tuned --tuned-print -c main.cpp other.cu
    contains "${lines[0]}" '-c main.cpp -DVALUE=1'
    contains "${lines[1]}" '-c other.cu -DVALUE=2'
    refuses 'compile them in separate commands' -MD main.cpp other.cu
}

@test "precision for CUDA sources alone does not divide a command" {
    printf '[file *.cu]\nprecision = fast\n' >.nvcctune
    equals "$(added main.cpp k.cu)" '--use_fast_math -arch=sm_90 -O3'
}

@test "--tuned-print is read back by a shell as the same words" {
    local awkward="-DTEXT=it's \$(not) \"run\""
    eval "set -- $(nvcc-tuned --tuned-print -c k.cu "$awkward")"
    equals "$4" "$awkward"
}

@test "--tuned-doctor reports the toolkit, the card and a trial build" {
    run -0 nvcc-tuned --tuned-doctor
    contains "$output" "CUDA $(toolkit_version)"
    contains "$output" "$H100, sm_90, GPU-00000000-0000-0000-0000-000000000000"
    contains "$output" 'compiles and links'
    run -1 nvcc-tuned --tuned-doctor --tuned-flags=-ccbin=/absent
    contains "$output" 'building a small program'
    use_cards "$H100:90"
    FAKE_DRIVER_VERSION=11080 run -1 nvcc-tuned --tuned-doctor
    contains "$output" 'update the driver, or set CUDA_HOME to a CUDA 11 toolkit'
}

@test "a misspelt option of ours names the nearest" {
    run -1 nvcc-tuned --tuned-prnt k.cu
    contains "$output" "did you mean '--tuned-print'?"
    refuses "did you mean 'precision'?" --tuned-percision=fast k.cu
    refuses 'has no value' --tuned-precision k.cu
}

@test "NVCC_TUNED_CAPTURE records each compile, and no link" {
    mkdir captured
    echo '-DA=1' >flags
    export NVCC_TUNED_CAPTURE=$PWD/captured
    nvcc-tuned "$REAL_NVCC" -c k.cu -optf flags --tuned-host=none
    nvcc-tuned k.o -o app
    equals "$(tr '\0' ' ' <captured/command-*)" \
        "$PWD --tuned-nvcc=$REAL_NVCC -c k.cu -DA=1 --tuned-host=none --tuned-nvcc=$REAL_NVCC "
}
