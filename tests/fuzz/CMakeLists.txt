# add_fuzzer(NAME LIBRARY...) builds fuzz_NAME: with libFuzzer under FUSEC_FUZZ, else as a program that replays
# files. Either way CTest runs it on regressions/NAME.
function(add_fuzzer name)
  add_executable(fuzz_${name} ${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  if(FUSEC_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE replay.c)
  endif()
  file(GLOB inputs CONFIGURE_DEPENDS regressions/${name}/*)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${inputs})
  set_tests_properties(fuzz_${name} PROPERTIES LABELS fuzz TIMEOUT 120)
endfunction()

add_fuzzer(model fuseopt_rules)
if(FUSEC_FUZZ)
  target_sources(fuzz_model PRIVATE model_mutator.c)
  target_link_libraries(fuzz_model PRIVATE layer_io onnx_schema)
endif()

add_fuzzer(rules layer_compiler)
target_compile_definitions(fuzz_rules PRIVATE PATTERNS="${PROJECT_SOURCE_DIR}/patterns")
