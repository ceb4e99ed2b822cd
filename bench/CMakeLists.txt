# The benchmarks build these themselves. They are here so that warnings and lint cover them.
add_library(bench_programs OBJECT exec_stub.c idle_compiler.c)
