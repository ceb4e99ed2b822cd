description: Ampere in Jetson Orin
extends: ampere
arch: sm_87
hardware:
  threads_per_sm: 1536
  blocks_per_sm: 16
  fp64_ratio: 64
