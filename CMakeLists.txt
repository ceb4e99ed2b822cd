cmake_minimum_required(VERSION 3.20)
project(nvcc-tuned VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A drop-in driver in front of nvcc that tunes builds for the installed GPU")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(NVCC_TUNED_WERROR "Treat warnings as errors" OFF)
option(NVCC_TUNED_SANITIZE "Build with ASan and UBSan" OFF)
option(NVCC_TUNED_STATIC "Link the wrapper statically, so that it starts sooner" ON)
option(BUILD_TESTING "Build the tests" OFF)

add_compile_definitions(_GNU_SOURCE NVCC_TUNED_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${NVCC_TUNED_WERROR}>:-Werror>)
if(NVCC_TUNED_SANITIZE)
  add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Dependencies.cmake)
add_subdirectory(src)
include(cmake/Install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
