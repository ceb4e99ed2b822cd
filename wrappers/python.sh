# shellcheck shell=sh
# For PyTorch extensions, CuPy and PyCUDA. With nvcc-tuned on PATH, source this in the project's
# directory, and again after changing a setting.

nvcc_tuned=$(realpath "$(command -v nvcc-tuned)")

# These callers compile in a directory of their own, where a search would not find the project's.
if [ -f .nvcctune ]; then export NVCC_TUNED_CONFIG="$PWD/.nvcctune"; fi

# They look for headers and libraries beside the nvcc on PATH, unless told where the toolkit is.
CUDA_HOME=$("$nvcc_tuned" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's|^#\$ _HERE_=\(.*\)/bin$|\1|p')
export CUDA_HOME CUDA_PATH="$CUDA_HOME"

export PYTORCH_NVCC="$nvcc_tuned"

# CuPy's cache knows nothing of our settings, so each resolved command gets a cache of its own.
export NVCC="$nvcc_tuned"
CUPY_CACHE_DIR=$HOME/.cupy/nvcc-tuned-$("$nvcc_tuned" --tuned-print --cubin kernel.cu | cksum | cut -d ' ' -f 1)
export CUPY_CACHE_DIR

# PyCUDA runs the nvcc on PATH.
export PATH="${nvcc_tuned%/bin/nvcc-tuned}/share/nvcc-tuned/wrappers/bin:$PATH"
unset nvcc_tuned
