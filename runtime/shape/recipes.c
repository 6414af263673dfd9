#include "shape/recipes.h"

#include "shape/infer.h"
#include "support/text.h"

// How far to look back among nodes that were inserted at one place, and so have the same `order`.
enum { MAX_TIES = 512 };

static int opset_of(Graph *root) {
    Model *model = root->model;
    if (root->function)
        return imports_version(&root->function->imports, "");
    int opset = imports_version(&model->imports, "");
    return opset && opset < OPSET_SHAPE_RANGE && model->shapes->recipes->opset_rises ? OPSET_SHAPE_RANGE
                                                                                     : opset;
}

static void place_inputs(Recipes *recipes, Graph *root, bool read) {
    vec_each(input, &root->inputs) {
        const Type *type = type_of(*input);
        for (int axis = 0; ((*input)->uses != NULL) == read && axis < type->rank; axis++) {
            DimExpr *dim = (DimExpr *)expr_resolve(root->model->shapes, type->dims[axis]);
            if (dim->input.stamp != recipes->input_stamp)
                dim->input = (Place){*input, axis, recipes->input_stamp};
        }
    }
}

Recipes *recipes_for(Graph *root) {
    Model *model = root->model;
    Shapes *shapes = model->shapes;
    if (!shapes->recipes) {
        shapes->recipes = NEW(model->arena, Recipes);
        *shapes->recipes = (Recipes){.nodes.arena = model->arena, .holder_stamp = 1};
    }
    Recipes *recipes = shapes->recipes;
    if (recipes->root != root || recipes->epoch != shapes->epoch) {
        recipes->root = root;
        recipes->epoch = shapes->epoch;
        recipes->opset = opset_of(root);
        recipes->input_stamp++;
        // An input that nothing reads comes last, so that it stays unread if another has the size.
        place_inputs(recipes, root, true);
        place_inputs(recipes, root, false);
    }
    return recipes;
}

bool recipes_can_read(const Value *value, Node *before) {
    const Node *producer = value->producer;
    if (producer && !producer->graph)
        return false;
    const Node *reader = node_in_graph(before, value->graph);
    if (!reader || !producer || producer->order != reader->order)
        return reader && (!producer || producer->order < reader->order);
    for (int i = 0; i < MAX_TIES && reader && reader->order == producer->order; i++)
        if ((reader = reader->prev) == producer)
            return true;
    return false;
}

// Small constants count by their contents, since each use may have its own copy.
static bool is_small_constant(const Value *value) {
    const Tensor *tensor = value->constant;
    return tensor && tensor->data && tensor->elem == ELEM_INT64 && tensor->count <= MAX_ELEMENTS;
}

// An attribute that says what is meant anyway is left out, as recipes do.
static bool is_idle(OpId op, const Attr *attr) {
    return op != OP_Concat && !attr->i && !text_equal(attr->name, "end");
}

static uint64_t digest_of(const Recipe *recipe) {
    uint64_t digest = (uint64_t)recipe->op;
    for (int i = 0; i < recipe->input_count; i++) {
        const Value *input = recipe->inputs[i];
        digest = is_small_constant(input) ? hash_bytes(input->constant->data, input->constant->bytes,
                                                       digest + (uint64_t)input->constant->rank)
                                          : hash_bytes(&recipe->inputs[i], sizeof(Value *), digest);
    }
    for (int i = 0; i < recipe->attr_count; i++)
        if (!is_idle(recipe->op, &recipe->attrs[i]))
            digest += hash_bytes(recipe->attrs[i].name, strlen(recipe->attrs[i].name),
                                 (uint64_t)recipe->attrs[i].i);
    return digest;
}

static bool follows(const Node *node, const Recipe *recipe) {
    if (node->op != recipe->op || node->input_count != recipe->input_count)
        return false;
    for (int i = 0; i < node->input_count; i++) {
        const Value *own = node_input(node, i), *wanted = recipe->inputs[i];
        if (own != wanted && !(own && is_small_constant(own) && is_small_constant(wanted) &&
                               tensor_equal(own->constant, wanted->constant)))
            return false;
    }
    int stated = 0;
    for (int i = 0; i < node->attr_count; i++)
        stated += !is_idle(node->op, &node->attrs[i]);
    for (int i = 0; i < recipe->attr_count; i++) {
        const Attr *wanted = &recipe->attrs[i], *own = node_attr(node, wanted->name);
        if (!is_idle(node->op, wanted) && (!own || own->i != wanted->i || !stated--))
            return false;
    }
    return !stated;
}

static Node *find(Recipes *recipes, const Recipe *recipe, Node *before) {
    uint64_t digest = digest_of(recipe);
    Node *node = map_get(&recipes->nodes, &digest, sizeof digest);
    return node && node->graph && follows(node, recipe) && recipes_can_read(node->outputs[0], before) ? node
                                                                                                      : NULL;
}

static void remember(Recipes *recipes, const Recipe *recipe, Node *node) {
    uint64_t digest = digest_of(recipe);
    bool known = map_get(&recipes->nodes, &digest, sizeof digest);
    const void *key = known ? &digest : arena_copy(recipes->nodes.arena, &digest, 1, sizeof digest);
    *map_put(&recipes->nodes, key, sizeof digest) = node;
}

void recipes_offer(Node *node) {
    const Value *output = node_output(node, 0);
    if (!node->schema || !output || (!output->type.elements && node->op != OP_Expand) ||
        node->input_count > MAX_ELEMENTS)
        return;
    Value *inputs[MAX_ELEMENTS];
    for (int i = 0; i < node->input_count; i++)
        if (!(inputs[i] = node_input(node, i)))
            return;
    for (int i = 0; i < node->attr_count; i++)
        if (node->attrs[i].kind != ATTR_INT)
            return;
    Recipes *recipes = node->graph->model->shapes->recipes;
    Recipe recipe = {node->op, inputs, node->input_count, node->attrs, node->attr_count};
    if (!find(recipes, &recipe, node))
        remember(recipes, &recipe, node);
}

Value *recipes_make(Node *before, const Recipe *recipe) {
    Recipes *recipes = before->graph->model->shapes->recipes;
    Node *node = find(recipes, recipe, before);
    if (!node) {
        node = node_add(before, recipe->op, recipes->opset, recipe->inputs, recipe->input_count,
                        recipe->attrs, recipe->attr_count);
        infer_node(node, false);
        remember(recipes, recipe, node);
    }
    return node->outputs[0];
}
