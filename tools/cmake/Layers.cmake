# add_layer(NAME FOLDER [USES LAYER...]) builds a folder's C files as the library layer_NAME.
# Its headers are included as "NAME/file.h" and are visible only to the layers that use it, so an include
# against the architecture fails to compile. A program's main.c is left out.
function(add_layer name folder)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  set(window ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${window})
  file(CREATE_LINK ${folder} ${window}/${name} SYMBOLIC)

  add_library(layer_${name} STATIC ${sources})
  set_target_properties(layer_${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(layer_${name} PUBLIC ${window})
  list(TRANSFORM ARG_USES PREPEND layer_)
  target_link_libraries(layer_${name} PUBLIC ${ARG_USES} m)
endfunction()
