# One library per folder. The build tree has the layout of an install, so programs run from either.

# add_folder(NAME LIBRARY...) builds every C file in src/NAME as the library NAME.
function(add_folder name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_folder(base dep::xxhash)
