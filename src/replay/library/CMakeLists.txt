# The library that the driver loads into the user's program.
set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/kernels.fatbin)
add_custom_command(
  OUTPUT ${fatbin}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin -arch=all-major -Wno-deprecated-gpu-targets
          -I${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o ${fatbin}
  DEPENDS kernels.cu ../compare.h ../../code/element.h
  VERBATIM)
set_source_files_properties(snapshot.c PROPERTIES OBJECT_DEPENDS ${fatbin}
                            COMPILE_DEFINITIONS "KERNELS_FATBIN=\"${fatbin}\"")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(replay_library MODULE ${sources} ${fatbin})
target_link_libraries(replay_library PRIVATE replay gpu ${CMAKE_DL_LIBS} pthread m)
target_link_options(replay_library PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
set_target_properties(replay_library PROPERTIES OUTPUT_NAME replay
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/nvcc-tuned)
install(TARGETS replay_library DESTINATION libexec/nvcc-tuned)
