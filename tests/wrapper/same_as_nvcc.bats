#!/usr/bin/env bats
load ../common

@test "2,000 generated command lines give nvcc's stages, but for what -v declares" {
    use_cards 'NVIDIA H100 PCIe:90;NVIDIA A100-SXM4-40GB:80'
    python3 "$BATS_TEST_DIRNAME/same_as_nvcc.py" "$REAL_NVCC" --count 2000 --seed 1
}
