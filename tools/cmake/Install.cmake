# libfusec, the installation and its packages. The layout is fixed, since fusec finds its files from its own
# place; nothing holds an absolute path, so an installation can be moved.

# The runtime and the standard rules as one object, in which only the header's functions stay visible.
set(header ${PROJECT_SOURCE_DIR}/runtime/include/fusec.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} declarations)
string(REGEX MATCHALL "fusec_[a-z_]+\\(" functions "${declarations}")
list(TRANSFORM functions REPLACE "\\(" "")
list(TRANSFORM functions PREPEND --undefined= OUTPUT_VARIABLE wanted)
list(TRANSFORM functions PREPEND --keep-global-symbol= OUTPUT_VARIABLE visible)
add_custom_command(OUTPUT libfusec.o
  COMMAND ${CMAKE_LINKER} -r ${wanted} --whole-archive $<TARGET_FILE:fuseopt_rules>
    --no-whole-archive $<TARGET_FILE:fusec_runtime> -o libfusec.o
  COMMAND ${CMAKE_OBJCOPY} ${visible} libfusec.o
  DEPENDS fuseopt_rules fusec_runtime VERBATIM)
add_library(libfusec STATIC ${PROJECT_BINARY_DIR}/libfusec.o)
set_target_properties(libfusec PROPERTIES
  OUTPUT_NAME fusec LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(libfusec INTERFACE ${PROJECT_BINARY_DIR}/include)
target_link_libraries(libfusec INTERFACE m)

include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/fusec)
configure_file(tools/packaging/fusec-config.cmake ${package}/fusec-config.cmake COPYONLY)
configure_file(tools/cmake/FusecAddOptimizer.cmake ${package}/FusecAddOptimizer.cmake COPYONLY)
write_basic_package_version_file(${package}/fusec-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(tools/packaging/fusec.pc.in lib/pkgconfig/fusec.pc @ONLY)
foreach(page fusec fuseopt)
  configure_file(tools/packaging/${page}.1.in share/man/man1/${page}.1 @ONLY)
endforeach()

install(TARGETS fusec fuseopt DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/share
  DESTINATION .)
install(FILES README.md DESTINATION share/doc/fusec)
install(DIRECTORY docs examples DESTINATION share/doc/fusec)
install(DIRECTORY tools/editors DESTINATION share/doc/fusec/tools)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The fusec developers")
set(CPACK_PACKAGE_DESCRIPTION
  "fuseopt fuses and simplifies ONNX models. fusec compiles fusion rules of\nyour own into such an optimizer.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev")
include(CPack)
