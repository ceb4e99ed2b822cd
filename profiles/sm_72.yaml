description: Volta in Jetson Xavier
extends: volta
arch: sm_72
hardware:
  fp64_ratio: 32
