# An ordinary CUDA Makefile, which knows nothing of nvcc-tuned:
#   make CUDA_NVCC=nvcc-tuned
CUDA_NVCC ?= nvcc

OBJECTS = main.o normalise.o

normalise: $(OBJECTS)
	$(CUDA_NVCC) $(NVCCFLAGS) -o $@ $(OBJECTS)

%.o: %.cu
	$(CUDA_NVCC) $(NVCCFLAGS) -MMD -c -o $@ $<

clean:
	rm -f normalise $(OBJECTS) $(OBJECTS:.o=.d)

.PHONY: clean
-include $(OBJECTS:.o=.d)
