// Operators for signals, losses and text, and those of which little more than a rank is known.
#include "shape/infer.h"
#include "support/text.h"

static Dim number(const Inference *in, int64_t value) {
    return dim_constant(in->model, value);
}

static Dim dim_of(const Inference *in, int index, int axis) {
    return type_dim(infer_input(in, index), axis);
}

static Dim frequencies(const Inference *in, Dim length, bool onesided) {
    return onesided ? dim_add(in->model, dim_floor_div(in->model, length, 2), number(in, 1)) : length;
}

static void dft(Inference *in) {
    Shape shape;
    if (!infer_input_shape(in, 0, &shape) || shape.rank < 2)
        return;
    int64_t given = node_int(in->node, "axis", -2);
    bool known = !node_input(in->node, 2) || dim_static(in->model, infer_scalar(in, 2), &given);
    bool onesided = node_int(in->node, "onesided", 0);
    int axis = known ? infer_axis(given, shape.rank) : -1;
    // Runtimes differ on the one-sided inverse.
    if (axis < 0 || (onesided && node_int(in->node, "inverse", 0))) {
        infer_set_rank(in, 0, shape.rank);
        return;
    }
    shape.dims[axis] =
        frequencies(in, node_input(in->node, 1) ? infer_scalar(in, 1) : shape.dims[axis], onesided);
    shape.dims[shape.rank - 1] = number(in, 2);
    infer_set_shape(in, 0, &shape);
}

static void stft(Inference *in) {
    Dim frame = node_input(in->node, 3) ? infer_scalar(in, 3) : dim_of(in, 2, 0);
    Dim bins = frequencies(in, frame, node_int(in->node, "onesided", 1));
    infer_set_shape(in, 0, &(Shape){4, {dim_of(in, 0, 0), NULL, bins, number(in, 2)}});
}

static void mel_weights(Inference *in) {
    infer_set_shape(in, 0, &(Shape){2, {frequencies(in, infer_scalar(in, 1), true), infer_scalar(in, 0)}});
}

static void loss(Inference *in) {
    if (text_equal(node_string(in->node, "reduction", ""), "none"))
        infer_copy_shape(in, 0, 1);
    else
        infer_set_rank(in, 0, 0);
    infer_copy_shape(in, 1, 0);
}

static void multinomial(Inference *in) {
    infer_set_shape(in, 0, &(Shape){2, {dim_of(in, 0, 0), number(in, node_int(in->node, "sample_size", 1))}});
}

static void unique(Inference *in) {
    Shape shape = {.rank = 1};
    if (!node_attr(in->node, "axis")) {
        infer_set_shape(in, 0, &shape);
    } else if (infer_input_shape(in, 0, &shape) &&
               infer_axis(node_int(in->node, "axis", 0), shape.rank) >= 0) {
        shape.dims[infer_axis(node_int(in->node, "axis", 0), shape.rank)] = NULL;
        infer_set_shape(in, 0, &shape);
    }
    for (int i = 1; i < in->node->output_count; i++)
        infer_set_rank(in, i, 1);
}

static void affine_grid(Inference *in) {
    DimList size;
    if (infer_list(in, "size", &size) != ARGUMENT_KNOWN || (size.count != 4 && size.count != 5))
        return;
    Shape shape = {1, {size.items[0]}};
    infer_append(&shape, size.items + 2, size.count - 2);
    shape.dims[shape.rank++] = number(in, size.count - 2);
    infer_set_shape(in, 0, &shape);
}

static void col2im(Inference *in) {
    DimList image, block;
    if (infer_list(in, "image_shape", &image) != ARGUMENT_KNOWN)
        return;
    Dim area = infer_list(in, "block_shape", &block) == ARGUMENT_KNOWN
                   ? dim_product(in->model, block.items, block.count)
                   : NULL;
    Shape shape = {2, {dim_of(in, 0, 0), dim_exact_div(in->model, dim_of(in, 0, 1), area)}};
    if (infer_append(&shape, image.items, image.count))
        infer_set_shape(in, 0, &shape);
}

static void center_crop_pad(Inference *in) {
    Shape shape;
    Ints axes;
    DimList sizes;
    if (!infer_input_shape(in, 0, &shape) || !infer_axes_or_all(in, shape.rank, &axes))
        return;
    infer_list(in, "shape", &sizes);
    for (int i = 0; i < axes.count; i++)
        shape.dims[axes.items[i]] = sizes.count == axes.count ? sizes.items[i] : NULL;
    infer_set_shape(in, 0, &shape);
}

static void max_unpool(Inference *in) {
    Shape shape = {.rank = infer_input(in, 0)->rank};
    DimList sizes;
    if (shape.rank < 2 || shape.rank > MAX_RANK)
        return;
    ArgumentState given = infer_list(in, "output_shape", &sizes);
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = sizes.count == shape.rank           ? sizes.items[i]
                        : given == ARGUMENT_ABSENT && i < 2 ? dim_of(in, 0, i)
                                                            : NULL;
    infer_set_shape(in, 0, &shape);
}

static void max_roi_pool(Inference *in) {
    DimList pooled;
    Shape shape = {2, {dim_of(in, 1, 0), dim_of(in, 0, 1)}};
    if (infer_list(in, "pooled_shape", &pooled) == ARGUMENT_KNOWN &&
        infer_append(&shape, pooled.items, pooled.count))
        infer_set_shape(in, 0, &shape);
}

static void causal_conv(Inference *in) {
    infer_copy_shape(in, 0, 0);
    infer_set_shape(in, 1, &(Shape){3, {dim_of(in, 0, 0), dim_of(in, 0, 1)}});
}

static void linear_attention(Inference *in) {
    Model *model = in->model;
    // With heads of their own the values set the width; otherwise each query head has one of theirs.
    Dim width = dim_of(in, 2, 2);
    if (!node_int(in->node, "v_num_heads", 0))
        width = dim_mul(model, dim_exact_div(model, width, number(in, node_int(in->node, "kv_num_heads", 0))),
                        number(in, node_int(in->node, "q_num_heads", 0)));
    infer_set_shape(in, 0, &(Shape){3, {dim_of(in, 0, 0), dim_of(in, 0, 1), width}});
    infer_set_shape(in, 1, &(Shape){4, {dim_of(in, 0, 0)}});
}

static void keeps_rank(Inference *in) {
    infer_set_rank(in, 0, infer_input(in, 0)->rank);
}

static void image(Inference *in) {
    infer_set_rank(in, 0, 3);
}

bool infer_special(Inference *in) {
    static const InferenceFunction FUNCTIONS[OP_STANDARD_COUNT] = {
        [OP_AffineGrid] = affine_grid,
        [OP_CausalConvWithState] = causal_conv,
        [OP_CenterCropPad] = center_crop_pad,
        [OP_Col2Im] = col2im,
        [OP_DFT] = dft,
        [OP_ImageDecoder] = image,
        [OP_LinearAttention] = linear_attention,
        [OP_MaxRoiPool] = max_roi_pool,
        [OP_MaxUnpool] = max_unpool,
        [OP_MelWeightMatrix] = mel_weights,
        [OP_Multinomial] = multinomial,
        [OP_NegativeLogLikelihoodLoss] = loss,
        [OP_STFT] = stft,
        [OP_SoftmaxCrossEntropyLoss] = loss,
        [OP_StringNormalizer] = keeps_rank,
        [OP_TfIdfVectorizer] = keeps_rank,
        [OP_Unique] = unique,
    };
    return infer_by_table(in, FUNCTIONS);
}
