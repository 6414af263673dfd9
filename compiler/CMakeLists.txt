add_layer(compiler . USES dsl ops)
# What `fusec build` must pass to the C compiler to link with this build's runtime.
target_compile_definitions(layer_compiler PRIVATE
  FUSEC_RUNTIME_FLAGS="$<$<BOOL:${FUSEC_SANITIZE}>:-fsanitize=address,undefined>")
target_compile_definitions(layer_compiler PUBLIC FUSEC_VERSION="${PROJECT_VERSION}")

add_executable(fusec driver/main.c)
target_link_libraries(fusec PRIVATE layer_compiler)
add_executable(fusec::fusec ALIAS fusec)
