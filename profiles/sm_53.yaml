description: Maxwell in Jetson Nano and TX1
extends: maxwell
arch: sm_53
hardware:
  registers_per_block: 32768
