# fuseopt: the runtime with the rules of patterns/. Their C goes to the build tree.
include(${PROJECT_SOURCE_DIR}/tools/cmake/FusecAddOptimizer.cmake)
file(GLOB_RECURSE patterns CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/patterns/*.fuse)

# What generated C includes, where an installation has it.
foreach(header runtime/match/rules.h common/ops/schema.h common/ops/elem.h
    common/ops/standard_names.inc common/ops/builtins.inc)
  string(REGEX REPLACE "^(runtime|common)/" "" included ${header})
  configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/include/fusec/${included} COPYONLY)
endforeach()

fusec_add_optimizer(fuseopt PATTERNS ${patterns} NO_STDLIB)

# The same rules, compiled and as text, are the standard library of `fusec build`.
set_target_properties(fuseopt_rules PROPERTIES
  OUTPUT_NAME fusec_library ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/fusec)
add_library(fusec::library ALIAS fuseopt_rules)
set(copies ${PROJECT_BINARY_DIR}/share/fusec/patterns)
add_custom_command(TARGET fuseopt_rules POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${copies}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/patterns ${copies} VERBATIM)
