find_package(PkgConfig REQUIRED)
pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

# One Criterion program per folder of unit/, named after the layer that it tests.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(layer IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS unit/${layer}/*.c)
  add_executable(test_${layer} ${sources})
  target_link_libraries(test_${layer} PRIVATE layer_${layer} PkgConfig::CRITERION)
  # Criterion's runner leaks when tests with different time limits run side by side.
  add_test(NAME unit_${layer} COMMAND test_${layer} --jobs=1)
  set_tests_properties(unit_${layer} PROPERTIES
    LABELS unit
    FAIL_REGULAR_EXPRESSION "Tested: 0 "
    ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1;UBSAN_OPTIONS=halt_on_error=1")
endforeach()
# The API is tested as an embedder gets it.
find_package(Threads REQUIRED)
set_property(TARGET test_api PROPERTY LINK_LIBRARIES libfusec PkgConfig::CRITERION Threads::Threads)
target_compile_definitions(test_api PRIVATE TEST_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/models")

# For the tests of the kernels that folding does not use.
add_executable(interpret tools/interpret.c)
target_link_libraries(interpret PRIVATE layer_tester)
set_target_properties(interpret PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# One test per file of e2e/, so that they run side by side.
find_program(FUSEC_TEST_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/.venv/bin REQUIRED
  DOC "A Python with the packages of scripts/requirements.txt")
file(GLOB scripts CONFIGURE_DEPENDS e2e/test_*.py)
if(FUSEC_SANITIZE)
  # A sanitized build is not for installing, and the others test Python, the manual and other people's runtimes.
  list(FILTER scripts EXCLUDE REGEX "/test_(install|docs|python|verify.*|runtimes|mutation|fused_sites|generated_graphs|target_limits|includes|editors)\\.py$")
endif()
set(quick_tests attention cli embeddings exports files folding inlining norms opset_raising)
set(long_tests install fusec_build docs rule_library random_graphs runtimes)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM topic)
  string(REGEX REPLACE "^test_" "" topic ${topic})
  set(name e2e_${topic})
  set(command ${FUSEC_TEST_PYTHON} -m pytest -q -p no:cacheprovider ${script})
  set(environment FUSEC_BUILD=${PROJECT_BINARY_DIR} FUSEC_SANITIZED=${FUSEC_SANITIZE})
  add_test(NAME ${name} COMMAND ${command})
  set_tests_properties(${name} PROPERTIES LABELS e2e ENVIRONMENT "${environment}")
  if(topic IN_LIST quick_tests)
    set_property(TEST ${name} APPEND PROPERTY LABELS quick)
  elseif(topic IN_LIST long_tests)
    # Started first, so that no core idles at the end.
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
  if(NOT FUSEC_SANITIZE)
    # The tests that opened a session run again on the oldest release that we promise. Status 5: there were none.
    list(APPEND environment FUSEC_ORT_USERS=${CMAKE_CURRENT_BINARY_DIR}/${name}.ort-users)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" FIXTURES_SETUP ${name})
    add_test(NAME ${name}_ort-1.24 COMMAND ${command})
    set_tests_properties(${name}_ort-1.24 PROPERTIES
      LABELS older ENVIRONMENT "${environment};FUSEC_ORT=ort-1.24" FIXTURES_REQUIRED ${name} SKIP_RETURN_CODE 5)
  endif()
endforeach()
