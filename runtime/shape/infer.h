// What the inference of each operator is written with. Private to runtime/shape.
//
// An operator's function sets what it can and simply returns when its operands are unknown or invalid.
#pragma once

#include "graph/attr.h"
#include "shape/shape.h"

// A tensor with more elements has unknown contents.
enum { MAX_ELEMENTS = MAX_INTS };

// A shape being worked out. A NULL dimension becomes a fresh symbol.
typedef struct {
    int rank;
    Dim dims[MAX_RANK];
} Shape;

// A list operand, such as Reshape's target. Its items may be NULL.
typedef struct {
    int count;
    Dim items[MAX_ELEMENTS];
} DimList;

typedef struct {
    Model *model;
    Node *node;
    bool learn;
    const Dim *old_elements; // of the output that was set last, to be used again if they still hold
    int old_count;
} Inference;

// An unknown type for an omitted input.
const Type *infer_input(const Inference *in, int index);
// False when the rank is unknown.
bool infer_input_shape(const Inference *in, int index, Shape *shape);
// From the attribute or the input of that name. Known as soon as its length is.
ArgumentState infer_list(const Inference *in, const char *name, DimList *list);
// The same, known only when every item is static.
ArgumentState infer_ints(const Inference *in, const char *name, Ints *ints);
// The single element of an input; NULL if unknown.
Dim infer_scalar(const Inference *in, int index);
// An element of a float constant, if it is a small whole number; else NULL.
Dim infer_whole_number(const Value *value, int index);
// The whole size that an element of a float tensor is, or is cut to if `truncated`; NULL if unknown.
Dim infer_float_size(const Inference *in, Value *value, int index, bool truncated);

// Counts a negative axis from the end; -1 when it is out of range.
int infer_axis(int64_t axis, int rank);
// Makes each axis nonnegative and sets its bit in `mask`; false if one is out of range or repeated.
bool infer_axes(Ints *axes, int rank, uint32_t *mask);
// The node's `axes`, made nonnegative, or all `rank` of them if it has none; false if unknown or invalid.
bool infer_axes_or_all(const Inference *in, int rank, Ints *axes);
// False when there is no room.
bool infer_append(Shape *shape, const Dim *dims, int count);

// The size that two operands must agree on. Either may be NULL.
Dim infer_same(const Inference *in, Dim a, Dim b);
// Widens `shape` by multidirectional broadcasting.
void infer_broadcast(const Inference *in, Shape *shape, const Dim *dims, int rank);

void infer_set_elem(const Inference *in, int index, int64_t elem);
void infer_set_shape(Inference *in, int index, const Shape *shape);
// A shape of which only the rank is known.
void infer_set_rank(Inference *in, int index, int rank);
void infer_copy_shape(Inference *in, int index, int input);
// How many elements to pass to infer_set_elements, once the shape is set; -1 if the output can have none.
int infer_element_count(const Inference *in, int index);
void infer_set_elements(Inference *in, int index, const Dim *elements);

// A walk over the elements of a small tensor, for an output that only rearranges them.
typedef struct {
    const Dim *elements;
    int64_t count, offset, strides[MAX_RANK];
} View;

// False if the type has no elements.
bool infer_view(Model *model, const Type *type, View *view);
// Lines a view of `type` up with a shape of `rank` axes that it broadcasts to.
bool infer_broadcast_view(Model *model, const Type *type, int rank, View *view);
// Reads as many elements as `shape` has, which must be static and small.
void infer_read_view(Model *model, const View *view, const Type *shape, Dim *elements);
void infer_set_view(Inference *in, int index, const View *view);

// Inference keeps an old size where it finds no new one, so what rested on a guess must be dropped first.
// Element types stay.
void infer_forget_shape(Value *value);
// Of a node's outputs, and of everything in its subgraphs.
void infer_forget_shapes(const Node *node);

// Whether a size is at least 1: by proof, or because the user grants that no tensor is empty.
bool infer_is_positive(const Inference *in, Dim size);
// Whether the user grants that sizes fit the narrower types in which the model computes with them.
static inline bool infer_sizes_are_small(const Inference *in) {
    return model_assumes(in->model, "small-sizes");
}

typedef void (*InferenceFunction)(Inference *in);

// Runs the table's entry for the node's operator, if it has one.
static inline bool infer_by_table(Inference *in, const InferenceFunction table[OP_STANDARD_COUNT]) {
    InferenceFunction function = table[in->node->op];
    if (function)
        function(in);
    return function != NULL;
}

// Each is false if the node's operator is not among its own.
bool infer_elementwise(Inference *in);
bool infer_layout(Inference *in);
bool infer_indexing(Inference *in);
bool infer_algebra(Inference *in);
bool infer_spatial(Inference *in);
bool infer_control(Inference *in);
bool infer_sequence(Inference *in);
bool infer_special(Inference *in);
