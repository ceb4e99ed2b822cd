#!/usr/bin/env bats
# No file runs a command, and a stranger's file does not count.
load ../common

STRANGER=54321

setup() {
    common_setup
    use_cards "$H100:90"
    write_program k.cu
}

@test "nvcc itself does run what a flag holds" {
    "$REAL_NVCC" -E k.cu -Xcompiler '$(touch ran)' >/dev/null
    [ -e ran ]
}

@test "text that a shell would act on is refused from every layer" {
    for flag in '-DA=$(id)' '-DA=`id`' '-Xcompiler=;id' '-Xptxas=-v|id' '-Xcompiler=-Wall&&id' \
        '-Xcompiler=>out' '-I$HOME' '-std=c++17;id' '-DA=x\\"y' '-lm>out' '-Xcompiler=@file'; do
        echo "flags = '$flag'  -w" >.nvcctune
        refuses 'which nvcc would hand to a shell' -c k.cu
        rm .nvcctune
        refuses 'which nvcc would hand to a shell' -c k.cu "--tuned-flags='$flag'"
    done
}

@test "a file may not name a program to run, code to load or a file to write" {
    for flags in '-ccbin ./x' '--compiler-bindir=./x' '-arbin=./x' -run '-optf x' '--ptxas-prefix=./x' \
        '--all-prefix ./x' '-Xcompiler -wrapper,./x' '-Xcompiler=-B.' '-Xcompiler=-fplugin=x' \
        '-Xcompiler "-O2 -specs=x"' '-Xcompiler=--specs=x' '-Xcompiler=-Wl\\,-plugin=x' -fplugin=./x.so \
        '-Xlinker -plugin=x' '-Xptxas -optf=x' '-Xptxas=-o,x' '-Xcicc=-load=x' '-o x' '-MF x' -clean \
        '-Xcompiler=-fuse-ld=x' '-Xcompiler=-fmodule-mapper=x' '-Xarchive=--plugin=x' other.cu; do
        echo "flags = $flags" >.nvcctune
        refuses '.nvcctune:1: a file may not set' -c k.cu
    done
}

@test "the environment may, since it is the user's own" {
    contains "$(NVCC_TUNED_FLAGS='-ccbin g++' added -c k.cu)" '-ccbin g++'
}

@test "ordinary flags pass, and macros keep their text" {
    cat >.nvcctune <<'END'
flags = -lineinfo -std=c++17 -Xptxas=-dlcm=cg,-warn-spills -Xcompiler "-Wall -fno-common" -I"a b"
    -Xcudafe=--diag_suppress=177 -gencode arch=compute_90,code=[sm_90,compute_90]
    '-DVALUE=(1<<3|sizeof("a&touch ran&")>1)'
END
    nvcc-tuned k.cu -o app
    equals "$(./app)" 9
    [ ! -e ran ]
}

@test "profiles and lock files are checked the same way" {
    echo 'host: {safe: [-ccbin=./x]}' >p.yaml
    refuses 'p.yaml:1: a file may not set -ccbin=./x' -c k.cu --tuned-profile=p.yaml
    write_lock k.cu '-Xcompiler=$(touch ran)'
    run -0 nvcc-tuned -ptx k.cu
    contains "$output" 'built without its tuned flags'
    [ ! -e ran ]
}

@test "a directory's name does not reach the shell through the depfile's header" {
    mkdir '$(touch ran)"'
    mv k.cu '$(touch ran)"'
    cd '$(touch ran)"'
    echo 'host = none' >.nvcctune
    XDG_CACHE_HOME=$PWD nvcc-tuned -M k.cu -o k.d
    grep -q .nvcctune k.d
    [ ! -e ran ]
}

@test "a stranger's file is skipped with a warning, unless the source is theirs too" {
    [ "$(id -u)" -eq 0 ] || skip 'only root can give a file away'
    echo 'flags = -DSETTING' >.nvcctune
    echo 'arch: sm_80' >p.yaml
    write_lock k.cu -DRESULT
    chown $STRANGER .nvcctune .nvcctune.lock p.yaml
    run -0 nvcc-tuned --tuned-print -c k.cu
    contains "${lines[0]}" "warning: skipping $PWD/.nvcctune: it does not belong to you"
    contains "${lines[1]}" "warning: skipping $PWD/.nvcctune.lock"
    equals "${lines[2]}" "$REAL_NVCC -c k.cu -arch=sm_90 -O3"
    refuses "p.yaml is not a regular file of yours" -c k.cu --tuned-profile=p.yaml
    chown $STRANGER k.cu
    equals "$(added -c k.cu)" '-DSETTING -arch=sm_90 -DRESULT -O3'
}

@test "a pipe in a file's place is skipped and not waited for" {
    mkfifo .nvcctune .nvcctune.lock
    run -0 timeout 20 nvcc-tuned --tuned-print -c k.cu
    contains "$output" 'it is not a regular file'
}
