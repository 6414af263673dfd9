# fuseopt: the runtime with the rules of patterns/. Their C goes to the build tree.
include(${PROJECT_SOURCE_DIR}/tools/cmake/FusecAddOptimizer.cmake)
file(GLOB_RECURSE patterns CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/patterns/*.fuse)

# What generated C includes, where an installation has it.
foreach(header runtime/match/rules.h common/ops/schema.h common/ops/elem.h
    common/ops/standard_names.inc common/ops/builtins.inc)
  string(REGEX REPLACE "^(runtime|common)/" "" included ${header})
  configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/include/fusec/${included} COPYONLY)
endforeach()

# The files go where fusec looks for its library before it compiles them, so that it knows them as the library.
set(copies ${PROJECT_BINARY_DIR}/share/fusec/patterns)
file(CONFIGURE OUTPUT patterns.list CONTENT "${patterns}")
add_custom_command(OUTPUT patterns.copied
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${copies}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/patterns ${copies}
  COMMAND ${CMAKE_COMMAND} -E touch patterns.copied
  DEPENDS ${patterns} ${CMAKE_CURRENT_BINARY_DIR}/patterns.list VERBATIM)
add_custom_target(library_files DEPENDS patterns.copied)

fusec_add_optimizer(fuseopt PATTERNS ${patterns} NO_STDLIB)
add_dependencies(fuseopt_rules library_files)

# The same rules, compiled, are what `fusec build` links.
set_target_properties(fuseopt_rules PROPERTIES
  OUTPUT_NAME fusec_library ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/fusec)
add_library(fusec::library ALIAS fuseopt_rules)
