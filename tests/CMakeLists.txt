# unit/FOLDER_TOPIC.c is a cmocka program for the library of src/FOLDER.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  string(REGEX MATCH "^[a-z]+" folder ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${folder} dep::cmocka)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
