description: Blackwell Ultra
extends: blackwell
arch: sm_103
hardware:
  fp64_ratio: 64
