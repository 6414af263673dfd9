// A whole model: what kind of file it is, its imports, its main graph and its functions.
#include <inttypes.h>
#include <limits.h>

#include "io/io.h"
#include "io/reader.h"
#include "support/text.h"

enum { MAX_IMPORTS = 4096 };

// What people pass by mistake.
static const char *other_format(Span bytes) {
    if (!bytes.size)
        return "the file is empty";
    if (placeholder_fault(bytes))
        return placeholder_fault(bytes);
    if (span_holds(bytes, 0, "PK\3\4"))
        return "a zip archive, such as a PyTorch checkpoint, not an ONNX model";
    if (span_holds(bytes, 0, "<!") || span_holds(bytes, 0, "<html"))
        return "a web page, not an ONNX model";
    return span_holds(bytes, 4, "ORTM") ? "a model in ONNX Runtime's own format, not an ONNX model" : NULL;
}

static bool read_imports(Reader *reader, Onnx__OperatorSetIdProto **protos, size_t count,
                         OpsetImports *imports) {
    if (count > MAX_IMPORTS)
        return fail(reader->error, "more than %d opsets are imported", MAX_IMPORTS);
    for (size_t i = 0; i < count; i++) {
        const char *domain = read_domain(protos[i]->domain);
        int64_t version = protos[i]->version;
        if (version < 0 || version > INT_MAX)
            return fail(reader->error, "domain '%s' has the invalid opset %" PRId64, domain, version);
        // The last one counts, as it does for ONNX's checker and for runtimes.
        int earlier = imports_version(imports, domain);
        if (earlier && earlier != version)
            model_note(reader->model, "domain '%s' is imported at opset %d and then at %d, which was used",
                       domain, earlier, (int)version);
        imports_set(reader->model, imports, domain, (int)version);
    }
    if (imports_version(imports, "") > NEWEST_OPSET)
        model_note(reader->model,
                   "opset %d is newer than %d, the last one known: its operators were left as they are",
                   imports_version(imports, ""), NEWEST_OPSET);
    return true;
}

static bool sort(Reader *reader, Graph *graph) {
    const Node *node = reader->may_be_unsorted ? graph_sort(graph) : NULL;
    if (!node)
        return true;
    const Value *output = node_output(node, 0);
    return fail(reader->error, "the graph has a cycle through the %s node that gives '%s'", node->kind->name,
                output ? output->name : "");
}

static bool read_function(Reader *reader, const Onnx__FunctionProto *proto, Function *function) {
    Arena *arena = reader->model->arena;
    if (proto->n_attribute + proto->n_attribute_proto > MAX_ATTRIBUTES)
        return fail(reader->error, "it has more than %d attributes", MAX_ATTRIBUTES);
    for (size_t i = 0; i < proto->n_attribute; i++)
        vec_push(arena, &function->attr_names, proto->attribute[i]);
    for (size_t i = 0; i < proto->n_attribute_proto; i++) {
        Attr attr;
        if (!read_attr(reader, proto->attribute_proto[i], &attr))
            return false;
        vec_push(arena, &function->defaults, attr);
    }
    return read_imports(reader, proto->opset_import, proto->n_opset_import, &function->imports) &&
           read_function_body(reader, function, proto) && sort(reader, function->body);
}

static bool read_functions(Reader *reader, const Onnx__ModelProto *proto) {
    Model *model = reader->model;
    Map defined = {.arena = reader->scanner.arena};
    for (size_t i = 0; i < proto->n_functions; i++) {
        const Onnx__FunctionProto *origin = proto->functions[i];
        Function *function = NEW(model->arena, Function);
        function->origin = origin;
        function->kind = model_operator(model, read_domain(origin->domain), or_empty(origin->name),
                                        or_empty(origin->overload));
        void **twin = map_put(&defined, &function->kind, sizeof(Operator *));
        if (*twin)
            return fail(reader->error, "function '%s' is defined twice", function->kind->name);
        *twin = function;
        if (!read_function(reader, origin, function)) {
            const char *cause = reader->error->message;
            reader->error->message = NULL;
            return fail(reader->error, "function '%s': %s", function->kind->name, cause);
        }
        vec_push(model->arena, &model->functions, function);
    }
    return true;
}

static bool read_header(Reader *reader, const Onnx__ModelProto *proto) {
    Model *model = reader->model;
    if (!proto->graph || proto->ir_version <= 0)
        return fail(reader->error, "truncated or not an ONNX model: it has no %s",
                    proto->graph ? "IR version" : "graph");
    if (proto->n_training_info)
        return fail(reader->error, "the model has training_info, which optimizing would invalidate; "
                                   "export it for inference");
    model->ir_version = proto->ir_version;
    if (model->ir_version > NEWEST_IR_VERSION)
        model_note(model,
                   "IR version %" PRId64
                   " is newer than %d, the last one known: new fields were kept as they are",
                   model->ir_version, NEWEST_IR_VERSION);
    if (proto->n_configuration)
        model_note(model, "device configurations were not updated: new nodes have none");
    if (model->ir_version < 3 && !proto->n_opset_import)
        imports_set(model, &model->imports, "", 1);
    else if (!proto->n_opset_import)
        return fail(reader->error, "truncated or damaged: no opset is imported");
    return read_imports(reader, proto->opset_import, proto->n_opset_import, &model->imports);
}

static bool read_model(Model *model, Span bytes, Error *error) {
    if (other_format(bytes))
        return fail(error, "%s", other_format(bytes));
    Source *source = model->source;
    Arena *arena = arena_new(model->arena);
    Reader reader = {model,
                     source,
                     error,
                     .scratch = arena_new(arena),
                     .texts = arena_new(model->arena),
                     .scanner = {arena, model->arena, source->model_file, bytes.data, .error = error}};
    const Onnx__ModelProto *proto = source->origin =
        read_message(&reader, &onnx__model_proto__descriptor, bytes);
    bool read = proto && read_header(&reader, proto) && read_main_graph(&reader, proto->graph) &&
                sort(&reader, model->graph) && read_functions(&reader, proto);
    arena_free(arena);
    if (source->model_file)
        mapping_release(source->model_file, bytes);
    // From version 4 on an initializer need not be an input.
    if (model->ir_version < 4)
        model->ir_version = 4;
    return read;
}

bool model_read_file(Model *model, const char *path, Error *error) {
    Source *source = model->source = source_new(model->arena);
    Error cause = {error->arena, NULL};
    return (source_open_model(source, path, &cause) &&
            read_model(model, source->model_file->bytes, &cause)) ||
           fail(error, "%s: %s", path, cause.message);
}

bool model_read_memory(Model *model, const void *bytes, size_t size, const char *folder, Error *error) {
    model->source = source_new(model->arena);
    model->source->folder = folder ? arena_strdup(model->arena, folder) : NULL;
    model->source->size = size;
    return read_model(model, (Span){bytes, size}, error);
}

uint64_t model_input_size(const Model *model) {
    return model->source ? model->source->size : 0;
}
