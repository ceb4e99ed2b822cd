description: Blackwell in Jetson Thor
extends: blackwell
arch: sm_110
hardware:
  threads_per_sm: 1536
  blocks_per_sm: 24
  fp64_ratio: 64
