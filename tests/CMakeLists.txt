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

find_program(FUSEC_TEST_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/.venv/bin REQUIRED
  DOC "A Python with the packages of scripts/requirements.txt")

# Python takes seconds to start, so one run shares out many files of e2e/ among the cores, in the order given.
function(add_e2e name label)
  list(TRANSFORM ARGN REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/e2e/test_\\0.py" OUTPUT_VARIABLE scripts)
  set(command ${FUSEC_TEST_PYTHON} -m pytest -q -p no:cacheprovider --durations=20
    -n auto --dist loadfile --no-loadscope-reorder ${scripts})
  set(environment FUSEC_BUILD=${PROJECT_BINARY_DIR} FUSEC_SANITIZED=${FUSEC_SANITIZE} PYTHONDONTWRITEBYTECODE=)
  add_test(NAME ${name} COMMAND ${command})
  set_tests_properties(${name} PROPERTIES LABELS "e2e;${label}" ENVIRONMENT "${environment}" RUN_SERIAL ON)
  if(NOT FUSEC_SANITIZE)
    # The tests that opened a session run again on the oldest release that we promise.
    list(APPEND environment FUSEC_ORT_USERS=${CMAKE_CURRENT_BINARY_DIR}/${name}.ort-users)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" FIXTURES_SETUP ${name})
    add_test(NAME ${name}_ort-1.24 COMMAND ${command})
    set_tests_properties(${name}_ort-1.24 PROPERTIES
      LABELS older ENVIRONMENT "${environment};FUSEC_ORT=ort-1.24" FIXTURES_REQUIRED ${name} RUN_SERIAL ON)
  endif()
endfunction()

set(quick_topics attention embeddings exports norms folding cli files inlining opset_raising)
# These come first, so that no core idles at the end.
set(long_topics install refute docs drafts shapes rule_library released generated_graphs show operator_cases)
file(GLOB topics CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/e2e e2e/test_*.py)
list(TRANSFORM topics REPLACE "^test_(.*)\\.py$" "\\1")
list(REMOVE_ITEM topics ${quick_topics} ${long_topics})
list(PREPEND topics ${long_topics})
if(FUSEC_SANITIZE)
  # A sanitized build is not for installing, and the others test Python, the manual and other people's runtimes.
  list(FILTER topics EXCLUDE REGEX
    "^(install|docs|python|verify.*|runtimes|mutation|fused_sites|generated_graphs|target_limits|includes|editors)$")
endif()
add_e2e(e2e_quick quick ${quick_topics})
add_e2e(e2e_rest rest ${topics})
