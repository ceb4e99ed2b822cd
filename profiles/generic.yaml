# Every profile extends this one, directly or not.
description: No card in particular; adds no architecture
precision:
  ieee: []
  sm_1x: [-ftz=true, -prec-div=false, -prec-sqrt=false]
  fast: [--use_fast_math]
  strict: [-fmad=false]
host:
  none: []
  safe: [-O3]
  native: [-O3, -Xcompiler=-march=native]
search: {}
