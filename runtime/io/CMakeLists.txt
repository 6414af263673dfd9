include(${PROJECT_SOURCE_DIR}/tools/cmake/OnnxSchema.cmake)
add_layer(io . USES graph)
target_link_libraries(layer_io PRIVATE onnx_schema)
