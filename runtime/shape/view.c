// Strided views of a small tensor's symbolic elements.
#include "shape/infer.h"

static int64_t size_of(Model *model, const Type *type, int axis) {
    int64_t size = 0;
    dim_static(model, type->dims[axis], &size);
    return size;
}

bool infer_view(Model *model, const Type *type, View *view) {
    if (!type->elements || type_small_count(model, type) <= 0)
        return false;
    *view = (View){.elements = type->elements, .count = type_small_count(model, type)};
    int64_t stride = 1;
    for (int axis = type->rank; axis--;) {
        int64_t size = size_of(model, type, axis);
        view->strides[axis] = size == 1 ? 0 : stride;
        stride *= size;
    }
    return true;
}

bool infer_broadcast_view(Model *model, const Type *type, int rank, View *view) {
    if (type->rank > rank || !infer_view(model, type, view))
        return false;
    int added = rank - type->rank;
    for (int axis = rank; axis--;)
        view->strides[axis] = axis < added ? 0 : view->strides[axis - added];
    return true;
}

void infer_read_view(Model *model, const View *view, const Type *shape, Dim *elements) {
    int count = type_small_count(model, shape);
    for (int i = 0; i < count; i++) {
        int64_t rest = i, at = view->offset;
        for (int axis = shape->rank; axis--;) {
            int64_t size = size_of(model, shape, axis);
            at += size > 1 ? rest % size * view->strides[axis] : 0;
            rest /= size > 1 ? size : 1;
        }
        elements[i] = at >= 0 && at < view->count ? view->elements[at] : NULL;
    }
}

void infer_set_view(Inference *in, int index, const View *view) {
    Dim elements[MAX_ELEMENTS];
    if (infer_element_count(in, index) < 0)
        return;
    infer_read_view(in->model, view, &node_output(in->node, index)->type, elements);
    infer_set_elements(in, index, elements);
}
