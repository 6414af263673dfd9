// A few calls mean different things at different opsets. A rule's text means what it does at the input's
// opset, since that is where its pattern matched, even if the output will have another.
#include "match/state.h"

static bool is_given(const Argument *arguments, int count, const char *label) {
    for (int i = 0; i < count; i++)
        if (arguments[i].label && text_equal(arguments[i].label, label) && is_present(arguments[i].item))
            return true;
    return false;
}

// The opset from which the call has another meaning or none; 0 if there is no such opset.
static int respelled_at(OpId op, const Argument *arguments, int count) {
    switch (op) {
    case OP_Upsample:
        return 10;
    case OP_TopK:
        return is_given(arguments, count, "k") ? 10 : 0;
    case OP_Resize:
    case OP_Scatter:
        return 11;
    case OP_Pad:
        return is_given(arguments, count, "value") ? 11 : 0;
    case OP_RoiAlign:
        return is_given(arguments, count, "coordinate_transformation_mode") ? 0 : 16;
    case OP_DFT:
        return is_given(arguments, count, "axis") ? 0 : 20;
    case OP_GridSample:
        return is_given(arguments, count, "mode") ? 20 : 0;
    case OP_HammingWindow:
        return is_given(arguments, count, "alpha") ? 0 : 29;
    default:
        return 0;
    }
}

int opset_for_call(const Engine *engine, OpId op, const Argument *arguments, int count) {
    const EngineOptions *options = engine->options;
    int written = options->input_opset, wanted = model_opset(engine->model);
    // These are converted down before any rule runs. The others stay as they are if they would change.
    if (options->opset_limit && written > options->opset_limit && (op == OP_DFT || op == OP_GridSample))
        written = options->opset_limit;
    if (!written || written == wanted)
        return wanted;
    int change = respelled_at(op, arguments, count);
    return (written < change) == (wanted < change) ? wanted : written;
}
