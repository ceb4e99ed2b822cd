# A program with relocatable code, and a shared library. LINKED=-dlto optimises the former as it links.
sim: main.o third.o libsums.so
	nvcc $(LINKED) main.o third.o -L. -lsums -Xlinker -rpath=$(CURDIR) -o $@
libsums.so: sums.cu
	nvcc -shared -Xcompiler -fPIC $< -o $@
%.o: %.cu
	nvcc $(LINKED) -dc $<
