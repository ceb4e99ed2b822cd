# Data files, in the build tree and in an install.

# add_data(DIRECTORY PATTERN...) puts the matching files in PREFIX/DIRECTORY.
function(add_data directory)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  foreach(file ${files})
    configure_file(${file} ${PROJECT_BINARY_DIR}/${directory}/ COPYONLY)
  endforeach()
  install(FILES ${files} DESTINATION ${directory})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/nvcc-tuned/profiles)
add_data(share/nvcc-tuned/profiles profiles/*.yaml)
