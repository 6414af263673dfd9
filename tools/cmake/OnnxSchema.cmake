# The library onnx_schema: the C that protoc-c makes of onnx-ml.proto, with protobuf-c linked statically.
# The schema comes from the onnx Python package, unless -DONNX_PROTO= names a file.
set(ONNX_PROTO "" CACHE FILEPATH "onnx-ml.proto; by default that of the onnx Python package")

function(find_onnx_proto result)
  find_package(Python3 QUIET COMPONENTS Interpreter)
  foreach(python IN ITEMS ${PROJECT_SOURCE_DIR}/.venv/bin/python ${Python3_EXECUTABLE})
    # find_spec does not import the package, so its own dependencies need not be installed.
    execute_process(
      COMMAND ${python} -c "import importlib.util as u; print(u.find_spec('onnx').submodule_search_locations[0])"
      OUTPUT_VARIABLE package OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(EXISTS "${package}/onnx-ml.proto")
      set(${result} "${package}/onnx-ml.proto" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

set(onnx_proto "${ONNX_PROTO}")
if(NOT onnx_proto)
  find_onnx_proto(onnx_proto)
endif()
set(onnx_advice "Run scripts/demo, or `pip install onnx==1.24.0`, or pass -DONNX_PROTO=/path/to/onnx-ml.proto.")
if(NOT EXISTS "${onnx_proto}" OR IS_DIRECTORY "${onnx_proto}")
  message(FATAL_ERROR "The ONNX schema was not found. ${onnx_proto}\n${onnx_advice}")
endif()
file(STRINGS "${onnx_proto}" onnx_newest_type REGEX "^ *INT2 = ")
if(NOT onnx_newest_type)
  message(FATAL_ERROR "${onnx_proto} is too old: IR version 13 (onnx 1.20 or later) is needed.\n${onnx_advice}")
endif()

find_program(PROTOC_C protoc-c)
find_library(PROTOBUF_C_LIBRARY libprotobuf-c.a)
find_path(PROTOBUF_C_INCLUDE protobuf-c/protobuf-c.h)
if(NOT PROTOC_C OR NOT PROTOBUF_C_LIBRARY OR NOT PROTOBUF_C_INCLUDE)
  message(FATAL_ERROR "protobuf-c was not found. Run `apt-get install protobuf-c-compiler libprotobuf-c-dev`.")
endif()

set(onnx_folder ${PROJECT_BINARY_DIR}/schema)
configure_file("${onnx_proto}" ${onnx_folder}/onnx-ml.proto COPYONLY)
add_custom_command(
  OUTPUT ${onnx_folder}/onnx-ml.pb-c.c ${onnx_folder}/onnx-ml.pb-c.h
  COMMAND ${PROTOC_C} --c_out=. onnx-ml.proto
  DEPENDS ${onnx_folder}/onnx-ml.proto
  WORKING_DIRECTORY ${onnx_folder}
  VERBATIM)
add_library(onnx_schema STATIC ${onnx_folder}/onnx-ml.pb-c.c)
target_include_directories(onnx_schema SYSTEM PUBLIC ${onnx_folder} ${PROTOBUF_C_INCLUDE})
target_link_libraries(onnx_schema PUBLIC ${PROTOBUF_C_LIBRARY})
