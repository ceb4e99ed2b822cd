description: Ada Lovelace
extends: generic
arch: sm_89
hardware:
  registers_per_sm: 65536
  registers_per_block: 65536
  registers_per_thread: 255
  threads_per_sm: 1536
  threads_per_block: 1024
  blocks_per_sm: 24
  warp_size: 32
  shared_per_sm: 102400
  shared_per_block: 49152
  shared_per_block_optin: 101376
  shared_reserved_per_block: 1024
  fp64_ratio: 64
