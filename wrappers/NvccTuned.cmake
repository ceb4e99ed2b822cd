# For CMake. Include it before project(), or leave the project alone and configure it with
#   -DCMAKE_PROJECT_INCLUDE_BEFORE=PREFIX/share/nvcc-tuned/wrappers/NvccTuned.cmake
include_guard(GLOBAL)

get_filename_component(NVCC_TUNED "${CMAKE_CURRENT_LIST_DIR}/../../../bin/nvcc-tuned" ABSOLUTE)
set(CMAKE_CUDA_COMPILER "${NVCC_TUNED}" CACHE FILEPATH "CUDA compiler")
if(NOT CMAKE_CUDA_COMPILER MATCHES "nvcc-tuned$")
  message(FATAL_ERROR "CMAKE_CUDA_COMPILER is already ${CMAKE_CUDA_COMPILER}. Configure a new "
                      "build directory without it, and name a toolkit in CUDA_HOME.")
endif()

# For projects that use FindCUDA.
set(ENV{CUDA_NVCC_EXECUTABLE} "${NVCC_TUNED}")

# CMake would fix the architecture now. Left off, it follows the card and the profile.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES OFF CACHE STRING "CUDA architectures")
endif()

# Depfiles report a change to these files. This reports one that appears, as after `git pull`.
file(GLOB nvcc_tuned_files CONFIGURE_DEPENDS "${CMAKE_SOURCE_DIR}/.nvcctune"
     "${CMAKE_SOURCE_DIR}/.nvcctune.lock")
list(LENGTH nvcc_tuned_files nvcc_tuned_count)
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-DNVCC_TUNED_FILES=${nvcc_tuned_count}>)

# nvcc_tuned_add_autotune(NAME TARGET program [ARGS argument...] [OPTIONS option...])
# Adds the target NAME, which tunes `program` as run with ARGS. OPTIONS go to --autotune.
function(nvcc_tuned_add_autotune name)
  cmake_parse_arguments(PARSE_ARGV 1 tune "" TARGET "ARGS;OPTIONS")
  _nvcc_tuned_shell_line(build "${CMAKE_COMMAND}" --build "${CMAKE_BINARY_DIR}" --config $<CONFIG>
                         --target ${tune_TARGET})
  _nvcc_tuned_shell_line(app $<TARGET_FILE:${tune_TARGET}> ${tune_ARGS})
  add_custom_target(${name}
                    COMMAND "${NVCC_TUNED}" --autotune --build "${build}" --app "${app}" ${tune_OPTIONS}
                    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" USES_TERMINAL VERBATIM)
  add_dependencies(${name} ${tune_TARGET})
endfunction()

function(_nvcc_tuned_shell_line variable)
  list(TRANSFORM ARGN REPLACE "'" "'\\\\''")
  list(JOIN ARGN "' '" line)
  set(${variable} "'${line}'" PARENT_SCOPE)
endfunction()
