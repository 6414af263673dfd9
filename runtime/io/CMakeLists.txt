add_layer(io . USES graph)
