find_package(BISON 3.8 REQUIRED)
find_package(FLEX 2.6 REQUIRED)
set(here ${CMAKE_CURRENT_BINARY_DIR})
bison_target(parser parser.y ${here}/parser.c DEFINES_FILE ${here}/parser.h COMPILE_FLAGS "-Wall -Werror")
flex_target(lexer lexer.l ${here}/lexer.c)
add_flex_bison_dependency(lexer parser)

add_layer(dsl . USES support)
target_sources(layer_dsl PRIVATE ${BISON_parser_OUTPUTS} ${FLEX_lexer_OUTPUTS})
target_include_directories(layer_dsl PRIVATE ${here})
set_source_files_properties(words.c PROPERTIES OBJECT_DEPENDS ${here}/parser.h)
# bison counts errors in a variable that nothing reads.
set_source_files_properties(${here}/parser.c PROPERTIES COMPILE_OPTIONS -Wno-unused-but-set-variable)
