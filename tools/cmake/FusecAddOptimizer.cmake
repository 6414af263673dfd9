# fusec_add_optimizer(NAME PATTERNS FILE... [IMPORT_DIRS DIR...] [NO_STDLIB])
#
# Adds the executable NAME: fuseopt with the rules of the given .fuse files and, unless NO_STDLIB, the standard
# ones. The rules themselves are the static library NAME_rules. Editing a file, or one that it imports, rebuilds.
function(fusec_add_optimizer name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "NO_STDLIB" "" "PATTERNS;IMPORT_DIRS")
  if(NOT ARG_PATTERNS OR ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: fusec_add_optimizer(NAME PATTERNS FILE... [IMPORT_DIRS DIR...] [NO_STDLIB])")
  endif()
  set(files "")
  foreach(file IN LISTS ARG_PATTERNS)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    list(APPEND files ${file})
  endforeach()
  set(options "")
  foreach(folder IN LISTS ARG_IMPORT_DIRS)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND options -I ${folder})
  endforeach()
  set(libraries fusec::library fusec::runtime)
  if(ARG_NO_STDLIB)
    list(APPEND options --no-stdlib)
    list(POP_FRONT libraries)
  endif()

  set(out ${CMAKE_CURRENT_BINARY_DIR}/${name}_rules)
  add_custom_command(OUTPUT ${out}/matchers.c ${out}/rules.c
    COMMAND fusec::fusec ${options} ${files} -o ${out} --depfile ${out}/rules.d
    DEPENDS fusec::fusec ${files}
    DEPFILE ${out}/rules.d
    COMMENT "Compiling the rules of ${name}" VERBATIM)
  _fusec_link_optimizer(${name} ${out} "${out}/matchers.c;${out}/rules.c" "${libraries}")
endfunction()

function(_fusec_link_optimizer name out sources libraries)
  add_library(${name}_rules STATIC ${sources})
  target_include_directories(${name}_rules PRIVATE "$<PATH:GET_PARENT_PATH,$<TARGET_FILE_DIR:fusec::fusec>>/include/fusec")
  target_link_libraries(${name}_rules PUBLIC ${libraries})
  # Matchers spend their time in the runtime, so optimizing them harder only slows the build, and with
  # sanitizers any optimizing takes minutes.
  target_compile_options(${name}_rules PRIVATE $<IF:$<BOOL:${FUSEC_SANITIZE}>,-O0,-O1>)

  # An executable needs a source of its own, and main() is in a library.
  file(CONFIGURE OUTPUT ${out}/program.c CONTENT "int main(int argc, char **argv);\n")
  add_executable(${name} ${out}/program.c)
  target_link_libraries(${name} PRIVATE fusec::main ${name}_rules)
endfunction()
