// Written by tools/generators/write_op_table.py from the schemas of onnx 1.24.0. Do not edit.
const int NEWEST_OPSET = 29;
static const OpSchema Abs_versions[] = {
    VERSION(Abs, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Abs, 6, false, 1, 1, OPERANDS(ONE(X, 1, 0x3cfe)), OPERANDS(ONE(Y, 1, 0x3cfe)), NONE),
    VERSION(Abs, 13, false, 1, 1, OPERANDS(ONE(X, 1, 0x13cfe)), OPERANDS(ONE(Y, 1, 0x13cfe)), NONE),
};
static const OpSchema Acos_versions[] = {
    VERSION(Acos, 7, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Acos, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema Acosh_versions[] = {
    VERSION(Acosh, 9, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Acosh, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema Add_versions[] = {
    VERSION(Add, 1, false, 2, 1, OPERANDS(ONE(A, 1, 0xc02), ONE(B, 1, 0xc02)), OPERANDS(ONE(C, 1, 0xc02)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0), TAKES(consumed_inputs, INTS))),
    VERSION(Add, 6, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cc2), ONE(B, 1, 0x3cc2)), OPERANDS(ONE(C, 1, 0x3cc2)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0))),
    VERSION(Add, 7, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cc2), ONE(B, 1, 0x3cc2)), OPERANDS(ONE(C, 1, 0x3cc2)), NONE),
    VERSION(Add, 13, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cc2), ONE(B, 1, 0x13cc2)), OPERANDS(ONE(C, 1, 0x13cc2)), NONE),
    VERSION(Add, 14, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cfe), ONE(B, 1, 0x13cfe)), OPERANDS(ONE(C, 1, 0x13cfe)), NONE),
};
static const OpSchema AffineGrid_versions[] = {
    VERSION(AffineGrid, 20, false, 2, 1, OPERANDS(ONE(theta, 1, 0x10c02), ONE(size, 2, 0x80)), OPERANDS(ONE(grid, 1, 0x10c02)), ATTRS(NUMBER(align_corners, INT, 0))),
};
static const OpSchema And_versions[] = {
    VERSION(And, 1, false, 2, 1, OPERANDS(ONE(A, 1, 0x200), ONE(B, 1, 0x200)), OPERANDS(ONE(C, 2, 0x200)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0))),
    VERSION(And, 7, false, 2, 1, OPERANDS(ONE(A, 1, 0x200), ONE(B, 1, 0x200)), OPERANDS(ONE(C, 2, 0x200)), NONE),
};
static const OpSchema ArgMax_versions[] = {
    VERSION(ArgMax, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cfe)), OPERANDS(ONE(reduced, 0, 0x80)), ATTRS(NUMBER(axis, INT, 0), NUMBER(keepdims, INT, 1))),
    VERSION(ArgMax, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cfe)), OPERANDS(ONE(reduced, 0, 0x80)), ATTRS(NUMBER(axis, INT, 0), NUMBER(keepdims, INT, 1))),
    VERSION(ArgMax, 12, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cfe)), OPERANDS(ONE(reduced, 0, 0x80)), ATTRS(NUMBER(axis, INT, 0), NUMBER(keepdims, INT, 1), NUMBER(select_last_index, INT, 0))),
    VERSION(ArgMax, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cfe)), OPERANDS(ONE(reduced, 0, 0x80)), ATTRS(NUMBER(axis, INT, 0), NUMBER(keepdims, INT, 1), NUMBER(select_last_index, INT, 0))),
};
static const OpSchema ArgMin_versions[] = {
    VERSION(ArgMin, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cfe)), OPERANDS(ONE(reduced, 0, 0x80)), ATTRS(NUMBER(axis, INT, 0), NUMBER(keepdims, INT, 1))),
    VERSION(ArgMin, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cfe)), OPERANDS(ONE(reduced, 0, 0x80)), ATTRS(NUMBER(axis, INT, 0), NUMBER(keepdims, INT, 1))),
    VERSION(ArgMin, 12, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cfe)), OPERANDS(ONE(reduced, 0, 0x80)), ATTRS(NUMBER(axis, INT, 0), NUMBER(keepdims, INT, 1), NUMBER(select_last_index, INT, 0))),
    VERSION(ArgMin, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cfe)), OPERANDS(ONE(reduced, 0, 0x80)), ATTRS(NUMBER(axis, INT, 0), NUMBER(keepdims, INT, 1), NUMBER(select_last_index, INT, 0))),
};
static const OpSchema Asin_versions[] = {
    VERSION(Asin, 7, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Asin, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema Asinh_versions[] = {
    VERSION(Asinh, 9, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Asinh, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema Atan_versions[] = {
    VERSION(Atan, 7, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Atan, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema Atanh_versions[] = {
    VERSION(Atanh, 9, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Atanh, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema Attention_versions[] = {
    VERSION(Attention, 23, false, 3, 1, OPERANDS(ONE(Q, 1, 0x10c02), ONE(K, 1, 0x10c02), ONE(V, 2, 0x10c02), MAYBE(attn_mask, 3, 0x13efe), MAYBE(past_key, 1, 0x10c02), MAYBE(past_value, 2, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02), MAYBE(present_key, 1, 0x10c02), MAYBE(present_value, 2, 0x10c02), MAYBE(qk_matmul_output, 1, 0x10c02)), ATTRS(NUMBER(is_causal, INT, 0), TAKES(kv_num_heads, INT), TAKES(q_num_heads, INT), NUMBER(qk_matmul_output_mode, INT, 0), TAKES(scale, FLOAT), NUMBER(softcap, FLOAT, 0.0), TAKES(softmax_precision, INT))),
    VERSION(Attention, 24, false, 3, 1, OPERANDS(ONE(Q, 1, 0x10c02), ONE(K, 1, 0x10c02), ONE(V, 2, 0x10c02), MAYBE(attn_mask, 3, 0x13efe), MAYBE(past_key, 1, 0x10c02), MAYBE(past_value, 2, 0x10c02), MAYBE(nonpad_kv_seqlen, 0, 0x80)), OPERANDS(ONE(Y, 1, 0x10c02), MAYBE(present_key, 1, 0x10c02), MAYBE(present_value, 2, 0x10c02), MAYBE(qk_matmul_output, 1, 0x10c02)), ATTRS(NUMBER(is_causal, INT, 0), TAKES(kv_num_heads, INT), TAKES(q_num_heads, INT), NUMBER(qk_matmul_output_mode, INT, 0), TAKES(scale, FLOAT), NUMBER(softcap, FLOAT, 0.0), TAKES(softmax_precision, INT))),
    VERSION(Attention, 25, false, 3, 1, OPERANDS(ONE(Q, 1, 0x10c02), ONE(K, 1, 0x10c02), ONE(V, 2, 0x10c02), MAYBE(attn_mask, 3, 0x13efe), MAYBE(past_key, 1, 0x10c02), MAYBE(past_value, 2, 0x10c02), MAYBE(nonpad_kv_seqlen, 0, 0x80)), OPERANDS(ONE(Y, 1, 0x10c02), MAYBE(present_key, 1, 0x10c02), MAYBE(present_value, 2, 0x10c02), MAYBE(qk_matmul_output, 1, 0x10c02)), ATTRS(NUMBER(is_causal, INT, 0), TAKES(kv_num_heads, INT), NUMBER(left_window_size, INT, -1), TAKES(q_num_heads, INT), NUMBER(qk_matmul_output_mode, INT, 0), NUMBER(right_window_size, INT, -1), TAKES(scale, FLOAT), NUMBER(softcap, FLOAT, 0.0), TAKES(softmax_precision, INT))),
};
static const OpSchema AveragePool_versions[] = {
    VERSION(AveragePool, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), NEEDS(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(AveragePool, 7, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), NUMBER(count_include_pad, INT, 0), NEEDS(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(AveragePool, 10, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), NUMBER(ceil_mode, INT, 0), NUMBER(count_include_pad, INT, 0), NEEDS(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(AveragePool, 11, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), NUMBER(ceil_mode, INT, 0), NUMBER(count_include_pad, INT, 0), NEEDS(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(AveragePool, 19, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), NUMBER(ceil_mode, INT, 0), NUMBER(count_include_pad, INT, 0), TAKES(dilations, INTS), NEEDS(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(AveragePool, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(WORD(auto_pad, "NOTSET"), NUMBER(ceil_mode, INT, 0), NUMBER(count_include_pad, INT, 0), TAKES(dilations, INTS), NEEDS(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
};
static const OpSchema BatchNormalization_versions[] = {
    VERSION(BatchNormalization, 1, false, 5, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(scale, 1, 0xc02), ONE(B, 1, 0xc02), ONE(mean, 1, 0xc02), ONE(var, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02), MAYBE(mean, 1, 0xc02), MAYBE(var, 1, 0xc02), MAYBE(saved_mean, 1, 0xc02), MAYBE(saved_var, 1, 0xc02)), ATTRS(NEEDS(consumed_inputs, INTS), NUMBER(epsilon, FLOAT, 9.999999747378752e-06), NUMBER(is_test, INT, 0), NUMBER(momentum, FLOAT, 0.8999999761581421), NUMBER(spatial, INT, 1))),
    VERSION(BatchNormalization, 6, false, 5, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(scale, 1, 0xc02), ONE(B, 1, 0xc02), ONE(mean, 1, 0xc02), ONE(var, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02), MAYBE(mean, 1, 0xc02), MAYBE(var, 1, 0xc02), MAYBE(saved_mean, 1, 0xc02), MAYBE(saved_var, 1, 0xc02)), ATTRS(NUMBER(epsilon, FLOAT, 9.999999747378752e-06), NUMBER(is_test, INT, 0), NUMBER(momentum, FLOAT, 0.8999999761581421), NUMBER(spatial, INT, 1))),
    VERSION(BatchNormalization, 7, false, 5, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(scale, 1, 0xc02), ONE(B, 1, 0xc02), ONE(mean, 1, 0xc02), ONE(var, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02), MAYBE(mean, 1, 0xc02), MAYBE(var, 1, 0xc02), MAYBE(saved_mean, 1, 0xc02), MAYBE(saved_var, 1, 0xc02)), ATTRS(NUMBER(epsilon, FLOAT, 9.999999747378752e-06), NUMBER(momentum, FLOAT, 0.8999999761581421), NUMBER(spatial, INT, 1))),
    VERSION(BatchNormalization, 9, false, 5, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(scale, 1, 0xc02), ONE(B, 1, 0xc02), ONE(mean, 1, 0xc02), ONE(var, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02), MAYBE(mean, 1, 0xc02), MAYBE(var, 1, 0xc02), MAYBE(saved_mean, 1, 0xc02), MAYBE(saved_var, 1, 0xc02)), ATTRS(NUMBER(epsilon, FLOAT, 9.999999747378752e-06), NUMBER(momentum, FLOAT, 0.8999999761581421))),
    VERSION(BatchNormalization, 14, false, 5, 1, OPERANDS(ONE(X, 1, 0x10c02), ONE(scale, 1, 0x10c02), ONE(B, 1, 0x10c02), ONE(input_mean, 2, 0x10c02), ONE(input_var, 2, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02), MAYBE(running_mean, 2, 0x10c02), MAYBE(running_var, 2, 0x10c02)), ATTRS(NUMBER(epsilon, FLOAT, 9.999999747378752e-06), NUMBER(momentum, FLOAT, 0.8999999761581421), NUMBER(training_mode, INT, 0))),
    VERSION(BatchNormalization, 15, false, 5, 1, OPERANDS(ONE(X, 1, 0x10c02), ONE(scale, 2, 0x10c02), ONE(B, 2, 0x10c02), ONE(input_mean, 3, 0x10c02), ONE(input_var, 3, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02), MAYBE(running_mean, 3, 0x10c02), MAYBE(running_var, 3, 0x10c02)), ATTRS(NUMBER(epsilon, FLOAT, 9.999999747378752e-06), NUMBER(momentum, FLOAT, 0.8999999761581421), NUMBER(training_mode, INT, 0))),
};
static const OpSchema Bernoulli_versions[] = {
    VERSION(Bernoulli, 15, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 2, 0x13efe)), ATTRS(TAKES(dtype, INT), TAKES(seed, FLOAT))),
    VERSION(Bernoulli, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 2, 0x13efe)), ATTRS(TAKES(dtype, INT), TAKES(seed, FLOAT))),
};
static const OpSchema BitCast_versions[] = {
    VERSION(BitCast, 26, false, 1, 1, OPERANDS(ONE(input, 1, 0x7fffefe)), OPERANDS(ONE(output, 2, 0x7fffefe)), ATTRS(NEEDS(to, INT))),
};
static const OpSchema BitShift_versions[] = {
    VERSION(BitShift, 11, false, 2, 1, OPERANDS(ONE(X, 1, 0x3014), ONE(Y, 1, 0x3014)), OPERANDS(ONE(Z, 1, 0x3014)), ATTRS(NEEDS(direction, STRING))),
    VERSION(BitShift, 28, false, 2, 1, OPERANDS(ONE(X, 1, 0x30fc), ONE(Y, 1, 0x30fc)), OPERANDS(ONE(Z, 1, 0x30fc)), ATTRS(NEEDS(direction, STRING))),
};
static const OpSchema BitwiseAnd_versions[] = {
    VERSION(BitwiseAnd, 18, false, 2, 1, OPERANDS(ONE(A, 1, 0x30fc), ONE(B, 1, 0x30fc)), OPERANDS(ONE(C, 1, 0x30fc)), NONE),
};
static const OpSchema BitwiseNot_versions[] = {
    VERSION(BitwiseNot, 18, false, 1, 1, OPERANDS(ONE(X, 1, 0x30fc)), OPERANDS(ONE(Y, 1, 0x30fc)), NONE),
};
static const OpSchema BitwiseOr_versions[] = {
    VERSION(BitwiseOr, 18, false, 2, 1, OPERANDS(ONE(A, 1, 0x30fc), ONE(B, 1, 0x30fc)), OPERANDS(ONE(C, 1, 0x30fc)), NONE),
};
static const OpSchema BitwiseXor_versions[] = {
    VERSION(BitwiseXor, 18, false, 2, 1, OPERANDS(ONE(A, 1, 0x30fc), ONE(B, 1, 0x30fc)), OPERANDS(ONE(C, 1, 0x30fc)), NONE),
};
static const OpSchema BlackmanWindow_versions[] = {
    VERSION(BlackmanWindow, 17, false, 1, 1, OPERANDS(ONE(size, 1, 0xc0)), OPERANDS(ONE(output, 2, 0x13cfe)), ATTRS(NUMBER(output_datatype, INT, 1), NUMBER(periodic, INT, 1))),
};
static const OpSchema Cast_versions[] = {
    VERSION(Cast, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0x3efe)), OPERANDS(ONE(output, 2, 0x3efe)), ATTRS(NEEDS(to, STRING))),
    VERSION(Cast, 6, false, 1, 1, OPERANDS(ONE(input, 1, 0x3efe)), OPERANDS(ONE(output, 2, 0x3efe)), ATTRS(NEEDS(to, INT))),
    VERSION(Cast, 9, false, 1, 1, OPERANDS(ONE(input, 1, 0x3ffe)), OPERANDS(ONE(output, 2, 0x3ffe)), ATTRS(NEEDS(to, INT))),
    VERSION(Cast, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x13ffe)), OPERANDS(ONE(output, 2, 0x13ffe)), ATTRS(NEEDS(to, INT))),
    VERSION(Cast, 19, false, 1, 1, OPERANDS(ONE(input, 1, 0x1f3ffe)), OPERANDS(ONE(output, 2, 0x1f3ffe)), ATTRS(NUMBER(saturate, INT, 1), NEEDS(to, INT))),
    VERSION(Cast, 21, false, 1, 1, OPERANDS(ONE(input, 1, 0x7f3ffe)), OPERANDS(ONE(output, 2, 0x7f3ffe)), ATTRS(NUMBER(saturate, INT, 1), NEEDS(to, INT))),
    VERSION(Cast, 23, false, 1, 1, OPERANDS(ONE(input, 1, 0xff3ffe)), OPERANDS(ONE(output, 2, 0xff3ffe)), ATTRS(NUMBER(saturate, INT, 1), NEEDS(to, INT))),
    VERSION(Cast, 24, false, 1, 1, OPERANDS(ONE(input, 1, 0x1ff3ffe)), OPERANDS(ONE(output, 2, 0x1ff3ffe)), ATTRS(WORD(round_mode, "up"), NUMBER(saturate, INT, 1), NEEDS(to, INT))),
    VERSION(Cast, 25, false, 1, 1, OPERANDS(ONE(input, 1, 0x7ff3ffe)), OPERANDS(ONE(output, 2, 0x7ff3ffe)), ATTRS(WORD(round_mode, "up"), NUMBER(saturate, INT, 1), NEEDS(to, INT))),
    VERSION(Cast, 28, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fff3ffe)), OPERANDS(ONE(output, 2, 0x1fff3ffe)), ATTRS(WORD(round_mode, "up"), NUMBER(saturate, INT, 1), NEEDS(to, INT))),
};
static const OpSchema CastLike_versions[] = {
    VERSION(CastLike, 15, false, 2, 1, OPERANDS(ONE(input, 1, 0x13ffe), ONE(target_type, 2, 0x13ffe)), OPERANDS(ONE(output, 2, 0x13ffe)), NONE),
    VERSION(CastLike, 19, false, 2, 1, OPERANDS(ONE(input, 1, 0x1f3ffe), ONE(target_type, 2, 0x1f3ffe)), OPERANDS(ONE(output, 2, 0x1f3ffe)), ATTRS(NUMBER(saturate, INT, 1))),
    VERSION(CastLike, 21, false, 2, 1, OPERANDS(ONE(input, 1, 0x7f3ffe), ONE(target_type, 2, 0x7f3ffe)), OPERANDS(ONE(output, 2, 0x7f3ffe)), ATTRS(NUMBER(saturate, INT, 1))),
    VERSION(CastLike, 23, false, 2, 1, OPERANDS(ONE(input, 1, 0xff3ffe), ONE(target_type, 2, 0xff3ffe)), OPERANDS(ONE(output, 2, 0xff3ffe)), ATTRS(NUMBER(saturate, INT, 1))),
    VERSION(CastLike, 24, false, 2, 1, OPERANDS(ONE(input, 1, 0x1ff3ffe), ONE(target_type, 2, 0x1ff3ffe)), OPERANDS(ONE(output, 2, 0x1ff3ffe)), ATTRS(WORD(round_mode, "up"), NUMBER(saturate, INT, 1))),
    VERSION(CastLike, 25, false, 2, 1, OPERANDS(ONE(input, 1, 0x7ff3ffe), ONE(target_type, 2, 0x7ff3ffe)), OPERANDS(ONE(output, 2, 0x7ff3ffe)), ATTRS(WORD(round_mode, "up"), NUMBER(saturate, INT, 1))),
};
static const OpSchema CausalConvWithState_versions[] = {
    VERSION(CausalConvWithState, 27, false, 2, 2, OPERANDS(ONE(input, 1, 0x10402), ONE(weight, 1, 0x10402), MAYBE(bias, 1, 0x10402), MAYBE(past_state, 1, 0x10402)), OPERANDS(ONE(output, 1, 0x10402), ONE(present_state, 1, 0x10402)), ATTRS(WORD(activation, "none"))),
    VERSION(CausalConvWithState, 29, false, 2, 2, OPERANDS(ONE(input, 1, 0x10402), ONE(weight, 1, 0x10402), MAYBE(bias, 1, 0x10402), MAYBE(past_state, 1, 0x10402)), OPERANDS(ONE(output, 1, 0x10402), ONE(present_state, 1, 0x10402)), ATTRS(WORD(activation, "none"), NUMBER(dilation, INT, 1))),
};
static const OpSchema Ceil_versions[] = {
    VERSION(Ceil, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Ceil, 6, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(Ceil, 13, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), NONE),
};
static const OpSchema Celu_versions[] = {
    VERSION(Celu, 12, false, 1, 1, OPERANDS(ONE(X, 1, 0x2)), OPERANDS(ONE(Y, 1, 0x2)), ATTRS(NUMBER(alpha, FLOAT, 1.0))),
    VERSION(Celu, 28, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NUMBER(alpha, FLOAT, 1.0))),
};
static const OpSchema CenterCropPad_versions[] = {
    VERSION(CenterCropPad, 18, false, 2, 1, OPERANDS(ONE(input_data, 1, 0x1fffe), ONE(shape, 2, 0xc0)), OPERANDS(ONE(output_data, 1, 0x1fffe)), ATTRS(TAKES(axes, INTS))),
};
static const OpSchema Clip_versions[] = {
    VERSION(Clip, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS), TAKES(max, FLOAT), TAKES(min, FLOAT))),
    VERSION(Clip, 6, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NUMBER(max, FLOAT, 3.4028234663852886e+38), NUMBER(min, FLOAT, -3.4028234663852886e+38))),
    VERSION(Clip, 11, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02), MAYBE(min, 1, 0xc02), MAYBE(max, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Clip, 12, false, 1, 1, OPERANDS(ONE(input, 1, 0x3cfe), MAYBE(min, 1, 0x3cfe), MAYBE(max, 1, 0x3cfe)), OPERANDS(ONE(output, 1, 0x3cfe)), NONE),
    VERSION(Clip, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x13cfe), MAYBE(min, 1, 0x13cfe), MAYBE(max, 1, 0x13cfe)), OPERANDS(ONE(output, 1, 0x13cfe)), NONE),
};
static const OpSchema Col2Im_versions[] = {
    VERSION(Col2Im, 18, false, 3, 1, OPERANDS(ONE(input, 1, 0x1fffe), ONE(image_shape, 0, 0x80), ONE(block_shape, 0, 0x80)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(TAKES(dilations, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
};
static const OpSchema Compress_versions[] = {
    VERSION(Compress, 9, false, 2, 1, OPERANDS(ONE(input, 1, 0xfffe), ONE(condition, 2, 0x200)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(TAKES(axis, INT))),
    VERSION(Compress, 11, false, 2, 1, OPERANDS(ONE(input, 1, 0xfffe), ONE(condition, 2, 0x200)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(TAKES(axis, INT))),
    VERSION(Compress, 28, false, 2, 1, OPERANDS(ONE(input, 1, 0x1fffe), ONE(condition, 2, 0x200)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(TAKES(axis, INT))),
};
static const OpSchema Concat_versions[] = {
    VERSION(Concat, 1, false, 1, 1, OPERANDS(MANY(inputs, 1, 0xc02)), OPERANDS(ONE(concat_result, 1, 0xc02)), ATTRS(TAKES(axis, INT))),
    VERSION(Concat, 4, false, 1, 1, OPERANDS(MANY(inputs, 1, 0xfffe)), OPERANDS(ONE(concat_result, 1, 0xfffe)), ATTRS(NEEDS(axis, INT))),
    VERSION(Concat, 11, false, 1, 1, OPERANDS(MANY(inputs, 1, 0xfffe)), OPERANDS(ONE(concat_result, 1, 0xfffe)), ATTRS(NEEDS(axis, INT))),
    VERSION(Concat, 13, false, 1, 1, OPERANDS(MANY(inputs, 1, 0x1fffe)), OPERANDS(ONE(concat_result, 1, 0x1fffe)), ATTRS(NEEDS(axis, INT))),
};
static const OpSchema ConcatFromSequence_versions[] = {
    VERSION(ConcatFromSequence, 11, false, 1, 1, OPERANDS(ONE(input_sequence, 1, 0x1)), OPERANDS(ONE(concat_result, 2, 0xfffe)), ATTRS(NEEDS(axis, INT), NUMBER(new_axis, INT, 0))),
};
static const OpSchema Constant_versions[] = {
    VERSION(Constant, 1, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NEEDS(value, TENSOR))),
    VERSION(Constant, 9, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(NEEDS(value, TENSOR))),
    VERSION(Constant, 11, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(TAKES(sparse_value, SPARSE_TENSOR), TAKES(value, TENSOR))),
    VERSION(Constant, 12, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(TAKES(sparse_value, SPARSE_TENSOR), TAKES(value, TENSOR), TAKES(value_float, FLOAT), TAKES(value_floats, FLOATS), TAKES(value_int, INT), TAKES(value_ints, INTS), TAKES(value_string, STRING), TAKES(value_strings, STRINGS))),
    VERSION(Constant, 13, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(TAKES(sparse_value, SPARSE_TENSOR), TAKES(value, TENSOR), TAKES(value_float, FLOAT), TAKES(value_floats, FLOATS), TAKES(value_int, INT), TAKES(value_ints, INTS), TAKES(value_string, STRING), TAKES(value_strings, STRINGS))),
    VERSION(Constant, 19, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0x1ffffe)), ATTRS(TAKES(sparse_value, SPARSE_TENSOR), TAKES(value, TENSOR), TAKES(value_float, FLOAT), TAKES(value_floats, FLOATS), TAKES(value_int, INT), TAKES(value_ints, INTS), TAKES(value_string, STRING), TAKES(value_strings, STRINGS))),
    VERSION(Constant, 21, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0x7ffffe)), ATTRS(TAKES(sparse_value, SPARSE_TENSOR), TAKES(value, TENSOR), TAKES(value_float, FLOAT), TAKES(value_floats, FLOATS), TAKES(value_int, INT), TAKES(value_ints, INTS), TAKES(value_string, STRING), TAKES(value_strings, STRINGS))),
    VERSION(Constant, 23, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0xfffffe)), ATTRS(TAKES(sparse_value, SPARSE_TENSOR), TAKES(value, TENSOR), TAKES(value_float, FLOAT), TAKES(value_floats, FLOATS), TAKES(value_int, INT), TAKES(value_ints, INTS), TAKES(value_string, STRING), TAKES(value_strings, STRINGS))),
    VERSION(Constant, 24, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0x1fffffe)), ATTRS(TAKES(sparse_value, SPARSE_TENSOR), TAKES(value, TENSOR), TAKES(value_float, FLOAT), TAKES(value_floats, FLOATS), TAKES(value_int, INT), TAKES(value_ints, INTS), TAKES(value_string, STRING), TAKES(value_strings, STRINGS))),
    VERSION(Constant, 25, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0x7fffffe)), ATTRS(TAKES(sparse_value, SPARSE_TENSOR), TAKES(value, TENSOR), TAKES(value_float, FLOAT), TAKES(value_floats, FLOATS), TAKES(value_int, INT), TAKES(value_ints, INTS), TAKES(value_string, STRING), TAKES(value_strings, STRINGS))),
};
static const OpSchema ConstantOfShape_versions[] = {
    VERSION(ConstantOfShape, 9, false, 1, 1, OPERANDS(ONE(input, 1, 0x80)), OPERANDS(ONE(output, 2, 0x3efe)), ATTRS(TAKES(value, TENSOR))),
    VERSION(ConstantOfShape, 20, false, 1, 1, OPERANDS(ONE(input, 1, 0x80)), OPERANDS(ONE(output, 2, 0x1f3efe)), ATTRS(TAKES(value, TENSOR))),
    VERSION(ConstantOfShape, 21, false, 1, 1, OPERANDS(ONE(input, 1, 0x80)), OPERANDS(ONE(output, 2, 0x7f3efe)), ATTRS(TAKES(value, TENSOR))),
    VERSION(ConstantOfShape, 23, false, 1, 1, OPERANDS(ONE(input, 1, 0x80)), OPERANDS(ONE(output, 2, 0xff3efe)), ATTRS(TAKES(value, TENSOR))),
    VERSION(ConstantOfShape, 24, false, 1, 1, OPERANDS(ONE(input, 1, 0x80)), OPERANDS(ONE(output, 2, 0x1ff3efe)), ATTRS(TAKES(value, TENSOR))),
    VERSION(ConstantOfShape, 25, false, 1, 1, OPERANDS(ONE(input, 1, 0x80)), OPERANDS(ONE(output, 2, 0x7ff3efe)), ATTRS(TAKES(value, TENSOR))),
};
static const OpSchema Conv_versions[] = {
    VERSION(Conv, 1, false, 2, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), MAYBE(B, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), TAKES(dilations, INTS), NUMBER(group, INT, 1), TAKES(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(Conv, 11, false, 2, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), MAYBE(B, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), TAKES(dilations, INTS), NUMBER(group, INT, 1), TAKES(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(Conv, 22, false, 2, 1, OPERANDS(ONE(X, 1, 0x10c02), ONE(W, 1, 0x10c02), MAYBE(B, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(WORD(auto_pad, "NOTSET"), TAKES(dilations, INTS), NUMBER(group, INT, 1), TAKES(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
};
static const OpSchema ConvInteger_versions[] = {
    VERSION(ConvInteger, 10, false, 2, 1, OPERANDS(ONE(x, 1, 0xc), ONE(w, 2, 0xc), MAYBE(x_zero_point, 1, 0xc), MAYBE(w_zero_point, 2, 0xc)), OPERANDS(ONE(y, 3, 0x40)), ATTRS(WORD(auto_pad, "NOTSET"), TAKES(dilations, INTS), NUMBER(group, INT, 1), TAKES(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
};
static const OpSchema ConvTranspose_versions[] = {
    VERSION(ConvTranspose, 1, false, 2, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), MAYBE(B, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), TAKES(dilations, INTS), NUMBER(group, INT, 1), TAKES(kernel_shape, INTS), TAKES(output_padding, INTS), TAKES(output_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(ConvTranspose, 11, false, 2, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), MAYBE(B, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), TAKES(dilations, INTS), NUMBER(group, INT, 1), TAKES(kernel_shape, INTS), TAKES(output_padding, INTS), TAKES(output_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(ConvTranspose, 22, false, 2, 1, OPERANDS(ONE(X, 1, 0x10c02), ONE(W, 1, 0x10c02), MAYBE(B, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(WORD(auto_pad, "NOTSET"), TAKES(dilations, INTS), NUMBER(group, INT, 1), TAKES(kernel_shape, INTS), TAKES(output_padding, INTS), TAKES(output_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
};
static const OpSchema Cos_versions[] = {
    VERSION(Cos, 7, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Cos, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema Cosh_versions[] = {
    VERSION(Cosh, 9, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Cosh, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema CumProd_versions[] = {
    VERSION(CumProd, 26, false, 2, 1, OPERANDS(ONE(x, 1, 0x13cc2), ONE(axis, 2, 0xc0)), OPERANDS(ONE(y, 1, 0x13cc2)), ATTRS(NUMBER(exclusive, INT, 0), NUMBER(reverse, INT, 0))),
};
static const OpSchema CumSum_versions[] = {
    VERSION(CumSum, 11, false, 2, 1, OPERANDS(ONE(x, 1, 0x38c2), ONE(axis, 2, 0xc0)), OPERANDS(ONE(y, 1, 0x38c2)), ATTRS(NUMBER(exclusive, INT, 0), NUMBER(reverse, INT, 0))),
    VERSION(CumSum, 14, false, 2, 1, OPERANDS(ONE(x, 1, 0x13cc2), ONE(axis, 2, 0xc0)), OPERANDS(ONE(y, 1, 0x13cc2)), ATTRS(NUMBER(exclusive, INT, 0), NUMBER(reverse, INT, 0))),
};
static const OpSchema DFT_versions[] = {
    VERSION(DFT, 17, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02), MAYBE(dft_length, 2, 0xc0)), OPERANDS(ONE(output, 1, 0x10c02)), ATTRS(NUMBER(axis, INT, 1), NUMBER(inverse, INT, 0), NUMBER(onesided, INT, 0))),
    VERSION(DFT, 20, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02), MAYBE(dft_length, 2, 0xc0), MAYBE(axis, 0, 0x80)), OPERANDS(ONE(output, 1, 0x10c02)), ATTRS(NUMBER(inverse, INT, 0), NUMBER(onesided, INT, 0))),
};
static const OpSchema DeformConv_versions[] = {
    VERSION(DeformConv, 19, false, 3, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), ONE(offset, 1, 0xc02), MAYBE(B, 1, 0xc02), MAYBE(mask, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(TAKES(dilations, INTS), NUMBER(group, INT, 1), TAKES(kernel_shape, INTS), NUMBER(offset_group, INT, 1), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(DeformConv, 22, false, 3, 1, OPERANDS(ONE(X, 1, 0x10c02), ONE(W, 1, 0x10c02), ONE(offset, 1, 0x10c02), MAYBE(B, 1, 0x10c02), MAYBE(mask, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(TAKES(dilations, INTS), NUMBER(group, INT, 1), TAKES(kernel_shape, INTS), NUMBER(offset_group, INT, 1), TAKES(pads, INTS), TAKES(strides, INTS))),
};
static const OpSchema DepthToSpace_versions[] = {
    VERSION(DepthToSpace, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xfffe)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(NEEDS(blocksize, INT))),
    VERSION(DepthToSpace, 11, false, 1, 1, OPERANDS(ONE(input, 1, 0xfffe)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(NEEDS(blocksize, INT), WORD(mode, "DCR"))),
    VERSION(DepthToSpace, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NEEDS(blocksize, INT), WORD(mode, "DCR"))),
    VERSION(DepthToSpace, 28, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NEEDS(blocksize, INT), WORD(mode, "DCR"))),
};
static const OpSchema DequantizeLinear_versions[] = {
    VERSION(DequantizeLinear, 10, false, 2, 1, OPERANDS(ONE(x, 1, 0x4c), ONE(x_scale, 0, 0x2), MAYBE(x_zero_point, 1, 0x4c)), OPERANDS(ONE(y, 0, 0x2)), NONE),
    VERSION(DequantizeLinear, 13, false, 2, 1, OPERANDS(ONE(x, 1, 0x4c), ONE(x_scale, 0, 0x2), MAYBE(x_zero_point, 1, 0x4c)), OPERANDS(ONE(y, 0, 0x2)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(DequantizeLinear, 19, false, 2, 1, OPERANDS(ONE(x, 1, 0x1e004c), ONE(x_scale, 2, 0x10402), MAYBE(x_zero_point, 1, 0x1e004c)), OPERANDS(ONE(y, 2, 0x10402)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(DequantizeLinear, 21, false, 2, 1, OPERANDS(ONE(x, 1, 0x7e007c), ONE(x_scale, 2, 0x10402), MAYBE(x_zero_point, 1, 0x7e007c)), OPERANDS(ONE(y, 2, 0x10402)), ATTRS(NUMBER(axis, INT, 1), NUMBER(block_size, INT, 0))),
    VERSION(DequantizeLinear, 23, false, 2, 1, OPERANDS(ONE(x, 1, 0xfe007c), ONE(x_scale, 2, 0x10402), MAYBE(x_zero_point, 1, 0xfe007c)), OPERANDS(ONE(y, 3, 0x10402)), ATTRS(NUMBER(axis, INT, 1), NUMBER(block_size, INT, 0), NUMBER(output_dtype, INT, 0))),
    VERSION(DequantizeLinear, 24, false, 2, 1, OPERANDS(ONE(x, 1, 0xfe007c), ONE(x_scale, 2, 0x1010402), MAYBE(x_zero_point, 1, 0xfe007c)), OPERANDS(ONE(y, 3, 0x10402)), ATTRS(NUMBER(axis, INT, 1), NUMBER(block_size, INT, 0), NUMBER(output_dtype, INT, 0))),
    VERSION(DequantizeLinear, 25, false, 2, 1, OPERANDS(ONE(x, 1, 0x6fe007c), ONE(x_scale, 2, 0x1010402), MAYBE(x_zero_point, 1, 0x6fe007c)), OPERANDS(ONE(y, 3, 0x10402)), ATTRS(NUMBER(axis, INT, 1), NUMBER(block_size, INT, 0), NUMBER(output_dtype, INT, 0))),
    VERSION(DequantizeLinear, 28, false, 2, 1, OPERANDS(ONE(x, 1, 0x1efe007c), ONE(x_scale, 2, 0x1010402), MAYBE(x_zero_point, 1, 0x1efe007c)), OPERANDS(ONE(y, 3, 0x10402)), ATTRS(NUMBER(axis, INT, 1), NUMBER(block_size, INT, 0), NUMBER(output_dtype, INT, 0))),
};
static const OpSchema DequantizePacked_versions[] = {
    VERSION(DequantizePacked, 29, false, 1, 1, OPERANDS(ONE(x, 0, 0x4)), OPERANDS(ONE(y, 1, 0x10c02)), ATTRS(NEEDS(format, STRING), NUMBER(output_dtype, INT, 1), NEEDS(shape, INTS))),
};
static const OpSchema Det_versions[] = {
    VERSION(Det, 11, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(Det, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), NONE),
};
static const OpSchema Div_versions[] = {
    VERSION(Div, 1, false, 2, 1, OPERANDS(ONE(A, 1, 0xc02), ONE(B, 1, 0xc02)), OPERANDS(ONE(C, 1, 0xc02)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0), TAKES(consumed_inputs, INTS))),
    VERSION(Div, 6, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cc2), ONE(B, 1, 0x3cc2)), OPERANDS(ONE(C, 1, 0x3cc2)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0))),
    VERSION(Div, 7, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cc2), ONE(B, 1, 0x3cc2)), OPERANDS(ONE(C, 1, 0x3cc2)), NONE),
    VERSION(Div, 13, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cc2), ONE(B, 1, 0x13cc2)), OPERANDS(ONE(C, 1, 0x13cc2)), NONE),
    VERSION(Div, 14, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cfe), ONE(B, 1, 0x13cfe)), OPERANDS(ONE(C, 1, 0x13cfe)), NONE),
};
static const OpSchema Dropout_versions[] = {
    VERSION(Dropout, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02), MAYBE(mask, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS), NUMBER(is_test, INT, 0), NUMBER(ratio, FLOAT, 0.5))),
    VERSION(Dropout, 6, false, 1, 1, OPERANDS(ONE(data, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02), MAYBE(mask, 1, 0xc02)), ATTRS(NUMBER(is_test, INT, 0), NUMBER(ratio, FLOAT, 0.5))),
    VERSION(Dropout, 7, false, 1, 1, OPERANDS(ONE(data, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02), MAYBE(mask, 1, 0xc02)), ATTRS(NUMBER(ratio, FLOAT, 0.5))),
    VERSION(Dropout, 10, false, 1, 1, OPERANDS(ONE(data, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02), MAYBE(mask, 2, 0x200)), ATTRS(NUMBER(ratio, FLOAT, 0.5))),
    VERSION(Dropout, 12, false, 1, 1, OPERANDS(ONE(data, 1, 0xc02), MAYBE(ratio, 2, 0xc02), MAYBE(training_mode, 3, 0x200)), OPERANDS(ONE(output, 1, 0xc02), MAYBE(mask, 3, 0x200)), ATTRS(TAKES(seed, INT))),
    VERSION(Dropout, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x10c02), MAYBE(ratio, 2, 0xc02), MAYBE(training_mode, 3, 0x200)), OPERANDS(ONE(output, 1, 0x10c02), MAYBE(mask, 3, 0x200)), ATTRS(TAKES(seed, INT))),
    VERSION(Dropout, 22, false, 1, 1, OPERANDS(ONE(data, 1, 0x1f0c02), MAYBE(ratio, 2, 0x1f0c02), MAYBE(training_mode, 3, 0x200)), OPERANDS(ONE(output, 1, 0x1f0c02), MAYBE(mask, 3, 0x200)), ATTRS(TAKES(seed, INT))),
};
static const OpSchema DynamicQuantizeLinear_versions[] = {
    VERSION(DynamicQuantizeLinear, 11, false, 1, 3, OPERANDS(ONE(x, 1, 0x2)), OPERANDS(ONE(y, 2, 0x4), ONE(y_scale, 0, 0x2), ONE(y_zero_point, 2, 0x4)), NONE),
};
static const OpSchema Einsum_versions[] = {
    VERSION(Einsum, 12, false, 1, 1, OPERANDS(MANY(Inputs, 1, 0x3cfe)), OPERANDS(ONE(Output, 1, 0x3cfe)), ATTRS(NEEDS(equation, STRING))),
    VERSION(Einsum, 28, false, 1, 1, OPERANDS(MANY(Inputs, 1, 0x13cfe)), OPERANDS(ONE(Output, 1, 0x13cfe)), ATTRS(NEEDS(equation, STRING))),
};
static const OpSchema Elu_versions[] = {
    VERSION(Elu, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(alpha, FLOAT, 1.0), TAKES(consumed_inputs, INTS))),
    VERSION(Elu, 6, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(alpha, FLOAT, 1.0))),
    VERSION(Elu, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NUMBER(alpha, FLOAT, 1.0))),
};
static const OpSchema Equal_versions[] = {
    VERSION(Equal, 1, false, 2, 1, OPERANDS(ONE(A, 1, 0x2c0), ONE(B, 1, 0x2c0)), OPERANDS(ONE(C, 2, 0x200)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0))),
    VERSION(Equal, 7, false, 2, 1, OPERANDS(ONE(A, 1, 0x2c0), ONE(B, 1, 0x2c0)), OPERANDS(ONE(C, 2, 0x200)), NONE),
    VERSION(Equal, 11, false, 2, 1, OPERANDS(ONE(A, 1, 0x3efe), ONE(B, 1, 0x3efe)), OPERANDS(ONE(C, 2, 0x200)), NONE),
    VERSION(Equal, 13, false, 2, 1, OPERANDS(ONE(A, 1, 0x13efe), ONE(B, 1, 0x13efe)), OPERANDS(ONE(C, 2, 0x200)), NONE),
    VERSION(Equal, 19, false, 2, 1, OPERANDS(ONE(A, 1, 0x13ffe), ONE(B, 1, 0x13ffe)), OPERANDS(ONE(C, 2, 0x200)), NONE),
};
static const OpSchema Erf_versions[] = {
    VERSION(Erf, 9, false, 1, 1, OPERANDS(ONE(input, 1, 0x3cfe)), OPERANDS(ONE(output, 1, 0x3cfe)), NONE),
    VERSION(Erf, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema Exp_versions[] = {
    VERSION(Exp, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Exp, 6, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Exp, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema Expand_versions[] = {
    VERSION(Expand, 8, false, 2, 1, OPERANDS(ONE(input, 1, 0xfffe), ONE(shape, 0, 0x80)), OPERANDS(ONE(output, 1, 0xfffe)), NONE),
    VERSION(Expand, 13, false, 2, 1, OPERANDS(ONE(input, 1, 0x1fffe), ONE(shape, 0, 0x80)), OPERANDS(ONE(output, 1, 0x1fffe)), NONE),
};
static const OpSchema Expm1_versions[] = {
    VERSION(Expm1, 29, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema EyeLike_versions[] = {
    VERSION(EyeLike, 9, false, 1, 1, OPERANDS(ONE(input, 1, 0x3efe)), OPERANDS(ONE(output, 2, 0x3efe)), ATTRS(TAKES(dtype, INT), NUMBER(k, INT, 0))),
    VERSION(EyeLike, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x13efe)), OPERANDS(ONE(output, 2, 0x13efe)), ATTRS(TAKES(dtype, INT), NUMBER(k, INT, 0))),
};
static const OpSchema Flatten_versions[] = {
    VERSION(Flatten, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(Flatten, 9, false, 1, 1, OPERANDS(ONE(input, 1, 0xfffe)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(Flatten, 11, false, 1, 1, OPERANDS(ONE(input, 1, 0xfffe)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(Flatten, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(Flatten, 21, false, 1, 1, OPERANDS(ONE(input, 1, 0x7ffffe)), OPERANDS(ONE(output, 1, 0x7ffffe)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(Flatten, 23, false, 1, 1, OPERANDS(ONE(input, 1, 0xfffffe)), OPERANDS(ONE(output, 1, 0xfffffe)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(Flatten, 24, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffffe)), OPERANDS(ONE(output, 1, 0x1fffffe)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(Flatten, 25, false, 1, 1, OPERANDS(ONE(input, 1, 0x7fffffe)), OPERANDS(ONE(output, 1, 0x7fffffe)), ATTRS(NUMBER(axis, INT, 1))),
};
static const OpSchema Floor_versions[] = {
    VERSION(Floor, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Floor, 6, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(Floor, 13, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), NONE),
};
static const OpSchema GRU_versions[] = {
    VERSION(GRU, 1, false, 3, 2, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), ONE(R, 1, 0xc02), MAYBE(B, 1, 0xc02), MAYBE(sequence_lens, 2, 0x40), MAYBE(initial_h, 1, 0xc02)), OPERANDS(MAYBE(Y, 1, 0xc02), ONE(Y_h, 1, 0xc02)), ATTRS(TAKES(activation_alpha, FLOATS), TAKES(activation_beta, FLOATS), TAKES(activations, STRINGS), TAKES(clip, FLOAT), WORD(direction, "foward"), TAKES(hidden_size, INT), NUMBER(output_sequence, INT, 0))),
    VERSION(GRU, 3, false, 3, 0, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), ONE(R, 1, 0xc02), MAYBE(B, 1, 0xc02), MAYBE(sequence_lens, 2, 0x40), MAYBE(initial_h, 1, 0xc02)), OPERANDS(MAYBE(Y, 1, 0xc02), MAYBE(Y_h, 1, 0xc02)), ATTRS(TAKES(activation_alpha, FLOATS), TAKES(activation_beta, FLOATS), TAKES(activations, STRINGS), TAKES(clip, FLOAT), WORD(direction, "forward"), TAKES(hidden_size, INT), NUMBER(linear_before_reset, INT, 0), NUMBER(output_sequence, INT, 0))),
    VERSION(GRU, 7, false, 3, 0, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), ONE(R, 1, 0xc02), MAYBE(B, 1, 0xc02), MAYBE(sequence_lens, 2, 0x40), MAYBE(initial_h, 1, 0xc02)), OPERANDS(MAYBE(Y, 1, 0xc02), MAYBE(Y_h, 1, 0xc02)), ATTRS(TAKES(activation_alpha, FLOATS), TAKES(activation_beta, FLOATS), TAKES(activations, STRINGS), TAKES(clip, FLOAT), WORD(direction, "forward"), TAKES(hidden_size, INT), NUMBER(linear_before_reset, INT, 0))),
    VERSION(GRU, 14, false, 3, 0, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), ONE(R, 1, 0xc02), MAYBE(B, 1, 0xc02), MAYBE(sequence_lens, 2, 0x40), MAYBE(initial_h, 1, 0xc02)), OPERANDS(MAYBE(Y, 1, 0xc02), MAYBE(Y_h, 1, 0xc02)), ATTRS(TAKES(activation_alpha, FLOATS), TAKES(activation_beta, FLOATS), TAKES(activations, STRINGS), TAKES(clip, FLOAT), WORD(direction, "forward"), TAKES(hidden_size, INT), NUMBER(layout, INT, 0), NUMBER(linear_before_reset, INT, 0))),
    VERSION(GRU, 22, false, 3, 0, OPERANDS(ONE(X, 1, 0x10c02), ONE(W, 1, 0x10c02), ONE(R, 1, 0x10c02), MAYBE(B, 1, 0x10c02), MAYBE(sequence_lens, 2, 0x40), MAYBE(initial_h, 1, 0x10c02)), OPERANDS(MAYBE(Y, 1, 0x10c02), MAYBE(Y_h, 1, 0x10c02)), ATTRS(TAKES(activation_alpha, FLOATS), TAKES(activation_beta, FLOATS), TAKES(activations, STRINGS), TAKES(clip, FLOAT), WORD(direction, "forward"), TAKES(hidden_size, INT), NUMBER(layout, INT, 0), NUMBER(linear_before_reset, INT, 0))),
};
static const OpSchema Gather_versions[] = {
    VERSION(Gather, 1, false, 2, 1, OPERANDS(ONE(data, 1, 0xfffe), ONE(indices, 2, 0xc0)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(NUMBER(axis, INT, 0))),
    VERSION(Gather, 11, false, 2, 1, OPERANDS(ONE(data, 1, 0xfffe), ONE(indices, 2, 0xc0)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(NUMBER(axis, INT, 0))),
    VERSION(Gather, 13, false, 2, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(indices, 2, 0xc0)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NUMBER(axis, INT, 0))),
};
static const OpSchema GatherElements_versions[] = {
    VERSION(GatherElements, 11, false, 2, 1, OPERANDS(ONE(data, 1, 0xfffe), ONE(indices, 2, 0xc0)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(NUMBER(axis, INT, 0))),
    VERSION(GatherElements, 13, false, 2, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(indices, 2, 0xc0)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NUMBER(axis, INT, 0))),
};
static const OpSchema GatherND_versions[] = {
    VERSION(GatherND, 11, false, 2, 1, OPERANDS(ONE(data, 1, 0xfffe), ONE(indices, 0, 0x80)), OPERANDS(ONE(output, 1, 0xfffe)), NONE),
    VERSION(GatherND, 12, false, 2, 1, OPERANDS(ONE(data, 1, 0xfffe), ONE(indices, 0, 0x80)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(NUMBER(batch_dims, INT, 0))),
    VERSION(GatherND, 13, false, 2, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(indices, 0, 0x80)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NUMBER(batch_dims, INT, 0))),
    VERSION(GatherND, 29, false, 2, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(indices, 2, 0xc0)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NUMBER(batch_dims, INT, 0))),
};
static const OpSchema GeGLU_versions[] = {
    VERSION(GeGLU, 29, false, 2, 1, OPERANDS(ONE(A, 1, 0x10c02), ONE(B, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(WORD(approximate, "none"))),
};
static const OpSchema Gelu_versions[] = {
    VERSION(Gelu, 20, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(WORD(approximate, "none"))),
};
static const OpSchema Gemm_versions[] = {
    VERSION(Gemm, 1, false, 3, 1, OPERANDS(ONE(A, 1, 0xc02), ONE(B, 1, 0xc02), ONE(C, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(alpha, FLOAT, 1.0), NUMBER(beta, FLOAT, 1.0), NUMBER(broadcast, INT, 0), NUMBER(transA, INT, 0), NUMBER(transB, INT, 0))),
    VERSION(Gemm, 6, false, 3, 1, OPERANDS(ONE(A, 1, 0xc02), ONE(B, 1, 0xc02), ONE(C, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(alpha, FLOAT, 1.0), NUMBER(beta, FLOAT, 1.0), NUMBER(broadcast, INT, 0), NUMBER(transA, INT, 0), NUMBER(transB, INT, 0))),
    VERSION(Gemm, 7, false, 3, 1, OPERANDS(ONE(A, 1, 0xc02), ONE(B, 1, 0xc02), ONE(C, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(alpha, FLOAT, 1.0), NUMBER(beta, FLOAT, 1.0), NUMBER(transA, INT, 0), NUMBER(transB, INT, 0))),
    VERSION(Gemm, 9, false, 3, 1, OPERANDS(ONE(A, 1, 0x3cc2), ONE(B, 1, 0x3cc2), ONE(C, 1, 0x3cc2)), OPERANDS(ONE(Y, 1, 0x3cc2)), ATTRS(NUMBER(alpha, FLOAT, 1.0), NUMBER(beta, FLOAT, 1.0), NUMBER(transA, INT, 0), NUMBER(transB, INT, 0))),
    VERSION(Gemm, 11, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cc2), ONE(B, 1, 0x3cc2), MAYBE(C, 1, 0x3cc2)), OPERANDS(ONE(Y, 1, 0x3cc2)), ATTRS(NUMBER(alpha, FLOAT, 1.0), NUMBER(beta, FLOAT, 1.0), NUMBER(transA, INT, 0), NUMBER(transB, INT, 0))),
    VERSION(Gemm, 13, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cc2), ONE(B, 1, 0x13cc2), MAYBE(C, 1, 0x13cc2)), OPERANDS(ONE(Y, 1, 0x13cc2)), ATTRS(NUMBER(alpha, FLOAT, 1.0), NUMBER(beta, FLOAT, 1.0), NUMBER(transA, INT, 0), NUMBER(transB, INT, 0))),
    VERSION(Gemm, 29, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cc2), ONE(B, 1, 0x13cc2), MAYBE(C, 1, 0x13cc2)), OPERANDS(ONE(Y, 1, 0x13cc2)), ATTRS(NUMBER(alpha, FLOAT, 1.0), NUMBER(beta, FLOAT, 1.0), NUMBER(transA, INT, 0), NUMBER(transB, INT, 0))),
};
static const OpSchema GlobalAveragePool_versions[] = {
    VERSION(GlobalAveragePool, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(GlobalAveragePool, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), NONE),
};
static const OpSchema GlobalLpPool_versions[] = {
    VERSION(GlobalLpPool, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(p, FLOAT, 2.0))),
    VERSION(GlobalLpPool, 2, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(p, INT, 2))),
    VERSION(GlobalLpPool, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NUMBER(p, INT, 2))),
};
static const OpSchema GlobalMaxPool_versions[] = {
    VERSION(GlobalMaxPool, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(GlobalMaxPool, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), NONE),
};
static const OpSchema Greater_versions[] = {
    VERSION(Greater, 1, false, 2, 1, OPERANDS(ONE(A, 1, 0xc02), ONE(B, 1, 0xc02)), OPERANDS(ONE(C, 2, 0x200)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0))),
    VERSION(Greater, 7, false, 2, 1, OPERANDS(ONE(A, 1, 0xc02), ONE(B, 1, 0xc02)), OPERANDS(ONE(C, 2, 0x200)), NONE),
    VERSION(Greater, 9, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cfe), ONE(B, 1, 0x3cfe)), OPERANDS(ONE(C, 2, 0x200)), NONE),
    VERSION(Greater, 13, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cfe), ONE(B, 1, 0x13cfe)), OPERANDS(ONE(C, 2, 0x200)), NONE),
};
static const OpSchema GreaterOrEqual_versions[] = {
    VERSION(GreaterOrEqual, 12, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cfe), ONE(B, 1, 0x3cfe)), OPERANDS(ONE(C, 2, 0x200)), NONE),
    VERSION(GreaterOrEqual, 16, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cfe), ONE(B, 1, 0x13cfe)), OPERANDS(ONE(C, 2, 0x200)), NONE),
};
static const OpSchema GridSample_versions[] = {
    VERSION(GridSample, 16, false, 2, 1, OPERANDS(ONE(X, 1, 0xfffe), ONE(grid, 2, 0xc02)), OPERANDS(ONE(Y, 1, 0xfffe)), ATTRS(NUMBER(align_corners, INT, 0), WORD(mode, "bilinear"), WORD(padding_mode, "zeros"))),
    VERSION(GridSample, 20, false, 2, 1, OPERANDS(ONE(X, 1, 0xfffe), ONE(grid, 2, 0xc02)), OPERANDS(ONE(Y, 1, 0xfffe)), ATTRS(NUMBER(align_corners, INT, 0), WORD(mode, "linear"), WORD(padding_mode, "zeros"))),
    VERSION(GridSample, 22, false, 2, 1, OPERANDS(ONE(X, 1, 0x1fffe), ONE(grid, 2, 0x10c02)), OPERANDS(ONE(Y, 1, 0x1fffe)), ATTRS(NUMBER(align_corners, INT, 0), WORD(mode, "linear"), WORD(padding_mode, "zeros"))),
};
static const OpSchema GroupNormalization_versions[] = {
    VERSION(GroupNormalization, 18, true, 3, 1, OPERANDS(ONE(X, 1, 0x10c02), ONE(scale, 1, 0x10c02), ONE(bias, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NUMBER(epsilon, FLOAT, 9.999999747378752e-06), NEEDS(num_groups, INT))),
    VERSION(GroupNormalization, 21, false, 3, 1, OPERANDS(ONE(X, 1, 0x10c02), ONE(scale, 1, 0x10c02), ONE(bias, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NUMBER(epsilon, FLOAT, 9.999999747378752e-06), NEEDS(num_groups, INT), NUMBER(stash_type, INT, 1))),
};
static const OpSchema GroupedMatMul_versions[] = {
    VERSION(GroupedMatMul, 29, false, 3, 1, OPERANDS(ONE(input, 1, 0x10c02), ONE(weights, 1, 0x10c02), ONE(group_indices, 2, 0xc0), MAYBE(bias, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), ATTRS(NUMBER(transB, INT, 0))),
};
static const OpSchema HammingWindow_versions[] = {
    VERSION(HammingWindow, 17, false, 1, 1, OPERANDS(ONE(size, 1, 0xc0)), OPERANDS(ONE(output, 2, 0x13cfe)), ATTRS(NUMBER(output_datatype, INT, 1), NUMBER(periodic, INT, 1))),
    VERSION(HammingWindow, 29, false, 1, 1, OPERANDS(ONE(size, 1, 0xc0)), OPERANDS(ONE(output, 2, 0x13cfe)), ATTRS(NUMBER(alpha, FLOAT, 0.5400000214576721), NUMBER(beta, FLOAT, 0.46000000834465027), NUMBER(output_datatype, INT, 1), NUMBER(periodic, INT, 1))),
};
static const OpSchema HannWindow_versions[] = {
    VERSION(HannWindow, 17, false, 1, 1, OPERANDS(ONE(size, 1, 0xc0)), OPERANDS(ONE(output, 2, 0x13cfe)), ATTRS(NUMBER(output_datatype, INT, 1), NUMBER(periodic, INT, 1))),
};
static const OpSchema HardSigmoid_versions[] = {
    VERSION(HardSigmoid, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(alpha, FLOAT, 0.20000000298023224), NUMBER(beta, FLOAT, 0.5), TAKES(consumed_inputs, INTS))),
    VERSION(HardSigmoid, 6, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(alpha, FLOAT, 0.20000000298023224), NUMBER(beta, FLOAT, 0.5))),
    VERSION(HardSigmoid, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NUMBER(alpha, FLOAT, 0.20000000298023224), NUMBER(beta, FLOAT, 0.5))),
};
static const OpSchema HardSwish_versions[] = {
    VERSION(HardSwish, 14, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(HardSwish, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), NONE),
};
static const OpSchema Hardmax_versions[] = {
    VERSION(Hardmax, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(Hardmax, 11, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(Hardmax, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), ATTRS(NUMBER(axis, INT, -1))),
};
static const OpSchema Identity_versions[] = {
    VERSION(Identity, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xfffe)), OPERANDS(ONE(output, 1, 0xfffe)), NONE),
    VERSION(Identity, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), NONE),
    VERSION(Identity, 14, false, 1, 1, OPERANDS(ONE(input, 1, 0x1ffff)), OPERANDS(ONE(output, 1, 0x1ffff)), NONE),
    VERSION(Identity, 16, false, 1, 1, OPERANDS(ONE(input, 1, 0x1ffff)), OPERANDS(ONE(output, 1, 0x1ffff)), NONE),
    VERSION(Identity, 19, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffff)), OPERANDS(ONE(output, 1, 0x1fffff)), NONE),
    VERSION(Identity, 21, false, 1, 1, OPERANDS(ONE(input, 1, 0x7fffff)), OPERANDS(ONE(output, 1, 0x7fffff)), NONE),
    VERSION(Identity, 23, false, 1, 1, OPERANDS(ONE(input, 1, 0xffffff)), OPERANDS(ONE(output, 1, 0xffffff)), NONE),
    VERSION(Identity, 24, false, 1, 1, OPERANDS(ONE(input, 1, 0x1ffffff)), OPERANDS(ONE(output, 1, 0x1ffffff)), NONE),
    VERSION(Identity, 25, false, 1, 1, OPERANDS(ONE(input, 1, 0x7ffffff)), OPERANDS(ONE(output, 1, 0x7ffffff)), NONE),
};
static const OpSchema If_versions[] = {
    VERSION(If, 1, false, 1, 1, OPERANDS(ONE(cond, 2, 0x200)), OPERANDS(MANY(outputs, 0, 0xfffe)), ATTRS(NEEDS(else_branch, GRAPH), NEEDS(then_branch, GRAPH))),
    VERSION(If, 11, false, 1, 1, OPERANDS(ONE(cond, 2, 0x200)), OPERANDS(MANY(outputs, 0, 0xfffe)), ATTRS(NEEDS(else_branch, GRAPH), NEEDS(then_branch, GRAPH))),
    VERSION(If, 13, false, 1, 1, OPERANDS(ONE(cond, 2, 0x200)), OPERANDS(MANY(outputs, 0, 0xffff)), ATTRS(NEEDS(else_branch, GRAPH), NEEDS(then_branch, GRAPH))),
    VERSION(If, 16, false, 1, 1, OPERANDS(ONE(cond, 2, 0x200)), OPERANDS(MANY(outputs, 0, 0x1ffff)), ATTRS(NEEDS(else_branch, GRAPH), NEEDS(then_branch, GRAPH))),
    VERSION(If, 19, false, 1, 1, OPERANDS(ONE(cond, 2, 0x200)), OPERANDS(MANY(outputs, 0, 0x1fffff)), ATTRS(NEEDS(else_branch, GRAPH), NEEDS(then_branch, GRAPH))),
    VERSION(If, 21, false, 1, 1, OPERANDS(ONE(cond, 2, 0x200)), OPERANDS(MANY(outputs, 0, 0x7fffff)), ATTRS(NEEDS(else_branch, GRAPH), NEEDS(then_branch, GRAPH))),
    VERSION(If, 23, false, 1, 1, OPERANDS(ONE(cond, 2, 0x200)), OPERANDS(MANY(outputs, 0, 0xffffff)), ATTRS(NEEDS(else_branch, GRAPH), NEEDS(then_branch, GRAPH))),
    VERSION(If, 24, false, 1, 1, OPERANDS(ONE(cond, 2, 0x200)), OPERANDS(MANY(outputs, 0, 0x1ffffff)), ATTRS(NEEDS(else_branch, GRAPH), NEEDS(then_branch, GRAPH))),
    VERSION(If, 25, false, 1, 1, OPERANDS(ONE(cond, 2, 0x200)), OPERANDS(MANY(outputs, 0, 0x7ffffff)), ATTRS(NEEDS(else_branch, GRAPH), NEEDS(then_branch, GRAPH))),
};
static const OpSchema ImageDecoder_versions[] = {
    VERSION(ImageDecoder, 20, false, 1, 1, OPERANDS(ONE(encoded_stream, 1, 0x4)), OPERANDS(ONE(image, 2, 0x4)), ATTRS(WORD(pixel_format, "RGB"))),
};
static const OpSchema InstanceNormalization_versions[] = {
    VERSION(InstanceNormalization, 1, false, 3, 1, OPERANDS(ONE(input, 1, 0xc02), ONE(scale, 1, 0xc02), ONE(B, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS), NUMBER(epsilon, FLOAT, 9.999999747378752e-06))),
    VERSION(InstanceNormalization, 6, false, 3, 1, OPERANDS(ONE(input, 1, 0xc02), ONE(scale, 1, 0xc02), ONE(B, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NUMBER(epsilon, FLOAT, 9.999999747378752e-06))),
    VERSION(InstanceNormalization, 22, false, 3, 1, OPERANDS(ONE(input, 1, 0x10c02), ONE(scale, 1, 0x10c02), ONE(B, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), ATTRS(NUMBER(epsilon, FLOAT, 9.999999747378752e-06))),
};
static const OpSchema IsInf_versions[] = {
    VERSION(IsInf, 10, false, 1, 1, OPERANDS(ONE(X, 1, 0x802)), OPERANDS(ONE(Y, 2, 0x200)), ATTRS(NUMBER(detect_negative, INT, 1), NUMBER(detect_positive, INT, 1))),
    VERSION(IsInf, 20, false, 1, 1, OPERANDS(ONE(X, 1, 0x1f0c02)), OPERANDS(ONE(Y, 2, 0x200)), ATTRS(NUMBER(detect_negative, INT, 1), NUMBER(detect_positive, INT, 1))),
};
static const OpSchema IsNaN_versions[] = {
    VERSION(IsNaN, 9, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 2, 0x200)), NONE),
    VERSION(IsNaN, 13, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 2, 0x200)), NONE),
    VERSION(IsNaN, 20, false, 1, 1, OPERANDS(ONE(X, 1, 0x1f0c02)), OPERANDS(ONE(Y, 2, 0x200)), NONE),
};
static const OpSchema LRN_versions[] = {
    VERSION(LRN, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(alpha, FLOAT, 9.999999747378752e-05), NUMBER(beta, FLOAT, 0.75), NUMBER(bias, FLOAT, 1.0), NEEDS(size, INT))),
    VERSION(LRN, 13, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NUMBER(alpha, FLOAT, 9.999999747378752e-05), NUMBER(beta, FLOAT, 0.75), NUMBER(bias, FLOAT, 1.0), NEEDS(size, INT))),
};
static const OpSchema LSTM_versions[] = {
    VERSION(LSTM, 1, false, 3, 0, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), ONE(R, 1, 0xc02), MAYBE(B, 1, 0xc02), MAYBE(sequence_lens, 2, 0x40), MAYBE(initial_h, 1, 0xc02), MAYBE(initial_c, 1, 0xc02), MAYBE(P, 1, 0xc02)), OPERANDS(MAYBE(Y, 1, 0xc02), MAYBE(Y_h, 1, 0xc02), MAYBE(Y_c, 1, 0xc02)), ATTRS(TAKES(activation_alpha, FLOATS), TAKES(activation_beta, FLOATS), TAKES(activations, STRINGS), TAKES(clip, FLOAT), WORD(direction, "forward"), TAKES(hidden_size, INT), NUMBER(input_forget, INT, 0), NUMBER(output_sequence, INT, 0))),
    VERSION(LSTM, 7, false, 3, 0, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), ONE(R, 1, 0xc02), MAYBE(B, 1, 0xc02), MAYBE(sequence_lens, 2, 0x40), MAYBE(initial_h, 1, 0xc02), MAYBE(initial_c, 1, 0xc02), MAYBE(P, 1, 0xc02)), OPERANDS(MAYBE(Y, 1, 0xc02), MAYBE(Y_h, 1, 0xc02), MAYBE(Y_c, 1, 0xc02)), ATTRS(TAKES(activation_alpha, FLOATS), TAKES(activation_beta, FLOATS), TAKES(activations, STRINGS), TAKES(clip, FLOAT), WORD(direction, "forward"), TAKES(hidden_size, INT), NUMBER(input_forget, INT, 0))),
    VERSION(LSTM, 14, false, 3, 0, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), ONE(R, 1, 0xc02), MAYBE(B, 1, 0xc02), MAYBE(sequence_lens, 2, 0x40), MAYBE(initial_h, 1, 0xc02), MAYBE(initial_c, 1, 0xc02), MAYBE(P, 1, 0xc02)), OPERANDS(MAYBE(Y, 1, 0xc02), MAYBE(Y_h, 1, 0xc02), MAYBE(Y_c, 1, 0xc02)), ATTRS(TAKES(activation_alpha, FLOATS), TAKES(activation_beta, FLOATS), TAKES(activations, STRINGS), TAKES(clip, FLOAT), WORD(direction, "forward"), TAKES(hidden_size, INT), NUMBER(input_forget, INT, 0), NUMBER(layout, INT, 0))),
    VERSION(LSTM, 22, false, 3, 0, OPERANDS(ONE(X, 1, 0x10c02), ONE(W, 1, 0x10c02), ONE(R, 1, 0x10c02), MAYBE(B, 1, 0x10c02), MAYBE(sequence_lens, 2, 0x40), MAYBE(initial_h, 1, 0x10c02), MAYBE(initial_c, 1, 0x10c02), MAYBE(P, 1, 0x10c02)), OPERANDS(MAYBE(Y, 1, 0x10c02), MAYBE(Y_h, 1, 0x10c02), MAYBE(Y_c, 1, 0x10c02)), ATTRS(TAKES(activation_alpha, FLOATS), TAKES(activation_beta, FLOATS), TAKES(activations, STRINGS), TAKES(clip, FLOAT), WORD(direction, "forward"), TAKES(hidden_size, INT), NUMBER(input_forget, INT, 0), NUMBER(layout, INT, 0))),
};
static const OpSchema LayerNormalization_versions[] = {
    VERSION(LayerNormalization, 17, false, 2, 1, OPERANDS(ONE(X, 1, 0x10c02), ONE(Scale, 1, 0x10c02), MAYBE(B, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02), MAYBE(Mean, 2, 0x10002), MAYBE(InvStdDev, 2, 0x10002)), ATTRS(NUMBER(axis, INT, -1), NUMBER(epsilon, FLOAT, 9.999999747378752e-06), NUMBER(stash_type, INT, 1))),
};
static const OpSchema LeakyRelu_versions[] = {
    VERSION(LeakyRelu, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(alpha, FLOAT, 0.009999999776482582), TAKES(consumed_inputs, INTS))),
    VERSION(LeakyRelu, 6, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(alpha, FLOAT, 0.009999999776482582))),
    VERSION(LeakyRelu, 16, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NUMBER(alpha, FLOAT, 0.009999999776482582))),
};
static const OpSchema Less_versions[] = {
    VERSION(Less, 1, false, 2, 1, OPERANDS(ONE(A, 1, 0xc02), ONE(B, 1, 0xc02)), OPERANDS(ONE(C, 2, 0x200)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0))),
    VERSION(Less, 7, false, 2, 1, OPERANDS(ONE(A, 1, 0xc02), ONE(B, 1, 0xc02)), OPERANDS(ONE(C, 2, 0x200)), NONE),
    VERSION(Less, 9, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cfe), ONE(B, 1, 0x3cfe)), OPERANDS(ONE(C, 2, 0x200)), NONE),
    VERSION(Less, 13, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cfe), ONE(B, 1, 0x13cfe)), OPERANDS(ONE(C, 2, 0x200)), NONE),
};
static const OpSchema LessOrEqual_versions[] = {
    VERSION(LessOrEqual, 12, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cfe), ONE(B, 1, 0x3cfe)), OPERANDS(ONE(C, 2, 0x200)), NONE),
    VERSION(LessOrEqual, 16, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cfe), ONE(B, 1, 0x13cfe)), OPERANDS(ONE(C, 2, 0x200)), NONE),
};
static const OpSchema LinearAttention_versions[] = {
    VERSION(LinearAttention, 27, false, 3, 2, OPERANDS(ONE(query, 1, 0x10402), ONE(key, 1, 0x10402), ONE(value, 1, 0x10402), MAYBE(past_state, 2, 0x10402), MAYBE(decay, 1, 0x10402), MAYBE(beta, 1, 0x10402)), OPERANDS(ONE(output, 1, 0x10402), ONE(present_state, 2, 0x10402)), ATTRS(NUMBER(chunk_size, INT, 64), NEEDS(kv_num_heads, INT), NEEDS(q_num_heads, INT), NUMBER(scale, FLOAT, 0.0), WORD(update_rule, "gated_delta"))),
    VERSION(LinearAttention, 29, false, 3, 2, OPERANDS(ONE(query, 1, 0x10402), ONE(key, 1, 0x10402), ONE(value, 1, 0x10402), MAYBE(past_state, 2, 0x10402), MAYBE(decay, 1, 0x10402), MAYBE(beta, 1, 0x10402)), OPERANDS(ONE(output, 1, 0x10402), ONE(present_state, 2, 0x10402), MAYBE(states, 2, 0x10402)), ATTRS(NUMBER(chunk_size, INT, 64), NEEDS(kv_num_heads, INT), NEEDS(q_num_heads, INT), NUMBER(scale, FLOAT, 0.0), WORD(update_rule, "gated_delta"), NUMBER(v_num_heads, INT, 0))),
};
static const OpSchema Log_versions[] = {
    VERSION(Log, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Log, 6, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Log, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema Log1p_versions[] = {
    VERSION(Log1p, 29, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema LogCumSumExp_versions[] = {
    VERSION(LogCumSumExp, 29, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NUMBER(axis, INT, 0))),
};
static const OpSchema LogSoftmax_versions[] = {
    VERSION(LogSoftmax, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(LogSoftmax, 11, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(LogSoftmax, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), ATTRS(NUMBER(axis, INT, -1))),
};
static const OpSchema Loop_versions[] = {
    VERSION(Loop, 1, false, 3, 1, OPERANDS(MAYBE(M, 2, 0x80), MAYBE(cond, 3, 0x200), MANY(v_initial, 0, 0xfffe)), OPERANDS(MANY(v_final_and_scan_outputs, 0, 0xfffe)), ATTRS(NEEDS(body, GRAPH))),
    VERSION(Loop, 11, false, 2, 1, OPERANDS(MAYBE(M, 2, 0x80), MAYBE(cond, 3, 0x200), MANY(v_initial, 0, 0xfffe)), OPERANDS(MANY(v_final_and_scan_outputs, 0, 0xfffe)), ATTRS(NEEDS(body, GRAPH))),
    VERSION(Loop, 13, false, 2, 1, OPERANDS(MAYBE(M, 2, 0x80), MAYBE(cond, 3, 0x200), MANY(v_initial, 0, 0xffff)), OPERANDS(MANY(v_final_and_scan_outputs, 0, 0xffff)), ATTRS(NEEDS(body, GRAPH))),
    VERSION(Loop, 16, false, 2, 1, OPERANDS(MAYBE(M, 2, 0x80), MAYBE(cond, 3, 0x200), MANY(v_initial, 0, 0x1ffff)), OPERANDS(MANY(v_final_and_scan_outputs, 0, 0x1ffff)), ATTRS(NEEDS(body, GRAPH))),
    VERSION(Loop, 19, false, 2, 1, OPERANDS(MAYBE(M, 2, 0x80), MAYBE(cond, 3, 0x200), MANY(v_initial, 0, 0x1fffff)), OPERANDS(MANY(v_final_and_scan_outputs, 0, 0x1fffff)), ATTRS(NEEDS(body, GRAPH))),
    VERSION(Loop, 21, false, 2, 1, OPERANDS(MAYBE(M, 2, 0x80), MAYBE(cond, 3, 0x200), MANY(v_initial, 0, 0x7fffff)), OPERANDS(MANY(v_final_and_scan_outputs, 0, 0x7fffff)), ATTRS(NEEDS(body, GRAPH))),
    VERSION(Loop, 23, false, 2, 1, OPERANDS(MAYBE(M, 2, 0x80), MAYBE(cond, 3, 0x200), MANY(v_initial, 0, 0xffffff)), OPERANDS(MANY(v_final_and_scan_outputs, 0, 0xffffff)), ATTRS(NEEDS(body, GRAPH))),
    VERSION(Loop, 24, false, 2, 1, OPERANDS(MAYBE(M, 2, 0x80), MAYBE(cond, 3, 0x200), MANY(v_initial, 0, 0x1ffffff)), OPERANDS(MANY(v_final_and_scan_outputs, 0, 0x1ffffff)), ATTRS(NEEDS(body, GRAPH))),
    VERSION(Loop, 25, false, 2, 1, OPERANDS(MAYBE(M, 2, 0x80), MAYBE(cond, 3, 0x200), MANY(v_initial, 0, 0x7ffffff)), OPERANDS(MANY(v_final_and_scan_outputs, 0, 0x7ffffff)), ATTRS(NEEDS(body, GRAPH))),
};
static const OpSchema LpNormalization_versions[] = {
    VERSION(LpNormalization, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NUMBER(axis, INT, -1), NUMBER(p, INT, 2))),
    VERSION(LpNormalization, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), ATTRS(NUMBER(axis, INT, -1), NUMBER(p, INT, 2))),
};
static const OpSchema LpPool_versions[] = {
    VERSION(LpPool, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), TAKES(kernel_shape, INTS), NUMBER(p, FLOAT, 2.0), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(LpPool, 2, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), NEEDS(kernel_shape, INTS), NUMBER(p, INT, 2), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(LpPool, 11, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), NEEDS(kernel_shape, INTS), NUMBER(p, INT, 2), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(LpPool, 18, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), NUMBER(ceil_mode, INT, 0), TAKES(dilations, INTS), NEEDS(kernel_shape, INTS), NUMBER(p, INT, 2), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(LpPool, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(WORD(auto_pad, "NOTSET"), NUMBER(ceil_mode, INT, 0), TAKES(dilations, INTS), NEEDS(kernel_shape, INTS), NUMBER(p, INT, 2), TAKES(pads, INTS), TAKES(strides, INTS))),
};
static const OpSchema MatMul_versions[] = {
    VERSION(MatMul, 1, false, 2, 1, OPERANDS(ONE(A, 1, 0xc02), ONE(B, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(MatMul, 9, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cc2), ONE(B, 1, 0x3cc2)), OPERANDS(ONE(Y, 1, 0x3cc2)), NONE),
    VERSION(MatMul, 13, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cc2), ONE(B, 1, 0x13cc2)), OPERANDS(ONE(Y, 1, 0x13cc2)), NONE),
};
static const OpSchema MatMulInteger_versions[] = {
    VERSION(MatMulInteger, 10, false, 2, 1, OPERANDS(ONE(A, 1, 0xc), ONE(B, 2, 0xc), MAYBE(a_zero_point, 1, 0xc), MAYBE(b_zero_point, 2, 0xc)), OPERANDS(ONE(Y, 3, 0x40)), NONE),
};
static const OpSchema Max_versions[] = {
    VERSION(Max, 1, false, 1, 1, OPERANDS(MANY(data_0, 1, 0xc02)), OPERANDS(ONE(max, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Max, 6, false, 1, 1, OPERANDS(MANY(data_0, 1, 0xc02)), OPERANDS(ONE(max, 1, 0xc02)), NONE),
    VERSION(Max, 8, false, 1, 1, OPERANDS(MANY(data_0, 1, 0xc02)), OPERANDS(ONE(max, 1, 0xc02)), NONE),
    VERSION(Max, 12, false, 1, 1, OPERANDS(MANY(data_0, 1, 0x3cfe)), OPERANDS(ONE(max, 1, 0x3cfe)), NONE),
    VERSION(Max, 13, false, 1, 1, OPERANDS(MANY(data_0, 1, 0x13cfe)), OPERANDS(ONE(max, 1, 0x13cfe)), NONE),
};
static const OpSchema MaxPool_versions[] = {
    VERSION(MaxPool, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(auto_pad, "NOTSET"), NEEDS(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(MaxPool, 8, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02), MAYBE(Indices, 2, 0x80)), ATTRS(WORD(auto_pad, "NOTSET"), NEEDS(kernel_shape, INTS), TAKES(pads, INTS), NUMBER(storage_order, INT, 0), TAKES(strides, INTS))),
    VERSION(MaxPool, 10, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02), MAYBE(Indices, 2, 0x80)), ATTRS(WORD(auto_pad, "NOTSET"), NUMBER(ceil_mode, INT, 0), TAKES(dilations, INTS), NEEDS(kernel_shape, INTS), TAKES(pads, INTS), NUMBER(storage_order, INT, 0), TAKES(strides, INTS))),
    VERSION(MaxPool, 11, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02), MAYBE(Indices, 2, 0x80)), ATTRS(WORD(auto_pad, "NOTSET"), NUMBER(ceil_mode, INT, 0), TAKES(dilations, INTS), NEEDS(kernel_shape, INTS), TAKES(pads, INTS), NUMBER(storage_order, INT, 0), TAKES(strides, INTS))),
    VERSION(MaxPool, 12, false, 1, 1, OPERANDS(ONE(X, 1, 0xc0e)), OPERANDS(ONE(Y, 1, 0xc0e), MAYBE(Indices, 2, 0x80)), ATTRS(WORD(auto_pad, "NOTSET"), NUMBER(ceil_mode, INT, 0), TAKES(dilations, INTS), NEEDS(kernel_shape, INTS), TAKES(pads, INTS), NUMBER(storage_order, INT, 0), TAKES(strides, INTS))),
    VERSION(MaxPool, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c0e)), OPERANDS(ONE(Y, 1, 0x10c0e), MAYBE(Indices, 2, 0x80)), ATTRS(WORD(auto_pad, "NOTSET"), NUMBER(ceil_mode, INT, 0), TAKES(dilations, INTS), NEEDS(kernel_shape, INTS), TAKES(pads, INTS), NUMBER(storage_order, INT, 0), TAKES(strides, INTS))),
};
static const OpSchema MaxRoiPool_versions[] = {
    VERSION(MaxRoiPool, 1, false, 2, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(rois, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NEEDS(pooled_shape, INTS), NUMBER(spatial_scale, FLOAT, 1.0))),
    VERSION(MaxRoiPool, 22, false, 2, 1, OPERANDS(ONE(X, 1, 0x10c02), ONE(rois, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NEEDS(pooled_shape, INTS), NUMBER(spatial_scale, FLOAT, 1.0))),
};
static const OpSchema MaxUnpool_versions[] = {
    VERSION(MaxUnpool, 9, false, 2, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(I, 2, 0x80), MAYBE(output_shape, 2, 0x80)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NEEDS(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(MaxUnpool, 11, false, 2, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(I, 2, 0x80), MAYBE(output_shape, 2, 0x80)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NEEDS(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
    VERSION(MaxUnpool, 22, false, 2, 1, OPERANDS(ONE(X, 1, 0x10c02), ONE(I, 2, 0x80), MAYBE(output_shape, 2, 0x80)), OPERANDS(ONE(output, 1, 0x10c02)), ATTRS(NEEDS(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
};
static const OpSchema Mean_versions[] = {
    VERSION(Mean, 1, false, 1, 1, OPERANDS(MANY(data_0, 1, 0xc02)), OPERANDS(ONE(mean, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Mean, 6, false, 1, 1, OPERANDS(MANY(data_0, 1, 0xc02)), OPERANDS(ONE(mean, 1, 0xc02)), NONE),
    VERSION(Mean, 8, false, 1, 1, OPERANDS(MANY(data_0, 1, 0xc02)), OPERANDS(ONE(mean, 1, 0xc02)), NONE),
    VERSION(Mean, 13, false, 1, 1, OPERANDS(MANY(data_0, 1, 0x10c02)), OPERANDS(ONE(mean, 1, 0x10c02)), NONE),
};
static const OpSchema MeanVarianceNormalization_versions[] = {
    VERSION(MeanVarianceNormalization, 9, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(TAKES(axes, INTS))),
    VERSION(MeanVarianceNormalization, 13, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(TAKES(axes, INTS))),
    VERSION(MeanVarianceNormalization, 29, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(TAKES(axes, INTS), NUMBER(epsilon, FLOAT, 9.999999717180685e-10))),
};
static const OpSchema MelWeightMatrix_versions[] = {
    VERSION(MelWeightMatrix, 17, false, 5, 1, OPERANDS(ONE(num_mel_bins, 1, 0xc0), ONE(dft_length, 1, 0xc0), ONE(sample_rate, 1, 0xc0), ONE(lower_edge_hertz, 2, 0x10c02), ONE(upper_edge_hertz, 2, 0x10c02)), OPERANDS(ONE(output, 3, 0x13cfe)), ATTRS(NUMBER(output_datatype, INT, 1))),
};
static const OpSchema Min_versions[] = {
    VERSION(Min, 1, false, 1, 1, OPERANDS(MANY(data_0, 1, 0xc02)), OPERANDS(ONE(min, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Min, 6, false, 1, 1, OPERANDS(MANY(data_0, 1, 0xc02)), OPERANDS(ONE(min, 1, 0xc02)), NONE),
    VERSION(Min, 8, false, 1, 1, OPERANDS(MANY(data_0, 1, 0xc02)), OPERANDS(ONE(min, 1, 0xc02)), NONE),
    VERSION(Min, 12, false, 1, 1, OPERANDS(MANY(data_0, 1, 0x3cfe)), OPERANDS(ONE(min, 1, 0x3cfe)), NONE),
    VERSION(Min, 13, false, 1, 1, OPERANDS(MANY(data_0, 1, 0x13cfe)), OPERANDS(ONE(min, 1, 0x13cfe)), NONE),
};
static const OpSchema Mish_versions[] = {
    VERSION(Mish, 18, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(Mish, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), NONE),
};
static const OpSchema Mod_versions[] = {
    VERSION(Mod, 10, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cfe), ONE(B, 1, 0x3cfe)), OPERANDS(ONE(C, 1, 0x3cfe)), ATTRS(NUMBER(fmod, INT, 0))),
    VERSION(Mod, 13, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cfe), ONE(B, 1, 0x13cfe)), OPERANDS(ONE(C, 1, 0x13cfe)), ATTRS(NUMBER(fmod, INT, 0))),
    VERSION(Mod, 28, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cfe), ONE(B, 1, 0x13cfe)), OPERANDS(ONE(C, 1, 0x13cfe)), ATTRS(NUMBER(fmod, INT, 0))),
};
static const OpSchema Mul_versions[] = {
    VERSION(Mul, 1, false, 2, 1, OPERANDS(ONE(A, 1, 0xc02), ONE(B, 1, 0xc02)), OPERANDS(ONE(C, 1, 0xc02)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0), TAKES(consumed_inputs, INTS))),
    VERSION(Mul, 6, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cc2), ONE(B, 1, 0x3cc2)), OPERANDS(ONE(C, 1, 0x3cc2)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0))),
    VERSION(Mul, 7, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cc2), ONE(B, 1, 0x3cc2)), OPERANDS(ONE(C, 1, 0x3cc2)), NONE),
    VERSION(Mul, 13, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cc2), ONE(B, 1, 0x13cc2)), OPERANDS(ONE(C, 1, 0x13cc2)), NONE),
    VERSION(Mul, 14, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cfe), ONE(B, 1, 0x13cfe)), OPERANDS(ONE(C, 1, 0x13cfe)), NONE),
};
static const OpSchema Multinomial_versions[] = {
    VERSION(Multinomial, 7, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 2, 0xc0)), ATTRS(NUMBER(dtype, INT, 6), NUMBER(sample_size, INT, 1), TAKES(seed, FLOAT))),
    VERSION(Multinomial, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 2, 0xc0)), ATTRS(NUMBER(dtype, INT, 6), NUMBER(sample_size, INT, 1), TAKES(seed, FLOAT))),
};
static const OpSchema Neg_versions[] = {
    VERSION(Neg, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Neg, 6, false, 1, 1, OPERANDS(ONE(X, 1, 0xcea)), OPERANDS(ONE(Y, 1, 0xcea)), NONE),
    VERSION(Neg, 13, false, 1, 1, OPERANDS(ONE(X, 1, 0x10cea)), OPERANDS(ONE(Y, 1, 0x10cea)), NONE),
};
static const OpSchema NegativeLogLikelihoodLoss_versions[] = {
    VERSION(NegativeLogLikelihoodLoss, 12, false, 2, 1, OPERANDS(ONE(input, 1, 0xc02), ONE(target, 2, 0xc0), MAYBE(weight, 1, 0xc02)), OPERANDS(ONE(loss, 1, 0xc02)), ATTRS(TAKES(ignore_index, INT), WORD(reduction, "mean"))),
    VERSION(NegativeLogLikelihoodLoss, 13, false, 2, 1, OPERANDS(ONE(input, 1, 0xc02), ONE(target, 2, 0xc0), MAYBE(weight, 1, 0xc02)), OPERANDS(ONE(loss, 1, 0xc02)), ATTRS(TAKES(ignore_index, INT), WORD(reduction, "mean"))),
    VERSION(NegativeLogLikelihoodLoss, 22, false, 2, 1, OPERANDS(ONE(input, 1, 0x10c02), ONE(target, 2, 0xc0), MAYBE(weight, 1, 0x10c02)), OPERANDS(ONE(loss, 1, 0x10c02)), ATTRS(TAKES(ignore_index, INT), WORD(reduction, "mean"))),
};
static const OpSchema NonMaxSuppression_versions[] = {
    VERSION(NonMaxSuppression, 10, false, 2, 1, OPERANDS(ONE(boxes, 0, 0x2), ONE(scores, 0, 0x2), MAYBE(max_output_boxes_per_class, 0, 0x80), MAYBE(iou_threshold, 0, 0x2), MAYBE(score_threshold, 0, 0x2)), OPERANDS(ONE(selected_indices, 0, 0x80)), ATTRS(NUMBER(center_point_box, INT, 0))),
    VERSION(NonMaxSuppression, 11, false, 2, 1, OPERANDS(ONE(boxes, 0, 0x2), ONE(scores, 0, 0x2), MAYBE(max_output_boxes_per_class, 0, 0x80), MAYBE(iou_threshold, 0, 0x2), MAYBE(score_threshold, 0, 0x2)), OPERANDS(ONE(selected_indices, 0, 0x80)), ATTRS(NUMBER(center_point_box, INT, 0))),
};
static const OpSchema NonZero_versions[] = {
    VERSION(NonZero, 9, false, 1, 1, OPERANDS(ONE(X, 1, 0xfffe)), OPERANDS(ONE(Y, 0, 0x80)), NONE),
    VERSION(NonZero, 13, false, 1, 1, OPERANDS(ONE(X, 1, 0x1fffe)), OPERANDS(ONE(Y, 0, 0x80)), NONE),
};
static const OpSchema Not_versions[] = {
    VERSION(Not, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0x200)), OPERANDS(ONE(Y, 1, 0x200)), NONE),
};
static const OpSchema OneHot_versions[] = {
    VERSION(OneHot, 9, false, 3, 1, OPERANDS(ONE(indices, 1, 0x3cfe), ONE(depth, 2, 0x3cfe), ONE(values, 3, 0xfffe)), OPERANDS(ONE(output, 3, 0xfffe)), ATTRS(NUMBER(axis, INT, -1))),
    VERSION(OneHot, 11, false, 3, 1, OPERANDS(ONE(indices, 1, 0x3cfe), ONE(depth, 2, 0x3cfe), ONE(values, 3, 0xfffe)), OPERANDS(ONE(output, 3, 0xfffe)), ATTRS(NUMBER(axis, INT, -1))),
    VERSION(OneHot, 28, false, 3, 1, OPERANDS(ONE(indices, 1, 0x3cfe), ONE(depth, 2, 0x3cfe), ONE(values, 3, 0x1fffe)), OPERANDS(ONE(output, 3, 0x1fffe)), ATTRS(NUMBER(axis, INT, -1))),
};
static const OpSchema Optional_versions[] = {
    VERSION(Optional, 15, false, 0, 1, OPERANDS(MAYBE(input, 1, 0xffff)), OPERANDS(ONE(output, 2, 0x1)), ATTRS(TAKES(type, TYPE_PROTO))),
    VERSION(Optional, 28, false, 0, 1, OPERANDS(MAYBE(input, 1, 0x1fffffff)), OPERANDS(ONE(output, 2, 0x1)), ATTRS(TAKES(type, TYPE_PROTO))),
};
static const OpSchema OptionalGetElement_versions[] = {
    VERSION(OptionalGetElement, 15, false, 1, 1, OPERANDS(ONE(input, 1, 0x1)), OPERANDS(ONE(output, 2, 0xffff)), NONE),
    VERSION(OptionalGetElement, 18, false, 1, 1, OPERANDS(ONE(input, 1, 0xffff)), OPERANDS(ONE(output, 2, 0xffff)), NONE),
    VERSION(OptionalGetElement, 28, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffffff)), OPERANDS(ONE(output, 2, 0x1fffffff)), NONE),
};
static const OpSchema OptionalHasElement_versions[] = {
    VERSION(OptionalHasElement, 15, false, 1, 1, OPERANDS(ONE(input, 1, 0x1)), OPERANDS(ONE(output, 2, 0x200)), NONE),
    VERSION(OptionalHasElement, 18, false, 0, 1, OPERANDS(MAYBE(input, 1, 0xffff)), OPERANDS(ONE(output, 2, 0x200)), NONE),
    VERSION(OptionalHasElement, 28, false, 0, 1, OPERANDS(MAYBE(input, 1, 0x1fffffff)), OPERANDS(ONE(output, 2, 0x200)), NONE),
};
static const OpSchema Or_versions[] = {
    VERSION(Or, 1, false, 2, 1, OPERANDS(ONE(A, 1, 0x200), ONE(B, 1, 0x200)), OPERANDS(ONE(C, 2, 0x200)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0))),
    VERSION(Or, 7, false, 2, 1, OPERANDS(ONE(A, 1, 0x200), ONE(B, 1, 0x200)), OPERANDS(ONE(C, 2, 0x200)), NONE),
};
static const OpSchema PRelu_versions[] = {
    VERSION(PRelu, 1, false, 2, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(slope, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(PRelu, 6, false, 2, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(slope, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(PRelu, 7, false, 2, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(slope, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(PRelu, 9, false, 2, 1, OPERANDS(ONE(X, 1, 0x3cc2), ONE(slope, 1, 0x3cc2)), OPERANDS(ONE(Y, 1, 0x3cc2)), NONE),
    VERSION(PRelu, 16, false, 2, 1, OPERANDS(ONE(X, 1, 0x13cc2), ONE(slope, 1, 0x13cc2)), OPERANDS(ONE(Y, 1, 0x13cc2)), NONE),
};
static const OpSchema Pack_versions[] = {
    VERSION(Pack, 29, false, 1, 1, OPERANDS(ONE(X, 1, 0x4)), OPERANDS(ONE(Y, 2, 0x1004)), ATTRS(NUMBER(axis, INT, -1), TAKES(bits, INT), TAKES(group_size, INT), NUMBER(output_type, INT, 2), TAKES(radix, INT))),
};
static const OpSchema Pad_versions[] = {
    VERSION(Pad, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(WORD(mode, "constant"), NEEDS(paddings, INTS), NUMBER(value, FLOAT, 0.0))),
    VERSION(Pad, 2, false, 1, 1, OPERANDS(ONE(data, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(WORD(mode, "constant"), NEEDS(pads, INTS), NUMBER(value, FLOAT, 0.0))),
    VERSION(Pad, 11, false, 2, 1, OPERANDS(ONE(data, 1, 0x3cfe), ONE(pads, 0, 0x80), MAYBE(constant_value, 1, 0x3cfe)), OPERANDS(ONE(output, 1, 0x3cfe)), ATTRS(WORD(mode, "constant"))),
    VERSION(Pad, 13, false, 2, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(pads, 0, 0x80), MAYBE(constant_value, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(WORD(mode, "constant"))),
    VERSION(Pad, 18, false, 2, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(pads, 0, 0x80), MAYBE(constant_value, 1, 0x1fffe), MAYBE(axes, 2, 0xc0)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(WORD(mode, "constant"))),
    VERSION(Pad, 19, false, 2, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(pads, 0, 0x80), MAYBE(constant_value, 1, 0x1fffe), MAYBE(axes, 2, 0xc0)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(WORD(mode, "constant"))),
    VERSION(Pad, 21, false, 2, 1, OPERANDS(ONE(data, 1, 0x7ffffe), ONE(pads, 0, 0x80), MAYBE(constant_value, 1, 0x7ffffe), MAYBE(axes, 2, 0xc0)), OPERANDS(ONE(output, 1, 0x7ffffe)), ATTRS(WORD(mode, "constant"))),
    VERSION(Pad, 23, false, 2, 1, OPERANDS(ONE(data, 1, 0xfffffe), ONE(pads, 0, 0x80), MAYBE(constant_value, 1, 0xfffffe), MAYBE(axes, 2, 0xc0)), OPERANDS(ONE(output, 1, 0xfffffe)), ATTRS(WORD(mode, "constant"))),
    VERSION(Pad, 24, false, 2, 1, OPERANDS(ONE(data, 1, 0x1fffffe), ONE(pads, 0, 0x80), MAYBE(constant_value, 1, 0x1fffffe), MAYBE(axes, 2, 0xc0)), OPERANDS(ONE(output, 1, 0x1fffffe)), ATTRS(WORD(mode, "constant"))),
    VERSION(Pad, 25, false, 2, 1, OPERANDS(ONE(data, 1, 0x7fffffe), ONE(pads, 0, 0x80), MAYBE(constant_value, 1, 0x7fffffe), MAYBE(axes, 2, 0xc0)), OPERANDS(ONE(output, 1, 0x7fffffe)), ATTRS(WORD(mode, "constant"))),
};
static const OpSchema Pow_versions[] = {
    VERSION(Pow, 1, false, 2, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(Y, 1, 0xc02)), OPERANDS(ONE(Z, 1, 0xc02)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0))),
    VERSION(Pow, 7, false, 2, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(Y, 1, 0xc02)), OPERANDS(ONE(Z, 1, 0xc02)), NONE),
    VERSION(Pow, 12, false, 2, 1, OPERANDS(ONE(X, 1, 0xcc2), ONE(Y, 2, 0x3cfe)), OPERANDS(ONE(Z, 1, 0xcc2)), NONE),
    VERSION(Pow, 13, false, 2, 1, OPERANDS(ONE(X, 1, 0x10cc2), ONE(Y, 2, 0x3cfe)), OPERANDS(ONE(Z, 1, 0x10cc2)), NONE),
    VERSION(Pow, 15, false, 2, 1, OPERANDS(ONE(X, 1, 0x10cc2), ONE(Y, 2, 0x13cfe)), OPERANDS(ONE(Z, 1, 0x10cc2)), NONE),
};
static const OpSchema QLinearConv_versions[] = {
    VERSION(QLinearConv, 10, false, 8, 1, OPERANDS(ONE(x, 1, 0xc), ONE(x_scale, 0, 0x2), ONE(x_zero_point, 1, 0xc), ONE(w, 2, 0xc), ONE(w_scale, 0, 0x2), ONE(w_zero_point, 2, 0xc), ONE(y_scale, 0, 0x2), ONE(y_zero_point, 3, 0xc), MAYBE(B, 4, 0x40)), OPERANDS(ONE(y, 3, 0xc)), ATTRS(WORD(auto_pad, "NOTSET"), TAKES(dilations, INTS), NUMBER(group, INT, 1), TAKES(kernel_shape, INTS), TAKES(pads, INTS), TAKES(strides, INTS))),
};
static const OpSchema QLinearMatMul_versions[] = {
    VERSION(QLinearMatMul, 10, false, 8, 1, OPERANDS(ONE(a, 1, 0xc), ONE(a_scale, 0, 0x2), ONE(a_zero_point, 1, 0xc), ONE(b, 2, 0xc), ONE(b_scale, 0, 0x2), ONE(b_zero_point, 2, 0xc), ONE(y_scale, 0, 0x2), ONE(y_zero_point, 3, 0xc)), OPERANDS(ONE(y, 3, 0xc)), NONE),
    VERSION(QLinearMatMul, 21, false, 8, 1, OPERANDS(ONE(a, 2, 0x1e000c), ONE(a_scale, 1, 0x10402), ONE(a_zero_point, 2, 0x1e000c), ONE(b, 3, 0x1e000c), ONE(b_scale, 1, 0x10402), ONE(b_zero_point, 3, 0x1e000c), ONE(y_scale, 1, 0x10402), ONE(y_zero_point, 4, 0x1e000c)), OPERANDS(ONE(y, 4, 0x1e000c)), NONE),
};
static const OpSchema QuantizeLinear_versions[] = {
    VERSION(QuantizeLinear, 10, false, 2, 1, OPERANDS(ONE(x, 1, 0x42), ONE(y_scale, 0, 0x2), MAYBE(y_zero_point, 2, 0xc)), OPERANDS(ONE(y, 2, 0xc)), NONE),
    VERSION(QuantizeLinear, 13, false, 2, 1, OPERANDS(ONE(x, 1, 0x42), ONE(y_scale, 0, 0x2), MAYBE(y_zero_point, 2, 0xc)), OPERANDS(ONE(y, 2, 0xc)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(QuantizeLinear, 19, false, 2, 1, OPERANDS(ONE(x, 1, 0x10442), ONE(y_scale, 1, 0x10442), MAYBE(y_zero_point, 2, 0x1e000c)), OPERANDS(ONE(y, 2, 0x1e000c)), ATTRS(NUMBER(axis, INT, 1), NUMBER(saturate, INT, 1))),
    VERSION(QuantizeLinear, 21, false, 2, 1, OPERANDS(ONE(x, 1, 0x10442), ONE(y_scale, 1, 0x10442), MAYBE(y_zero_point, 2, 0x7e003c)), OPERANDS(ONE(y, 2, 0x7e003c)), ATTRS(NUMBER(axis, INT, 1), NUMBER(block_size, INT, 0), NUMBER(output_dtype, INT, 0), NUMBER(saturate, INT, 1))),
    VERSION(QuantizeLinear, 23, false, 2, 1, OPERANDS(ONE(x, 1, 0x10442), ONE(y_scale, 2, 0x10442), MAYBE(y_zero_point, 3, 0xfe003c)), OPERANDS(ONE(y, 3, 0xfe003c)), ATTRS(NUMBER(axis, INT, 1), NUMBER(block_size, INT, 0), NUMBER(output_dtype, INT, 0), NUMBER(precision, INT, 0), NUMBER(saturate, INT, 1))),
    VERSION(QuantizeLinear, 24, false, 2, 1, OPERANDS(ONE(x, 1, 0x10442), ONE(y_scale, 2, 0x1010442), MAYBE(y_zero_point, 3, 0xfe003c)), OPERANDS(ONE(y, 3, 0xfe003c)), ATTRS(NUMBER(axis, INT, 1), NUMBER(block_size, INT, 0), NUMBER(output_dtype, INT, 0), NUMBER(precision, INT, 0), NUMBER(saturate, INT, 1))),
    VERSION(QuantizeLinear, 25, false, 2, 1, OPERANDS(ONE(x, 1, 0x10442), ONE(y_scale, 2, 0x1010442), MAYBE(y_zero_point, 3, 0x6fe003c)), OPERANDS(ONE(y, 3, 0x6fe003c)), ATTRS(NUMBER(axis, INT, 1), NUMBER(block_size, INT, 0), NUMBER(output_dtype, INT, 0), NUMBER(precision, INT, 0), NUMBER(saturate, INT, 1))),
    VERSION(QuantizeLinear, 28, false, 2, 1, OPERANDS(ONE(x, 1, 0x10442), ONE(y_scale, 2, 0x1010442), MAYBE(y_zero_point, 3, 0x1efe003c)), OPERANDS(ONE(y, 3, 0x1efe003c)), ATTRS(NUMBER(axis, INT, 1), NUMBER(block_size, INT, 0), NUMBER(output_dtype, INT, 0), NUMBER(precision, INT, 0), NUMBER(saturate, INT, 1))),
};
static const OpSchema RMSNormalization_versions[] = {
    VERSION(RMSNormalization, 23, false, 2, 1, OPERANDS(ONE(X, 1, 0x10c02), ONE(scale, 2, 0x10c02)), OPERANDS(ONE(Y, 2, 0x10c02)), ATTRS(NUMBER(axis, INT, -1), NUMBER(epsilon, FLOAT, 9.999999747378752e-06), NUMBER(stash_type, INT, 1))),
};
static const OpSchema RNN_versions[] = {
    VERSION(RNN, 1, false, 3, 0, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), ONE(R, 1, 0xc02), MAYBE(B, 1, 0xc02), MAYBE(sequence_lens, 2, 0x40), MAYBE(initial_h, 1, 0xc02)), OPERANDS(MAYBE(Y, 1, 0xc02), MAYBE(Y_h, 1, 0xc02)), ATTRS(TAKES(activation_alpha, FLOATS), TAKES(activation_beta, FLOATS), TAKES(activations, STRINGS), TAKES(clip, FLOAT), WORD(direction, "forward"), TAKES(hidden_size, INT), NUMBER(output_sequence, INT, 0))),
    VERSION(RNN, 7, false, 3, 0, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), ONE(R, 1, 0xc02), MAYBE(B, 1, 0xc02), MAYBE(sequence_lens, 2, 0x40), MAYBE(initial_h, 1, 0xc02)), OPERANDS(MAYBE(Y, 1, 0xc02), MAYBE(Y_h, 1, 0xc02)), ATTRS(TAKES(activation_alpha, FLOATS), TAKES(activation_beta, FLOATS), TAKES(activations, STRINGS), TAKES(clip, FLOAT), WORD(direction, "forward"), TAKES(hidden_size, INT))),
    VERSION(RNN, 14, false, 3, 0, OPERANDS(ONE(X, 1, 0xc02), ONE(W, 1, 0xc02), ONE(R, 1, 0xc02), MAYBE(B, 1, 0xc02), MAYBE(sequence_lens, 2, 0x40), MAYBE(initial_h, 1, 0xc02)), OPERANDS(MAYBE(Y, 1, 0xc02), MAYBE(Y_h, 1, 0xc02)), ATTRS(TAKES(activation_alpha, FLOATS), TAKES(activation_beta, FLOATS), TAKES(activations, STRINGS), TAKES(clip, FLOAT), WORD(direction, "forward"), TAKES(hidden_size, INT), NUMBER(layout, INT, 0))),
    VERSION(RNN, 22, false, 3, 0, OPERANDS(ONE(X, 1, 0x10c02), ONE(W, 1, 0x10c02), ONE(R, 1, 0x10c02), MAYBE(B, 1, 0x10c02), MAYBE(sequence_lens, 2, 0x40), MAYBE(initial_h, 1, 0x10c02)), OPERANDS(MAYBE(Y, 1, 0x10c02), MAYBE(Y_h, 1, 0x10c02)), ATTRS(TAKES(activation_alpha, FLOATS), TAKES(activation_beta, FLOATS), TAKES(activations, STRINGS), TAKES(clip, FLOAT), WORD(direction, "forward"), TAKES(hidden_size, INT), NUMBER(layout, INT, 0))),
};
static const OpSchema RandomNormal_versions[] = {
    VERSION(RandomNormal, 1, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NUMBER(dtype, INT, 1), NUMBER(mean, FLOAT, 0.0), NUMBER(scale, FLOAT, 1.0), TAKES(seed, FLOAT), NEEDS(shape, INTS))),
    VERSION(RandomNormal, 22, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0x10c02)), ATTRS(NUMBER(dtype, INT, 1), NUMBER(mean, FLOAT, 0.0), NUMBER(scale, FLOAT, 1.0), TAKES(seed, FLOAT), NEEDS(shape, INTS))),
};
static const OpSchema RandomNormalLike_versions[] = {
    VERSION(RandomNormalLike, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xfffe)), OPERANDS(ONE(output, 2, 0xc02)), ATTRS(TAKES(dtype, INT), NUMBER(mean, FLOAT, 0.0), NUMBER(scale, FLOAT, 1.0), TAKES(seed, FLOAT))),
    VERSION(RandomNormalLike, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffe)), OPERANDS(ONE(output, 2, 0x10c02)), ATTRS(TAKES(dtype, INT), NUMBER(mean, FLOAT, 0.0), NUMBER(scale, FLOAT, 1.0), TAKES(seed, FLOAT))),
};
static const OpSchema RandomUniform_versions[] = {
    VERSION(RandomUniform, 1, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NUMBER(dtype, INT, 1), NUMBER(high, FLOAT, 1.0), NUMBER(low, FLOAT, 0.0), TAKES(seed, FLOAT), NEEDS(shape, INTS))),
    VERSION(RandomUniform, 22, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0x10c02)), ATTRS(NUMBER(dtype, INT, 1), NUMBER(high, FLOAT, 1.0), NUMBER(low, FLOAT, 0.0), TAKES(seed, FLOAT), NEEDS(shape, INTS))),
};
static const OpSchema RandomUniformLike_versions[] = {
    VERSION(RandomUniformLike, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xfffe)), OPERANDS(ONE(output, 2, 0xc02)), ATTRS(TAKES(dtype, INT), NUMBER(high, FLOAT, 1.0), NUMBER(low, FLOAT, 0.0), TAKES(seed, FLOAT))),
    VERSION(RandomUniformLike, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffe)), OPERANDS(ONE(output, 2, 0x10c02)), ATTRS(TAKES(dtype, INT), NUMBER(high, FLOAT, 1.0), NUMBER(low, FLOAT, 0.0), TAKES(seed, FLOAT))),
};
static const OpSchema Range_versions[] = {
    VERSION(Range, 11, false, 3, 1, OPERANDS(ONE(start, 1, 0x8e2), ONE(limit, 1, 0x8e2), ONE(delta, 1, 0x8e2)), OPERANDS(ONE(output, 1, 0x8e2)), NONE),
    VERSION(Range, 27, false, 3, 1, OPERANDS(ONE(start, 1, 0x10ce2), ONE(limit, 1, 0x10ce2), ONE(delta, 1, 0x10ce2)), OPERANDS(ONE(output, 1, 0x10ce2)), ATTRS(NUMBER(stash_type, INT, 1))),
};
static const OpSchema Reciprocal_versions[] = {
    VERSION(Reciprocal, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Reciprocal, 6, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(Reciprocal, 13, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), NONE),
};
static const OpSchema ReduceL1_versions[] = {
    VERSION(ReduceL1, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceL1, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceL1, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceL1, 18, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
};
static const OpSchema ReduceL2_versions[] = {
    VERSION(ReduceL2, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceL2, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceL2, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceL2, 18, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
};
static const OpSchema ReduceLogSum_versions[] = {
    VERSION(ReduceLogSum, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceLogSum, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceLogSum, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceLogSum, 18, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
    VERSION(ReduceLogSum, 28, false, 1, 1, OPERANDS(ONE(data, 1, 0x10c02), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x10c02)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
};
static const OpSchema ReduceLogSumExp_versions[] = {
    VERSION(ReduceLogSumExp, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceLogSumExp, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceLogSumExp, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceLogSumExp, 18, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
    VERSION(ReduceLogSumExp, 28, false, 1, 1, OPERANDS(ONE(data, 1, 0x10c02), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x10c02)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
};
static const OpSchema ReduceMax_versions[] = {
    VERSION(ReduceMax, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceMax, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceMax, 12, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cce)), OPERANDS(ONE(reduced, 1, 0x3cce)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceMax, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cce)), OPERANDS(ONE(reduced, 1, 0x13cce)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceMax, 18, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cce), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x13cce)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
    VERSION(ReduceMax, 20, false, 1, 1, OPERANDS(ONE(data, 1, 0x13ece), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x13ece)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
};
static const OpSchema ReduceMean_versions[] = {
    VERSION(ReduceMean, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceMean, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceMean, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceMean, 18, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
};
static const OpSchema ReduceMin_versions[] = {
    VERSION(ReduceMin, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceMin, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceMin, 12, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cce)), OPERANDS(ONE(reduced, 1, 0x3cce)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceMin, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cce)), OPERANDS(ONE(reduced, 1, 0x13cce)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceMin, 18, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cce), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x13cce)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
    VERSION(ReduceMin, 20, false, 1, 1, OPERANDS(ONE(data, 1, 0x13ece), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x13ece)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
};
static const OpSchema ReduceProd_versions[] = {
    VERSION(ReduceProd, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceProd, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceProd, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceProd, 18, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
};
static const OpSchema ReduceSum_versions[] = {
    VERSION(ReduceSum, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceSum, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceSum, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
};
static const OpSchema ReduceSumSquare_versions[] = {
    VERSION(ReduceSumSquare, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceSumSquare, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0x3cc2)), OPERANDS(ONE(reduced, 1, 0x3cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceSumSquare, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(TAKES(axes, INTS), NUMBER(keepdims, INT, 1))),
    VERSION(ReduceSumSquare, 18, false, 1, 1, OPERANDS(ONE(data, 1, 0x13cc2), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(reduced, 1, 0x13cc2)), ATTRS(NUMBER(keepdims, INT, 1), NUMBER(noop_with_empty_axes, INT, 0))),
};
static const OpSchema RegexFullMatch_versions[] = {
    VERSION(RegexFullMatch, 20, false, 1, 1, OPERANDS(ONE(X, 1, 0x100)), OPERANDS(ONE(Y, 2, 0x200)), ATTRS(TAKES(pattern, STRING))),
};
static const OpSchema Relu_versions[] = {
    VERSION(Relu, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Relu, 6, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(Relu, 13, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), NONE),
    VERSION(Relu, 14, false, 1, 1, OPERANDS(ONE(X, 1, 0x10cea)), OPERANDS(ONE(Y, 1, 0x10cea)), NONE),
};
static const OpSchema Reshape_versions[] = {
    VERSION(Reshape, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0xc02)), OPERANDS(ONE(reshaped, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS), TAKES(shape, INTS))),
    VERSION(Reshape, 5, false, 2, 1, OPERANDS(ONE(data, 1, 0xfffe), ONE(shape, 0, 0x80)), OPERANDS(ONE(reshaped, 1, 0xfffe)), NONE),
    VERSION(Reshape, 13, false, 2, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(shape, 0, 0x80)), OPERANDS(ONE(reshaped, 1, 0x1fffe)), NONE),
    VERSION(Reshape, 14, false, 2, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(shape, 0, 0x80)), OPERANDS(ONE(reshaped, 1, 0x1fffe)), ATTRS(NUMBER(allowzero, INT, 0))),
    VERSION(Reshape, 19, false, 2, 1, OPERANDS(ONE(data, 1, 0x1ffffe), ONE(shape, 0, 0x80)), OPERANDS(ONE(reshaped, 1, 0x1ffffe)), ATTRS(NUMBER(allowzero, INT, 0))),
    VERSION(Reshape, 21, false, 2, 1, OPERANDS(ONE(data, 1, 0x7ffffe), ONE(shape, 0, 0x80)), OPERANDS(ONE(reshaped, 1, 0x7ffffe)), ATTRS(NUMBER(allowzero, INT, 0))),
    VERSION(Reshape, 23, false, 2, 1, OPERANDS(ONE(data, 1, 0xfffffe), ONE(shape, 0, 0x80)), OPERANDS(ONE(reshaped, 1, 0xfffffe)), ATTRS(NUMBER(allowzero, INT, 0))),
    VERSION(Reshape, 24, false, 2, 1, OPERANDS(ONE(data, 1, 0x1fffffe), ONE(shape, 0, 0x80)), OPERANDS(ONE(reshaped, 1, 0x1fffffe)), ATTRS(NUMBER(allowzero, INT, 0))),
    VERSION(Reshape, 25, false, 2, 1, OPERANDS(ONE(data, 1, 0x7fffffe), ONE(shape, 0, 0x80)), OPERANDS(ONE(reshaped, 1, 0x7fffffe)), ATTRS(NUMBER(allowzero, INT, 0))),
};
static const OpSchema Resize_versions[] = {
    VERSION(Resize, 10, false, 2, 1, OPERANDS(ONE(X, 1, 0xfffe), ONE(scales, 0, 0x2)), OPERANDS(ONE(Y, 1, 0xfffe)), ATTRS(WORD(mode, "nearest"))),
    VERSION(Resize, 11, false, 3, 1, OPERANDS(ONE(X, 1, 0xfffe), ONE(roi, 2, 0xc02), ONE(scales, 0, 0x2), MAYBE(sizes, 0, 0x80)), OPERANDS(ONE(Y, 1, 0xfffe)), ATTRS(WORD(coordinate_transformation_mode, "half_pixel"), NUMBER(cubic_coeff_a, FLOAT, -0.75), NUMBER(exclude_outside, INT, 0), NUMBER(extrapolation_value, FLOAT, 0.0), WORD(mode, "nearest"), WORD(nearest_mode, "round_prefer_floor"))),
    VERSION(Resize, 13, false, 1, 1, OPERANDS(ONE(X, 1, 0x1fffe), MAYBE(roi, 2, 0xc02), MAYBE(scales, 0, 0x2), MAYBE(sizes, 0, 0x80)), OPERANDS(ONE(Y, 1, 0x1fffe)), ATTRS(WORD(coordinate_transformation_mode, "half_pixel"), NUMBER(cubic_coeff_a, FLOAT, -0.75), NUMBER(exclude_outside, INT, 0), NUMBER(extrapolation_value, FLOAT, 0.0), WORD(mode, "nearest"), WORD(nearest_mode, "round_prefer_floor"))),
    VERSION(Resize, 18, false, 1, 1, OPERANDS(ONE(X, 1, 0x1fffe), MAYBE(roi, 2, 0xc02), MAYBE(scales, 0, 0x2), MAYBE(sizes, 0, 0x80)), OPERANDS(ONE(Y, 1, 0x1fffe)), ATTRS(NUMBER(antialias, INT, 0), TAKES(axes, INTS), WORD(coordinate_transformation_mode, "half_pixel"), NUMBER(cubic_coeff_a, FLOAT, -0.75), NUMBER(exclude_outside, INT, 0), NUMBER(extrapolation_value, FLOAT, 0.0), WORD(keep_aspect_ratio_policy, "stretch"), WORD(mode, "nearest"), WORD(nearest_mode, "round_prefer_floor"))),
    VERSION(Resize, 19, false, 1, 1, OPERANDS(ONE(X, 1, 0x1fffe), MAYBE(roi, 2, 0xc02), MAYBE(scales, 0, 0x2), MAYBE(sizes, 0, 0x80)), OPERANDS(ONE(Y, 1, 0x1fffe)), ATTRS(NUMBER(antialias, INT, 0), TAKES(axes, INTS), WORD(coordinate_transformation_mode, "half_pixel"), NUMBER(cubic_coeff_a, FLOAT, -0.75), NUMBER(exclude_outside, INT, 0), NUMBER(extrapolation_value, FLOAT, 0.0), WORD(keep_aspect_ratio_policy, "stretch"), WORD(mode, "nearest"), WORD(nearest_mode, "round_prefer_floor"))),
};
static const OpSchema ReverseSequence_versions[] = {
    VERSION(ReverseSequence, 10, false, 2, 1, OPERANDS(ONE(input, 1, 0xfffe), ONE(sequence_lens, 0, 0x80)), OPERANDS(ONE(Y, 1, 0xfffe)), ATTRS(NUMBER(batch_axis, INT, 1), NUMBER(time_axis, INT, 0))),
    VERSION(ReverseSequence, 28, false, 2, 1, OPERANDS(ONE(input, 1, 0x1fffe), ONE(sequence_lens, 0, 0x80)), OPERANDS(ONE(Y, 1, 0x1fffe)), ATTRS(NUMBER(batch_axis, INT, 1), NUMBER(time_axis, INT, 0))),
};
static const OpSchema RoiAlign_versions[] = {
    VERSION(RoiAlign, 10, false, 3, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(rois, 1, 0xc02), ONE(batch_indices, 2, 0x80)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(mode, "avg"), NUMBER(output_height, INT, 1), NUMBER(output_width, INT, 1), NUMBER(sampling_ratio, INT, 0), NUMBER(spatial_scale, FLOAT, 1.0))),
    VERSION(RoiAlign, 16, false, 3, 1, OPERANDS(ONE(X, 1, 0xc02), ONE(rois, 1, 0xc02), ONE(batch_indices, 2, 0x80)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(WORD(coordinate_transformation_mode, "half_pixel"), WORD(mode, "avg"), NUMBER(output_height, INT, 1), NUMBER(output_width, INT, 1), NUMBER(sampling_ratio, INT, 0), NUMBER(spatial_scale, FLOAT, 1.0))),
    VERSION(RoiAlign, 22, false, 3, 1, OPERANDS(ONE(X, 1, 0x10c02), ONE(rois, 1, 0x10c02), ONE(batch_indices, 2, 0x80)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(WORD(coordinate_transformation_mode, "half_pixel"), WORD(mode, "avg"), NUMBER(output_height, INT, 1), NUMBER(output_width, INT, 1), NUMBER(sampling_ratio, INT, 0), NUMBER(spatial_scale, FLOAT, 1.0))),
};
static const OpSchema RotaryEmbedding_versions[] = {
    VERSION(RotaryEmbedding, 23, false, 3, 1, OPERANDS(ONE(X, 1, 0x10402), ONE(cos_cache, 1, 0x10402), ONE(sin_cache, 1, 0x10402), MAYBE(position_ids, 2, 0x80)), OPERANDS(ONE(Y, 1, 0x10402)), ATTRS(NUMBER(interleaved, INT, 0), TAKES(num_heads, INT), NUMBER(rotary_embedding_dim, INT, 0))),
};
static const OpSchema Round_versions[] = {
    VERSION(Round, 11, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(Round, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), NONE),
};
static const OpSchema STFT_versions[] = {
    VERSION(STFT, 17, false, 2, 1, OPERANDS(ONE(signal, 1, 0x10c02), ONE(frame_step, 2, 0xc0), MAYBE(window, 1, 0x10c02), MAYBE(frame_length, 2, 0xc0)), OPERANDS(ONE(output, 1, 0x10c02)), ATTRS(NUMBER(onesided, INT, 1))),
};
static const OpSchema Scan_versions[] = {
    VERSION(Scan, 8, false, 2, 1, OPERANDS(MAYBE(sequence_lens, 1, 0x80), MANY(initial_state_and_scan_inputs, 0, 0xfffe)), OPERANDS(MANY(final_state_and_scan_outputs, 0, 0xfffe)), ATTRS(NEEDS(body, GRAPH), TAKES(directions, INTS), NEEDS(num_scan_inputs, INT))),
    VERSION(Scan, 9, false, 1, 1, OPERANDS(MANY(initial_state_and_scan_inputs, 0, 0xfffe)), OPERANDS(MANY(final_state_and_scan_outputs, 0, 0xfffe)), ATTRS(NEEDS(body, GRAPH), NEEDS(num_scan_inputs, INT), TAKES(scan_input_axes, INTS), TAKES(scan_input_directions, INTS), TAKES(scan_output_axes, INTS), TAKES(scan_output_directions, INTS))),
    VERSION(Scan, 11, false, 1, 1, OPERANDS(MANY(initial_state_and_scan_inputs, 0, 0xfffe)), OPERANDS(MANY(final_state_and_scan_outputs, 0, 0xfffe)), ATTRS(NEEDS(body, GRAPH), NEEDS(num_scan_inputs, INT), TAKES(scan_input_axes, INTS), TAKES(scan_input_directions, INTS), TAKES(scan_output_axes, INTS), TAKES(scan_output_directions, INTS))),
    VERSION(Scan, 16, false, 1, 1, OPERANDS(MANY(initial_state_and_scan_inputs, 0, 0x1fffe)), OPERANDS(MANY(final_state_and_scan_outputs, 0, 0x1fffe)), ATTRS(NEEDS(body, GRAPH), NEEDS(num_scan_inputs, INT), TAKES(scan_input_axes, INTS), TAKES(scan_input_directions, INTS), TAKES(scan_output_axes, INTS), TAKES(scan_output_directions, INTS))),
    VERSION(Scan, 19, false, 1, 1, OPERANDS(MANY(initial_state_and_scan_inputs, 0, 0x1ffffe)), OPERANDS(MANY(final_state_and_scan_outputs, 0, 0x1ffffe)), ATTRS(NEEDS(body, GRAPH), NEEDS(num_scan_inputs, INT), TAKES(scan_input_axes, INTS), TAKES(scan_input_directions, INTS), TAKES(scan_output_axes, INTS), TAKES(scan_output_directions, INTS))),
    VERSION(Scan, 21, false, 1, 1, OPERANDS(MANY(initial_state_and_scan_inputs, 0, 0x7ffffe)), OPERANDS(MANY(final_state_and_scan_outputs, 0, 0x7ffffe)), ATTRS(NEEDS(body, GRAPH), NEEDS(num_scan_inputs, INT), TAKES(scan_input_axes, INTS), TAKES(scan_input_directions, INTS), TAKES(scan_output_axes, INTS), TAKES(scan_output_directions, INTS))),
    VERSION(Scan, 23, false, 1, 1, OPERANDS(MANY(initial_state_and_scan_inputs, 0, 0xfffffe)), OPERANDS(MANY(final_state_and_scan_outputs, 0, 0xfffffe)), ATTRS(NEEDS(body, GRAPH), NEEDS(num_scan_inputs, INT), TAKES(scan_input_axes, INTS), TAKES(scan_input_directions, INTS), TAKES(scan_output_axes, INTS), TAKES(scan_output_directions, INTS))),
    VERSION(Scan, 24, false, 1, 1, OPERANDS(MANY(initial_state_and_scan_inputs, 0, 0x1fffffe)), OPERANDS(MANY(final_state_and_scan_outputs, 0, 0x1fffffe)), ATTRS(NEEDS(body, GRAPH), NEEDS(num_scan_inputs, INT), TAKES(scan_input_axes, INTS), TAKES(scan_input_directions, INTS), TAKES(scan_output_axes, INTS), TAKES(scan_output_directions, INTS))),
    VERSION(Scan, 25, false, 1, 1, OPERANDS(MANY(initial_state_and_scan_inputs, 0, 0x7fffffe)), OPERANDS(MANY(final_state_and_scan_outputs, 0, 0x7fffffe)), ATTRS(NEEDS(body, GRAPH), NEEDS(num_scan_inputs, INT), TAKES(scan_input_axes, INTS), TAKES(scan_input_directions, INTS), TAKES(scan_output_axes, INTS), TAKES(scan_output_directions, INTS))),
};
static const OpSchema Scatter_versions[] = {
    VERSION(Scatter, 9, false, 3, 1, OPERANDS(ONE(data, 1, 0xfffe), ONE(indices, 2, 0xc0), ONE(updates, 1, 0xfffe)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(NUMBER(axis, INT, 0))),
    VERSION(Scatter, 11, true, 3, 1, OPERANDS(ONE(data, 1, 0xfffe), ONE(indices, 2, 0xc0), ONE(updates, 1, 0xfffe)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(NUMBER(axis, INT, 0))),
};
static const OpSchema ScatterElements_versions[] = {
    VERSION(ScatterElements, 11, false, 3, 1, OPERANDS(ONE(data, 1, 0xfffe), ONE(indices, 2, 0xc0), ONE(updates, 1, 0xfffe)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(NUMBER(axis, INT, 0))),
    VERSION(ScatterElements, 13, false, 3, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(indices, 2, 0xc0), ONE(updates, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NUMBER(axis, INT, 0))),
    VERSION(ScatterElements, 16, false, 3, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(indices, 2, 0xc0), ONE(updates, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NUMBER(axis, INT, 0), WORD(reduction, "none"))),
    VERSION(ScatterElements, 18, false, 3, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(indices, 2, 0xc0), ONE(updates, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NUMBER(axis, INT, 0), WORD(reduction, "none"))),
    VERSION(ScatterElements, 29, false, 3, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(indices, 2, 0xc0), ONE(updates, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NUMBER(axis, INT, 0), WORD(reduction, "none"))),
};
static const OpSchema ScatterND_versions[] = {
    VERSION(ScatterND, 11, false, 3, 1, OPERANDS(ONE(data, 1, 0xfffe), ONE(indices, 0, 0x80), ONE(updates, 1, 0xfffe)), OPERANDS(ONE(output, 1, 0xfffe)), NONE),
    VERSION(ScatterND, 13, false, 3, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(indices, 0, 0x80), ONE(updates, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), NONE),
    VERSION(ScatterND, 16, false, 3, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(indices, 0, 0x80), ONE(updates, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(WORD(reduction, "none"))),
    VERSION(ScatterND, 18, false, 3, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(indices, 0, 0x80), ONE(updates, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(WORD(reduction, "none"))),
    VERSION(ScatterND, 29, false, 3, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(indices, 2, 0xc0), ONE(updates, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(WORD(reduction, "none"))),
};
static const OpSchema Selu_versions[] = {
    VERSION(Selu, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(alpha, FLOAT, 1.673200011253357), TAKES(consumed_inputs, INTS), NUMBER(gamma, FLOAT, 1.0506999492645264))),
    VERSION(Selu, 6, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(alpha, FLOAT, 1.6732631921768188), NUMBER(gamma, FLOAT, 1.0507010221481323))),
    VERSION(Selu, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NUMBER(alpha, FLOAT, 1.6732631921768188), NUMBER(gamma, FLOAT, 1.0507010221481323))),
};
static const OpSchema SequenceAt_versions[] = {
    VERSION(SequenceAt, 11, false, 2, 1, OPERANDS(ONE(input_sequence, 1, 0x1), ONE(position, 3, 0xc0)), OPERANDS(ONE(tensor, 2, 0xfffe)), NONE),
};
static const OpSchema SequenceConstruct_versions[] = {
    VERSION(SequenceConstruct, 11, false, 1, 1, OPERANDS(MANY(inputs, 1, 0xfffe)), OPERANDS(ONE(output_sequence, 2, 0x1)), NONE),
};
static const OpSchema SequenceEmpty_versions[] = {
    VERSION(SequenceEmpty, 11, false, 0, 1, NONE, OPERANDS(ONE(output, 1, 0x1)), ATTRS(TAKES(dtype, INT))),
};
static const OpSchema SequenceErase_versions[] = {
    VERSION(SequenceErase, 11, false, 1, 1, OPERANDS(ONE(input_sequence, 1, 0x1), MAYBE(position, 2, 0xc0)), OPERANDS(ONE(output_sequence, 1, 0x1)), NONE),
};
static const OpSchema SequenceInsert_versions[] = {
    VERSION(SequenceInsert, 11, false, 2, 1, OPERANDS(ONE(input_sequence, 2, 0x1), ONE(tensor, 1, 0xfffe), MAYBE(position, 3, 0xc0)), OPERANDS(ONE(output_sequence, 2, 0x1)), NONE),
};
static const OpSchema SequenceLength_versions[] = {
    VERSION(SequenceLength, 11, false, 1, 1, OPERANDS(ONE(input_sequence, 1, 0x1)), OPERANDS(ONE(length, 2, 0x80)), NONE),
};
static const OpSchema SequenceMap_versions[] = {
    VERSION(SequenceMap, 17, false, 1, 1, OPERANDS(ONE(input_sequence, 1, 0x1), MANY(additional_inputs, 0, 0xffff)), OPERANDS(MANY(out_sequence, 0, 0x1)), ATTRS(NEEDS(body, GRAPH))),
};
static const OpSchema Shape_versions[] = {
    VERSION(Shape, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0xfffe)), OPERANDS(ONE(shape, 2, 0x80)), NONE),
    VERSION(Shape, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x1fffe)), OPERANDS(ONE(shape, 2, 0x80)), NONE),
    VERSION(Shape, 15, false, 1, 1, OPERANDS(ONE(data, 1, 0x1fffe)), OPERANDS(ONE(shape, 2, 0x80)), ATTRS(TAKES(end, INT), NUMBER(start, INT, 0))),
    VERSION(Shape, 19, false, 1, 1, OPERANDS(ONE(data, 1, 0x1ffffe)), OPERANDS(ONE(shape, 2, 0x80)), ATTRS(TAKES(end, INT), NUMBER(start, INT, 0))),
    VERSION(Shape, 21, false, 1, 1, OPERANDS(ONE(data, 1, 0x7ffffe)), OPERANDS(ONE(shape, 2, 0x80)), ATTRS(TAKES(end, INT), NUMBER(start, INT, 0))),
    VERSION(Shape, 23, false, 1, 1, OPERANDS(ONE(data, 1, 0xfffffe)), OPERANDS(ONE(shape, 2, 0x80)), ATTRS(TAKES(end, INT), NUMBER(start, INT, 0))),
    VERSION(Shape, 24, false, 1, 1, OPERANDS(ONE(data, 1, 0x1fffffe)), OPERANDS(ONE(shape, 2, 0x80)), ATTRS(TAKES(end, INT), NUMBER(start, INT, 0))),
    VERSION(Shape, 25, false, 1, 1, OPERANDS(ONE(data, 1, 0x7fffffe)), OPERANDS(ONE(shape, 2, 0x80)), ATTRS(TAKES(end, INT), NUMBER(start, INT, 0))),
};
static const OpSchema Shrink_versions[] = {
    VERSION(Shrink, 9, false, 1, 1, OPERANDS(ONE(input, 1, 0x3cfe)), OPERANDS(ONE(output, 1, 0x3cfe)), ATTRS(NUMBER(bias, FLOAT, 0.0), NUMBER(lambd, FLOAT, 0.5))),
};
static const OpSchema Sigmoid_versions[] = {
    VERSION(Sigmoid, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Sigmoid, 6, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(Sigmoid, 13, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), NONE),
};
static const OpSchema Sign_versions[] = {
    VERSION(Sign, 9, false, 1, 1, OPERANDS(ONE(input, 1, 0x3cfe)), OPERANDS(ONE(output, 1, 0x3cfe)), NONE),
    VERSION(Sign, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x13cfe)), OPERANDS(ONE(output, 1, 0x13cfe)), NONE),
};
static const OpSchema Sin_versions[] = {
    VERSION(Sin, 7, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Sin, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema Sinh_versions[] = {
    VERSION(Sinh, 9, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Sinh, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema Size_versions[] = {
    VERSION(Size, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0xfffe)), OPERANDS(ONE(size, 2, 0x80)), NONE),
    VERSION(Size, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x1fffe)), OPERANDS(ONE(size, 2, 0x80)), NONE),
    VERSION(Size, 19, false, 1, 1, OPERANDS(ONE(data, 1, 0x1ffffe)), OPERANDS(ONE(size, 2, 0x80)), NONE),
    VERSION(Size, 21, false, 1, 1, OPERANDS(ONE(data, 1, 0x7ffffe)), OPERANDS(ONE(size, 2, 0x80)), NONE),
    VERSION(Size, 23, false, 1, 1, OPERANDS(ONE(data, 1, 0xfffffe)), OPERANDS(ONE(size, 2, 0x80)), NONE),
    VERSION(Size, 24, false, 1, 1, OPERANDS(ONE(data, 1, 0x1fffffe)), OPERANDS(ONE(size, 2, 0x80)), NONE),
    VERSION(Size, 25, false, 1, 1, OPERANDS(ONE(data, 1, 0x7fffffe)), OPERANDS(ONE(size, 2, 0x80)), NONE),
};
static const OpSchema Slice_versions[] = {
    VERSION(Slice, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0xfffe)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(TAKES(axes, INTS), NEEDS(ends, INTS), NEEDS(starts, INTS))),
    VERSION(Slice, 10, false, 3, 1, OPERANDS(ONE(data, 1, 0xfffe), ONE(starts, 2, 0xc0), ONE(ends, 2, 0xc0), MAYBE(axes, 2, 0xc0), MAYBE(steps, 2, 0xc0)), OPERANDS(ONE(output, 1, 0xfffe)), NONE),
    VERSION(Slice, 11, false, 3, 1, OPERANDS(ONE(data, 1, 0xfffe), ONE(starts, 2, 0xc0), ONE(ends, 2, 0xc0), MAYBE(axes, 2, 0xc0), MAYBE(steps, 2, 0xc0)), OPERANDS(ONE(output, 1, 0xfffe)), NONE),
    VERSION(Slice, 13, false, 3, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(starts, 2, 0xc0), ONE(ends, 2, 0xc0), MAYBE(axes, 2, 0xc0), MAYBE(steps, 2, 0xc0)), OPERANDS(ONE(output, 1, 0x1fffe)), NONE),
};
static const OpSchema Softmax_versions[] = {
    VERSION(Softmax, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(Softmax, 11, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(NUMBER(axis, INT, 1))),
    VERSION(Softmax, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), ATTRS(NUMBER(axis, INT, -1))),
};
static const OpSchema SoftmaxCrossEntropyLoss_versions[] = {
    VERSION(SoftmaxCrossEntropyLoss, 12, false, 2, 1, OPERANDS(ONE(scores, 1, 0xc02), ONE(labels, 2, 0xc0), MAYBE(weights, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02), MAYBE(log_prob, 1, 0xc02)), ATTRS(TAKES(ignore_index, INT), WORD(reduction, "mean"))),
    VERSION(SoftmaxCrossEntropyLoss, 13, false, 2, 1, OPERANDS(ONE(scores, 1, 0x10c02), ONE(labels, 2, 0xc0), MAYBE(weights, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02), MAYBE(log_prob, 1, 0x10c02)), ATTRS(TAKES(ignore_index, INT), WORD(reduction, "mean"))),
};
static const OpSchema Softplus_versions[] = {
    VERSION(Softplus, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(Softplus, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), NONE),
};
static const OpSchema Softsign_versions[] = {
    VERSION(Softsign, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Softsign, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema SpaceToDepth_versions[] = {
    VERSION(SpaceToDepth, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xfffe)), OPERANDS(ONE(output, 1, 0xfffe)), ATTRS(NEEDS(blocksize, INT))),
    VERSION(SpaceToDepth, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NEEDS(blocksize, INT))),
    VERSION(SpaceToDepth, 28, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffe)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NEEDS(blocksize, INT), WORD(mode, "DCR"))),
};
static const OpSchema Split_versions[] = {
    VERSION(Split, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02), MAYBE(split, 1, 0xc02)), OPERANDS(MANY(outputs..., 1, 0xc02)), ATTRS(TAKES(axis, INT), TAKES(split, INTS))),
    VERSION(Split, 2, false, 1, 1, OPERANDS(ONE(input, 1, 0xfffe)), OPERANDS(MANY(outputs, 1, 0xfffe)), ATTRS(NUMBER(axis, INT, 0), TAKES(split, INTS))),
    VERSION(Split, 11, false, 1, 1, OPERANDS(ONE(input, 1, 0xfffe)), OPERANDS(MANY(outputs, 1, 0xfffe)), ATTRS(NUMBER(axis, INT, 0), TAKES(split, INTS))),
    VERSION(Split, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffe), MAYBE(split, 0, 0x80)), OPERANDS(MANY(outputs, 1, 0x1fffe)), ATTRS(NUMBER(axis, INT, 0))),
    VERSION(Split, 18, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffe), MAYBE(split, 0, 0x80)), OPERANDS(MANY(outputs, 1, 0x1fffe)), ATTRS(NUMBER(axis, INT, 0), TAKES(num_outputs, INT))),
};
static const OpSchema SplitToSequence_versions[] = {
    VERSION(SplitToSequence, 11, false, 1, 1, OPERANDS(ONE(input, 1, 0xfffe), MAYBE(split, 2, 0xc0)), OPERANDS(ONE(output_sequence, 3, 0x1)), ATTRS(NUMBER(axis, INT, 0), NUMBER(keepdims, INT, 1))),
    VERSION(SplitToSequence, 24, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffe), MAYBE(split, 2, 0xc0)), OPERANDS(ONE(output_sequence, 3, 0x1)), ATTRS(NUMBER(axis, INT, 0), NUMBER(keepdims, INT, 1))),
};
static const OpSchema Sqrt_versions[] = {
    VERSION(Sqrt, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Sqrt, 6, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), NONE),
    VERSION(Sqrt, 13, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), NONE),
};
static const OpSchema Squeeze_versions[] = {
    VERSION(Squeeze, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0xfffe)), OPERANDS(ONE(squeezed, 1, 0xfffe)), ATTRS(TAKES(axes, INTS))),
    VERSION(Squeeze, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0xfffe)), OPERANDS(ONE(squeezed, 1, 0xfffe)), ATTRS(TAKES(axes, INTS))),
    VERSION(Squeeze, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x1fffe), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(squeezed, 1, 0x1fffe)), NONE),
    VERSION(Squeeze, 21, false, 1, 1, OPERANDS(ONE(data, 1, 0x7ffffe), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(squeezed, 1, 0x7ffffe)), NONE),
    VERSION(Squeeze, 23, false, 1, 1, OPERANDS(ONE(data, 1, 0xfffffe), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(squeezed, 1, 0xfffffe)), NONE),
    VERSION(Squeeze, 24, false, 1, 1, OPERANDS(ONE(data, 1, 0x1fffffe), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(squeezed, 1, 0x1fffffe)), NONE),
    VERSION(Squeeze, 25, false, 1, 1, OPERANDS(ONE(data, 1, 0x7fffffe), MAYBE(axes, 0, 0x80)), OPERANDS(ONE(squeezed, 1, 0x7fffffe)), NONE),
};
static const OpSchema StringConcat_versions[] = {
    VERSION(StringConcat, 20, false, 2, 1, OPERANDS(ONE(X, 1, 0x100), ONE(Y, 1, 0x100)), OPERANDS(ONE(Z, 1, 0x100)), NONE),
};
static const OpSchema StringNormalizer_versions[] = {
    VERSION(StringNormalizer, 10, false, 1, 1, OPERANDS(ONE(X, 0, 0x100)), OPERANDS(ONE(Y, 0, 0x100)), ATTRS(WORD(case_change_action, "NONE"), NUMBER(is_case_sensitive, INT, 0), TAKES(locale, STRING), TAKES(stopwords, STRINGS))),
};
static const OpSchema StringSplit_versions[] = {
    VERSION(StringSplit, 20, false, 1, 2, OPERANDS(ONE(X, 1, 0x100)), OPERANDS(ONE(Y, 2, 0x100), ONE(Z, 3, 0x80)), ATTRS(TAKES(delimiter, STRING), TAKES(maxsplit, INT))),
};
static const OpSchema Sub_versions[] = {
    VERSION(Sub, 1, false, 2, 1, OPERANDS(ONE(A, 1, 0xc02), ONE(B, 1, 0xc02)), OPERANDS(ONE(C, 1, 0xc02)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0), TAKES(consumed_inputs, INTS))),
    VERSION(Sub, 6, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cc2), ONE(B, 1, 0x3cc2)), OPERANDS(ONE(C, 1, 0x3cc2)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0))),
    VERSION(Sub, 7, false, 2, 1, OPERANDS(ONE(A, 1, 0x3cc2), ONE(B, 1, 0x3cc2)), OPERANDS(ONE(C, 1, 0x3cc2)), NONE),
    VERSION(Sub, 13, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cc2), ONE(B, 1, 0x13cc2)), OPERANDS(ONE(C, 1, 0x13cc2)), NONE),
    VERSION(Sub, 14, false, 2, 1, OPERANDS(ONE(A, 1, 0x13cfe), ONE(B, 1, 0x13cfe)), OPERANDS(ONE(C, 1, 0x13cfe)), NONE),
};
static const OpSchema Sum_versions[] = {
    VERSION(Sum, 1, false, 1, 1, OPERANDS(MANY(data_0, 1, 0xc02)), OPERANDS(ONE(sum, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Sum, 6, false, 1, 1, OPERANDS(MANY(data_0, 1, 0xc02)), OPERANDS(ONE(sum, 1, 0xc02)), NONE),
    VERSION(Sum, 8, false, 1, 1, OPERANDS(MANY(data_0, 1, 0xc02)), OPERANDS(ONE(sum, 1, 0xc02)), NONE),
    VERSION(Sum, 13, false, 1, 1, OPERANDS(MANY(data_0, 1, 0x10c02)), OPERANDS(ONE(sum, 1, 0x10c02)), NONE),
};
static const OpSchema SwiGLU_versions[] = {
    VERSION(SwiGLU, 28, false, 2, 1, OPERANDS(ONE(A, 1, 0x10c02), ONE(B, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NUMBER(alpha, FLOAT, 1.0))),
};
static const OpSchema Swish_versions[] = {
    VERSION(Swish, 24, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NUMBER(alpha, FLOAT, 1.0))),
};
static const OpSchema Tan_versions[] = {
    VERSION(Tan, 7, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Tan, 22, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema Tanh_versions[] = {
    VERSION(Tanh, 1, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), ATTRS(TAKES(consumed_inputs, INTS))),
    VERSION(Tanh, 6, false, 1, 1, OPERANDS(ONE(input, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Tanh, 13, false, 1, 1, OPERANDS(ONE(input, 1, 0x10c02)), OPERANDS(ONE(output, 1, 0x10c02)), NONE),
};
static const OpSchema TensorScatter_versions[] = {
    VERSION(TensorScatter, 24, false, 2, 1, OPERANDS(ONE(past_cache, 1, 0x1fffffe), ONE(update, 1, 0x1fffffe), MAYBE(write_indices, 0, 0x80)), OPERANDS(ONE(present_cache, 1, 0x1fffffe)), ATTRS(NUMBER(axis, INT, -2), WORD(mode, "linear"))),
};
static const OpSchema TfIdfVectorizer_versions[] = {
    VERSION(TfIdfVectorizer, 9, false, 1, 1, OPERANDS(ONE(X, 1, 0x1c0)), OPERANDS(ONE(Y, 2, 0x2)), ATTRS(NEEDS(max_gram_length, INT), NEEDS(max_skip_count, INT), NEEDS(min_gram_length, INT), NEEDS(mode, STRING), NEEDS(ngram_counts, INTS), NEEDS(ngram_indexes, INTS), TAKES(pool_int64s, INTS), TAKES(pool_strings, STRINGS), TAKES(weights, FLOATS))),
};
static const OpSchema ThresholdedRelu_versions[] = {
    VERSION(ThresholdedRelu, 10, false, 1, 1, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Y, 1, 0xc02)), ATTRS(NUMBER(alpha, FLOAT, 1.0))),
    VERSION(ThresholdedRelu, 22, false, 1, 1, OPERANDS(ONE(X, 1, 0x10c02)), OPERANDS(ONE(Y, 1, 0x10c02)), ATTRS(NUMBER(alpha, FLOAT, 1.0))),
};
static const OpSchema Tile_versions[] = {
    VERSION(Tile, 1, false, 3, 1, OPERANDS(ONE(input, 1, 0xc02), ONE(tiles, 1, 0xc02), ONE(axis, 1, 0xc02)), OPERANDS(ONE(output, 1, 0xc02)), NONE),
    VERSION(Tile, 6, false, 2, 1, OPERANDS(ONE(input, 1, 0xfffe), ONE(repeats, 2, 0x80)), OPERANDS(ONE(output, 1, 0xfffe)), NONE),
    VERSION(Tile, 13, false, 2, 1, OPERANDS(ONE(input, 1, 0x1fffe), ONE(repeats, 2, 0x80)), OPERANDS(ONE(output, 1, 0x1fffe)), NONE),
};
static const OpSchema TopK_versions[] = {
    VERSION(TopK, 1, false, 1, 2, OPERANDS(ONE(X, 1, 0xc02)), OPERANDS(ONE(Values, 1, 0xc02), ONE(Indices, 2, 0x80)), ATTRS(NUMBER(axis, INT, -1), NEEDS(k, INT))),
    VERSION(TopK, 10, false, 2, 2, OPERANDS(ONE(X, 1, 0xc02), ONE(K, 0, 0x80)), OPERANDS(ONE(Values, 1, 0xc02), ONE(Indices, 2, 0x80)), ATTRS(NUMBER(axis, INT, -1))),
    VERSION(TopK, 11, false, 2, 2, OPERANDS(ONE(X, 1, 0x3cfe), ONE(K, 0, 0x80)), OPERANDS(ONE(Values, 1, 0x3cfe), ONE(Indices, 2, 0x80)), ATTRS(NUMBER(axis, INT, -1), NUMBER(largest, INT, 1), NUMBER(sorted, INT, 1))),
    VERSION(TopK, 24, false, 2, 2, OPERANDS(ONE(X, 1, 0x13cfe), ONE(K, 0, 0x80)), OPERANDS(ONE(Values, 1, 0x13cfe), ONE(Indices, 2, 0x80)), ATTRS(NUMBER(axis, INT, -1), NUMBER(largest, INT, 1), NUMBER(sorted, INT, 1))),
};
static const OpSchema Transpose_versions[] = {
    VERSION(Transpose, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0xfffe)), OPERANDS(ONE(transposed, 1, 0xfffe)), ATTRS(TAKES(perm, INTS))),
    VERSION(Transpose, 13, false, 1, 1, OPERANDS(ONE(data, 1, 0x1fffe)), OPERANDS(ONE(transposed, 1, 0x1fffe)), ATTRS(TAKES(perm, INTS))),
    VERSION(Transpose, 21, false, 1, 1, OPERANDS(ONE(data, 1, 0x7ffffe)), OPERANDS(ONE(transposed, 1, 0x7ffffe)), ATTRS(TAKES(perm, INTS))),
    VERSION(Transpose, 23, false, 1, 1, OPERANDS(ONE(data, 1, 0xfffffe)), OPERANDS(ONE(transposed, 1, 0xfffffe)), ATTRS(TAKES(perm, INTS))),
    VERSION(Transpose, 24, false, 1, 1, OPERANDS(ONE(data, 1, 0x1fffffe)), OPERANDS(ONE(transposed, 1, 0x1fffffe)), ATTRS(TAKES(perm, INTS))),
    VERSION(Transpose, 25, false, 1, 1, OPERANDS(ONE(data, 1, 0x7fffffe)), OPERANDS(ONE(transposed, 1, 0x7fffffe)), ATTRS(TAKES(perm, INTS))),
};
static const OpSchema Trilu_versions[] = {
    VERSION(Trilu, 14, false, 1, 1, OPERANDS(ONE(input, 1, 0x1fffe), MAYBE(k, 0, 0x80)), OPERANDS(ONE(output, 1, 0x1fffe)), ATTRS(NUMBER(upper, INT, 1))),
};
static const OpSchema Unique_versions[] = {
    VERSION(Unique, 11, false, 1, 1, OPERANDS(ONE(X, 1, 0xfffe)), OPERANDS(ONE(Y, 1, 0xfffe), MAYBE(indices, 0, 0x80), MAYBE(inverse_indices, 0, 0x80), MAYBE(counts, 0, 0x80)), ATTRS(TAKES(axis, INT), NUMBER(sorted, INT, 1))),
    VERSION(Unique, 28, false, 1, 1, OPERANDS(ONE(X, 1, 0x1fffe)), OPERANDS(ONE(Y, 1, 0x1fffe), MAYBE(indices, 0, 0x80), MAYBE(inverse_indices, 0, 0x80), MAYBE(counts, 0, 0x80)), ATTRS(TAKES(axis, INT), NUMBER(sorted, INT, 1))),
};
static const OpSchema Unpack_versions[] = {
    VERSION(Unpack, 29, false, 2, 1, OPERANDS(ONE(X, 2, 0x1004), ONE(count, 0, 0x80)), OPERANDS(ONE(Y, 1, 0x4)), ATTRS(NUMBER(axis, INT, -1), TAKES(bits, INT), TAKES(group_size, INT), TAKES(radix, INT))),
};
static const OpSchema Unsqueeze_versions[] = {
    VERSION(Unsqueeze, 1, false, 1, 1, OPERANDS(ONE(data, 1, 0xfffe)), OPERANDS(ONE(expanded, 1, 0xfffe)), ATTRS(NEEDS(axes, INTS))),
    VERSION(Unsqueeze, 11, false, 1, 1, OPERANDS(ONE(data, 1, 0xfffe)), OPERANDS(ONE(expanded, 1, 0xfffe)), ATTRS(NEEDS(axes, INTS))),
    VERSION(Unsqueeze, 13, false, 2, 1, OPERANDS(ONE(data, 1, 0x1fffe), ONE(axes, 0, 0x80)), OPERANDS(ONE(expanded, 1, 0x1fffe)), NONE),
    VERSION(Unsqueeze, 21, false, 2, 1, OPERANDS(ONE(data, 1, 0x7ffffe), ONE(axes, 0, 0x80)), OPERANDS(ONE(expanded, 1, 0x7ffffe)), NONE),
    VERSION(Unsqueeze, 23, false, 2, 1, OPERANDS(ONE(data, 1, 0xfffffe), ONE(axes, 0, 0x80)), OPERANDS(ONE(expanded, 1, 0xfffffe)), NONE),
    VERSION(Unsqueeze, 24, false, 2, 1, OPERANDS(ONE(data, 1, 0x1fffffe), ONE(axes, 0, 0x80)), OPERANDS(ONE(expanded, 1, 0x1fffffe)), NONE),
    VERSION(Unsqueeze, 25, false, 2, 1, OPERANDS(ONE(data, 1, 0x7fffffe), ONE(axes, 0, 0x80)), OPERANDS(ONE(expanded, 1, 0x7fffffe)), NONE),
};
static const OpSchema Upsample_versions[] = {
    VERSION(Upsample, 1, false, 1, 1, OPERANDS(ONE(X, 1, 0xec2)), OPERANDS(ONE(Y, 1, 0xec2)), ATTRS(NEEDS(height_scale, FLOAT), WORD(mode, "nearest"), NEEDS(width_scale, FLOAT))),
    VERSION(Upsample, 7, false, 1, 1, OPERANDS(ONE(X, 1, 0xfffe)), OPERANDS(ONE(Y, 1, 0xfffe)), ATTRS(WORD(mode, "nearest"), NEEDS(scales, FLOATS))),
    VERSION(Upsample, 9, false, 2, 1, OPERANDS(ONE(X, 1, 0xfffe), ONE(scales, 0, 0x2)), OPERANDS(ONE(Y, 1, 0xfffe)), ATTRS(WORD(mode, "nearest"))),
    VERSION(Upsample, 10, true, 2, 1, OPERANDS(ONE(X, 1, 0xfffe), ONE(scales, 0, 0x2)), OPERANDS(ONE(Y, 1, 0xfffe)), ATTRS(WORD(mode, "nearest"))),
};
static const OpSchema Where_versions[] = {
    VERSION(Where, 9, false, 3, 1, OPERANDS(ONE(condition, 1, 0x200), ONE(X, 2, 0xfffe), ONE(Y, 2, 0xfffe)), OPERANDS(ONE(output, 2, 0xfffe)), NONE),
    VERSION(Where, 16, false, 3, 1, OPERANDS(ONE(condition, 1, 0x200), ONE(X, 2, 0x1fffe), ONE(Y, 2, 0x1fffe)), OPERANDS(ONE(output, 2, 0x1fffe)), NONE),
};
static const OpSchema Xor_versions[] = {
    VERSION(Xor, 1, false, 2, 1, OPERANDS(ONE(A, 1, 0x200), ONE(B, 1, 0x200)), OPERANDS(ONE(C, 2, 0x200)), ATTRS(TAKES(axis, INT), NUMBER(broadcast, INT, 0))),
    VERSION(Xor, 7, false, 2, 1, OPERANDS(ONE(A, 1, 0x200), ONE(B, 1, 0x200)), OPERANDS(ONE(C, 2, 0x200)), NONE),
};
