# fuseopt: the runtime with the rules of patterns/. Their C goes to the build tree.
include(${PROJECT_SOURCE_DIR}/tools/cmake/FusecAddOptimizer.cmake)
file(GLOB_RECURSE patterns CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/patterns/*.fuse)

# What generated C includes, where an installation has it.
foreach(header runtime/match/rules.h runtime/refute/example/outline.h common/ops/schema.h common/ops/elem.h
    common/ops/standard_names.inc common/ops/builtins.inc)
  string(REGEX REPLACE "^(runtime|common)/" "" included ${header})
  configure_file(${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/include/fusec/${included} COPYONLY)
endforeach()

# Each file's C is compiled by itself, and is rewritten only when it changes. Those of compat/ hold only imports.
set(out ${CMAKE_CURRENT_BINARY_DIR}/fuseopt_rules)
set(sources ${out}/rules.c)
foreach(file IN LISTS patterns)
  cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/patterns)
  cmake_path(REMOVE_EXTENSION file LAST_ONLY)
  string(REPLACE / . stem ${file})
  list(APPEND sources ${out}/matchers/${stem}.c)
endforeach()
list(FILTER sources EXCLUDE REGEX "/compat\\.[^/]*$")

# The files go where fusec looks for its library before it compiles them, so that it knows them as the library.
set(copies ${PROJECT_BINARY_DIR}/share/fusec/patterns)
file(CONFIGURE OUTPUT patterns.list CONTENT "${patterns}")
add_custom_command(OUTPUT patterns.done
  BYPRODUCTS ${sources} ${out}/matchers/operators.h
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${copies}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/patterns ${copies}
  COMMAND fusec::fusec -Werror --no-stdlib ${PROJECT_SOURCE_DIR}/patterns -o ${out}
  COMMAND ${CMAKE_COMMAND} -E touch patterns.done
  DEPENDS fusec::fusec ${patterns} ${CMAKE_CURRENT_BINARY_DIR}/patterns.list
  COMMENT "Compiling the standard rules" VERBATIM)
add_custom_target(library_c DEPENDS patterns.done)

_fusec_link_optimizer(fuseopt ${out} "${sources}" fusec::runtime)
add_dependencies(fuseopt_rules library_c)
if(FUSEC_SANITIZE)
  target_compile_options(fuseopt_rules PRIVATE -O0) # optimizing them would take half of the build
endif()

# The same rules, compiled, are what `fusec build` links.
set_target_properties(fuseopt_rules PROPERTIES
  OUTPUT_NAME fusec_library ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/fusec)
add_library(fusec::library ALIAS fuseopt_rules)
