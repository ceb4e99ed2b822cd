description: Second-generation Maxwell
extends: maxwell
arch: sm_52
hardware:
  shared_per_sm: 98304
