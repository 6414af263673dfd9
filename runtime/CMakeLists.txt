add_layer(graph graph USES ops)
add_subdirectory(io)
add_layer(shape shape USES graph)
add_layer(eval eval USES graph)
add_layer(passes passes USES shape eval)
add_layer(match match USES shape eval)
add_layer(show show USES match)
add_layer(api api USES io passes show)
target_include_directories(layer_api PUBLIC include)
target_compile_definitions(layer_api PRIVATE FUSEC_VERSION="${PROJECT_VERSION}")

# The build tree has the layout of an installation, so that fusec finds these files beside itself in both.
configure_file(include/fusec.h ${PROJECT_BINARY_DIR}/include/fusec.h COPYONLY)

# Turns a system's static library into one object file, which can then be a member of our archive.
function(bundle_library archive object)
  add_custom_command(OUTPUT ${object}
    COMMAND ${CMAKE_LINKER} -r --whole-archive ${archive} -o ${object}
    DEPENDS ${archive} VERBATIM)
  target_sources(fusec_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${object})
endfunction()

# All that an optimizer needs besides its rules and its main, so that linking one asks for nothing but libm.
add_library(fusec_runtime STATIC)
foreach(layer support ops graph io shape eval passes match show api)
  target_sources(fusec_runtime PRIVATE $<TARGET_OBJECTS:layer_${layer}>)
  add_dependencies(fusec_runtime layer_${layer})
endforeach()
target_sources(fusec_runtime PRIVATE $<TARGET_OBJECTS:onnx_schema>)
bundle_library(${PROTOBUF_C_LIBRARY} protobuf-c.o)
bundle_library(${JANSSON_LIBRARY} jansson.o)
target_link_libraries(fusec_runtime INTERFACE m)
target_include_directories(fusec_runtime INTERFACE ${PROJECT_BINARY_DIR}/include)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_library(fuseopt_main STATIC ${cli_sources})
target_link_libraries(fuseopt_main PUBLIC fusec_runtime)
target_include_directories(fuseopt_main PRIVATE ${PROJECT_SOURCE_DIR}/common)

set_target_properties(fusec_runtime PROPERTIES LINKER_LANGUAGE C)
set_target_properties(fusec_runtime fuseopt_main PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/fusec)
add_library(fusec::runtime ALIAS fusec_runtime)
add_library(fusec::main ALIAS fuseopt_main)

# The main of the program that `fusec test` links.
add_layer(tester tester USES api)
set_target_properties(layer_tester PROPERTIES
  OUTPUT_NAME fusec_tester ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/fusec)

# And of the one that `fusec refute` links.
add_layer(refute refute USES tester)
set_target_properties(layer_refute PROPERTIES
  OUTPUT_NAME fusec_refute ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/fusec)
