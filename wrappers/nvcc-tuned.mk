# For GNU Make. Include it at the end of a Makefile, or leave the Makefile alone and run
#   make -f Makefile -f PREFIX/share/nvcc-tuned/wrappers/nvcc-tuned.mk

NVCC_TUNED := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../../../bin/nvcc-tuned)
NVCC := $(NVCC_TUNED)
CUDA_NVCC := $(NVCC_TUNED)
CUDACXX := $(NVCC_TUNED)

# The settings and lock files in this directory and above it.
nvcc_tuned_files_in = $(wildcard $1/.nvcctune $1/.nvcctune.lock) \
    $(if $(findstring /,$1),$(call nvcc_tuned_files_in,$(patsubst %/,%,$(dir $1))))
NVCC_TUNED_FILES := $(strip $(call nvcc_tuned_files_in,$(if $(word 2,$(CURDIR)),.,$(CURDIR))))

# Rebuild when they change, depfiles or not (GNU Make 4.3). The first line covers targets that the
# Makefile names, the second the objects that its pattern rules make in this directory.
.EXTRA_PREREQS += $(NVCC_TUNED_FILES)
$(wildcard *.o): .EXTRA_PREREQS += $(NVCC_TUNED_FILES)
