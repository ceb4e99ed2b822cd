description: Desktop Pascal
extends: pascal
arch: sm_61
hardware:
  shared_per_sm: 98304
  fp64_ratio: 32
