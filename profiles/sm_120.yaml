description: Desktop Blackwell
extends: blackwell
arch: sm_120
hardware:
  threads_per_sm: 1536
  blocks_per_sm: 24
  shared_per_sm: 102400
  shared_per_block_optin: 101376
  fp64_ratio: 64
