find_package(PkgConfig REQUIRED)
pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

# One Criterion program per folder of unit/, named after the layer that it tests.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(layer IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS unit/${layer}/*.c)
  add_executable(test_${layer} ${sources})
  target_link_libraries(test_${layer} PRIVATE layer_${layer} PkgConfig::CRITERION)
  add_test(NAME unit_${layer} COMMAND test_${layer})
  set_tests_properties(unit_${layer} PROPERTIES
    LABELS unit
    FAIL_REGULAR_EXPRESSION "Tested: 0 "
    ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1;UBSAN_OPTIONS=halt_on_error=1")
endforeach()
