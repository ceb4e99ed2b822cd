description: Turing
extends: generic
arch: sm_75
hardware:
  registers_per_sm: 65536
  registers_per_block: 65536
  registers_per_thread: 255
  threads_per_sm: 1024
  threads_per_block: 1024
  blocks_per_sm: 16
  warp_size: 32
  shared_per_sm: 65536
  shared_per_block: 49152
  shared_per_block_optin: 65536
  shared_reserved_per_block: 0
  fp64_ratio: 32
