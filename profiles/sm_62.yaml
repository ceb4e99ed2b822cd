description: Pascal in Jetson TX2
extends: pascal
arch: sm_62
hardware:
  registers_per_block: 32768
  fp64_ratio: 32
