#!/usr/bin/env bats
# shellcheck disable=SC2154
# What only a real card can show of single programs.

load ../common
load ../tune/double
load card

setup() { card_setup; }

# same_output_with RECIPE FILE: the rewritten program prints what the plain one does.
same_output_with() {
    [ -e expected ] || { nvcc-tuned --tuned-results=off "$2" -o plain && ./plain >expected; }
    force "$1" "$2"
    nvcc-tuned -v "$2" -o rewritten 2>&1 | grep '(tuned'
    ./rewritten | cmp expected -
}

@test "specialised kernels give the same bits on arguments that hit and miss their guards" {
    local shape=arg1+0.align=16,arg3+0.u8=253,arg3+1.u8=0,arg3+2.u16=5,arg3+4.u32=1067450368,arg3+8.u64=7,block.x=128,grid.x=8
    local guards="when=arg2+0.u32=96,$shape when=arg2+0.u32=200,$shape"
    same_output_with "specialise=late load-cache=cs ballast=fma2 $guards" constructs.cu
    same_output_with "specialise=early vectorise=on ballast=alu2 $guards" constructs.cu
}

@test "so do the kernels of Thrust" {
    same_output_with 'specialise=late when=grid.x=1,grid.y=1 when=block.x=128' thrust.cu
}

@test "each kind of memory and launch is replayed, and a graph falls back" {
    nvcc-tuned coverage.cu -o plain
    search 'specialise: [early]' 'ballast: [alu1, alu2]'
    nvcc-tuned --autotune coverage.cu --json result.json --tuned-profile=./small.yaml --budget 45s
    equals "$(result 'len(k), [name for name in k if k[name]["method"] != "replay"]')" "(11, ['graphed'])"
    equals "$(result '{c(name, "specialise=early")["error"]["kind"] for name in k}')" "{'identical'}"
    force 'specialise=early when=block.x=256' coverage.cu
    nvcc-tuned coverage.cu -o tuned
    equals "$(./tuned)" "$(./plain)"
    equals "$(./tuned 50)" "$(./plain 50)"
}

@test "a candidate that faults or hangs the card costs only itself" {
    search 'restrict: [on]' 'load-cache: [cs]' 'store-cache: [cs]'
    nvcc-tuned --autotune faults.cu --json result.json --tuned-profile=./small.yaml --budget 1m
    contains "$(result 'c("faulting", "restrict=on")["reason"]')" CUDA_ERROR_ILLEGAL_ADDRESS
    equals "$(result 'c("hanging", "restrict=on")["reason"]')" 'it hung'
    equals "$(result 'k["hanging"]["method"], c("hanging", "store-cache=cs")["error"]["kind"]')" "('replay', 'identical')"
}

@test "a candidate that exhausts the card's memory costs only itself" {
    nvcc-tuned --autotune memory.cu --launch 'shuffle<<<1, 32>>>(float[32], 64)' \
        --param SCRATCH=130000,128 --search macros --json result.json
    contains "$(result '[c["reason"] for c in r["configurations"] if "130000" in c["settings"]]')" CUDA_ERROR_OUT_OF_MEMORY
    equals "$(result '[c["speedup"] is not None for c in r["configurations"] if "128" in c["settings"]]')" '[True]'
}

@test "a program that leaves no room for a copy of its memory is timed in whole builds" {
    search 'unroll: [less]'
    run -0 nvcc-tuned --autotune memory.cu --json result.json --tuned-profile=./small.yaml -- hold
    contains "$(result 'r["notes"]')" 'no room for a copy'
    equals "$(result 'k["shuffle"]["method"]')" 'whole builds'
}

@test "threads in another order give the same bits, and quick division the same ten digits" {
    local launch=when=block.x=32,block.y=8,block.z=1,grid.x=63,grid.y=250,grid.z=1
    same_output_with "specialise=late thread-order=y32 double-div=approx $launch" columns.cu
    equals "$(./rewritten 777)" "$(./plain 777)"
}
