// Draws rules and decision trees for Graphviz.
#include "compiler/explain/explain.h"
#include "compiler/ir/describe.h"

typedef struct {
    Program *program;
    Text dot;
    int nodes;
    Map drawn; // the node of each variable or definition in the picture being drawn
    const char *fill;
    bool in_arm;
} Drawing;

static const char *quoted(Arena *arena, const char *label) {
    Text text = {.arena = arena};
    for (; *label; label++)
        text_add(&text,
                 *label == '\n'                    ? "\\n"
                 : *label == '&'                   ? "&amp;"
                 : *label == '"' || *label == '\\' ? "\\%c"
                                                   : "%c",
                 *label);
    return arena_printf(arena, "\"%s\"", text_string(&text));
}

enum { LABEL_WIDTH = 36 };

static const char *wrapped(Arena *arena, const char *label) {
    char *lines = arena_strdup(arena, label);
    for (char *c = lines, *start = lines; *c; c++) {
        if (*c == ' ' && c - start + 1 + (ptrdiff_t)strcspn(c + 1, " \n") > LABEL_WIDTH)
            *c = '\n';
        start = *c == '\n' ? c + 1 : start;
    }
    return lines;
}

static int add_node(Drawing *drawing, const char *label, const char *style) {
    text_add(&drawing->dot, "    n%d [label=%s, %s];\n", ++drawing->nodes, quoted(drawing->dot.arena, label),
             style);
    return drawing->nodes;
}

static int add_box(Drawing *drawing, const char *label, bool optional) {
    return add_node(drawing, label,
                    arena_printf(drawing->dot.arena,
                                 "shape=box, style=\"rounded,filled%s\", fillcolor=\"%s\"",
                                 optional ? ",dashed" : "", drawing->fill));
}

static void add_edge(Drawing *drawing, int from, int to, const char *label, bool optional) {
    text_add(&drawing->dot, "    n%d -> n%d [label=%s%s];\n", from, to, quoted(drawing->dot.arena, label),
             optional ? ", style=dashed" : "");
}

static int draw_term(Drawing *drawing, const Term *term);

static const char *variable_label(Drawing *drawing, const Variable *variable) {
    Arena *arena = drawing->dot.arena;
    const char *mark = variable->optional ? "?" : variable->list ? "..." : "";
    const char *type = variable->type                  ? span_summary(arena, variable->type->span)
                       : variable->sort == SORT_NUMBER ? "scalar"
                                                       : NULL;
    return type && !drawing->in_arm ? arena_printf(arena, "%s%s: %s", variable->name, mark, type)
                                    : arena_printf(arena, "%s%s", variable->name, mark);
}

static int draw_variable(Drawing *drawing, Variable *variable) {
    Arena *arena = drawing->dot.arena;
    bool opens = variable->definition && (!drawing->in_arm || variable->is_let);
    const void **key = NEW(arena, const void *);
    *key = opens ? (void *)variable->definition : variable;
    int *node = map_get(&drawing->drawn, key, sizeof *key);
    if (node)
        return *node;
    node = NEW(arena, int);
    *node = opens ? draw_term(drawing, variable->definition->value)
                  : add_node(drawing, variable_label(drawing, variable),
                             "shape=plaintext, fontname=\"Helvetica-Oblique\"");
    *map_put(&drawing->drawn, key, sizeof *key) = node;
    return *node;
}

static const char *box_label(Drawing *drawing, const Term *term) {
    Text label = {.arena = drawing->dot.arena};
    if (term->kind == TERM_OP)
        text_add(&label, "%s", ops_text(label.arena, &term->ops));
    else
        text_add(&label, "%s", term->kind == TERM_WHEN ? "when" : term->builtin->name);
    vec_each(arg, &term->args)
        if ((*arg)->label)
            text_add(&label, "\n%s=%s", (*arg)->label, span_summary(label.arena, (*arg)->span));
    return label.chars;
}

// A circle takes its operands in any order.
static int add_operation(Drawing *drawing, const Term *term) {
    Arena *arena = drawing->dot.arena;
    if (term->kind == TERM_CHAIN)
        return add_node(
            drawing, term->product ? "\u00d7" : "+",
            arena_printf(arena, "shape=circle, fixedsize=true, fontsize=14, style=filled, fillcolor=\"%s\"",
                         drawing->fill));
    if (term->kind == TERM_EITHER)
        return add_node(drawing, "one of", "shape=plaintext, fontcolor=gray40");
    return add_box(drawing, box_label(drawing, term), term->optional);
}

// Graphviz does not keep edges in order, so they are named where the order matters.
static const char *edge_label(Arena *arena, const Term *term, size_t index) {
    static const char *const BRANCHES[] = {" if", " then", " else"};
    const Term *arg = term->args.items[index];
    if (term->kind == TERM_WHEN)
        return BRANCHES[index];
    if (arg->subtracted || term->parity)
        return arg->subtracted ? " minus" : " either sign";
    if (arg->divides || arg->kind == TERM_REPEAT)
        return arg->divides ? " divides" : " each";
    bool commutes = term->kind == TERM_OP ? call_commutes(term)
                                          : !term->builtin || term_calls(term, BUILTIN_add) ||
                                                term_calls(term, BUILTIN_multiply);
    if (commutes || positional_count(term) < 2)
        return "";
    const char *name = term->kind == TERM_OP ? operand_name(term->ops.items[0], index) : NULL;
    return name ? arena_printf(arena, " %s", name) : arena_printf(arena, " #%zu", index + 1);
}

static int draw_term(Drawing *drawing, const Term *term) {
    Arena *arena = drawing->dot.arena;
    double number;
    if (term->kind == TERM_VARIABLE)
        return draw_variable(drawing, term->variable);
    if (term_inner(term))
        return draw_term(drawing, term_inner(term));
    if (term->kind == TERM_NUMBER && term_number(term->args.items[0], &number))
        return add_node(drawing, arena_printf(arena, "%g", number), "shape=plaintext");
    if (term->sort != SORT_TENSOR || term->kind == TERM_WILDCARD)
        return add_node(drawing, span_summary(arena, term->span), "shape=plaintext");
    int node = add_operation(drawing, term);
    if (term->coefficient)
        add_edge(drawing, draw_term(drawing, term->coefficient), node,
                 term->coefficient->divides      ? " divides"
                 : term->coefficient->subtracted ? " minus"
                                                 : "",
                 term_is_optional(term->coefficient));
    vec_each(arg, &term->args)
        if (!(*arg)->label)
            add_edge(drawing, draw_term(drawing, *arg), node,
                     edge_label(arena, term, (size_t)(arg - term->args.items)),
                     term_is_optional(*arg) || term->kind == TERM_EITHER);
    return node;
}

static void begin_cluster(Drawing *drawing, const char *label, const char *fill) {
    text_add(&drawing->dot, "  subgraph cluster_%d {\n    label=%s;\n", ++drawing->nodes,
             quoted(drawing->dot.arena, wrapped(drawing->dot.arena, label)));
    drawing->drawn = (Map){.arena = drawing->dot.arena};
    drawing->fill = fill;
}

static void draw_output(Drawing *drawing, int from, const Variable *output) {
    const char *name = arena_printf(drawing->dot.arena, "%s%s", output->name, output->list ? "..." : "");
    add_edge(drawing, from, add_node(drawing, name, "shape=plaintext, fontname=\"Helvetica-Bold\""), "",
             false);
}

static void draw_arm(Drawing *drawing, const Arm *arm, size_t number) {
    Arena *arena = drawing->dot.arena;
    const char *condition =
        arm->condition ? arena_printf(arena, "\nif %s", span_summary(arena, arm->condition->span)) : "";
    begin_cluster(drawing, arena_printf(arena, "%s%s", number ? "or else" : "becomes", condition), "#d3f0d8");
    drawing->in_arm = true;
    int node = 0;
    for (size_t i = 0; i < arm->outputs.count; i++) {
        node = i < arm->values.count ? draw_term(drawing, arm->values.items[i]) : node;
        if (arm->outputs.items[i])
            draw_output(drawing, node, arm->outputs.items[i]);
    }
    text_add(&drawing->dot, "  }\n");
}

static void draw_rule(Drawing *drawing, const RuleDecl *rule) {
    Text label = {.arena = drawing->dot.arena};
    text_add(&label, "rule %s", rule->name);
    vec_each(statement, &rule->decl->body)
        for (size_t i = 0; statement->kind == STATEMENT_WHERE && i < statement->values.count; i++)
            text_add(&label, "\nwhere %s", span_summary(label.arena, statement->values.items[i]->span));
    begin_cluster(drawing, label.chars, "#dbe8fb");
    drawing->in_arm = false;
    vec_each(root, &rule->roots)
        draw_output(drawing, draw_variable(drawing, (*root)->names.items[0]), (*root)->names.items[0]);
    text_add(&drawing->dot, "  }\n");
    for (size_t i = 0; i < rule->arms.count; i++)
        draw_arm(drawing, &rule->arms.items[i], i);
}

static bool shows_a_rule(const Branch *branch) {
    vec_each(rule, &branch->rules)
        if ((*rule)->file->is_input)
            return true;
    vec_each(child, &branch->children)
        if (shows_a_rule(*child))
            return true;
    return false;
}

static bool same_probe(const Probe *a, const Probe *b) {
    return same_question(a, b) && a->op == b->op && a->number == b->number;
}

static bool same_sequel(const Branch *a, const Branch *b) {
    bool same = a->rules.count == b->rules.count && a->children.count == b->children.count;
    for (size_t i = 0; same && i < a->rules.count; i++)
        same = a->rules.items[i] == b->rules.items[i];
    for (size_t i = 0; same && i < a->children.count; i++)
        same = same_probe(&a->children.items[i]->probe, &b->children.items[i]->probe) &&
               same_sequel(a->children.items[i], b->children.items[i]);
    return same;
}

// Operators that answer one question and lead on in the same way share a box; they are marked as `drawn`.
static void add_answers(Text *label, const Branch *parent, size_t first, bool *drawn) {
    const Branch *branch = parent->children.items[first];
    text_add(label, "%s", probe_text(label->arena, &branch->probe));
    for (size_t i = first + 1; branch->probe.op && i < parent->children.count; i++) {
        const Branch *other = parent->children.items[i];
        if (same_question(&branch->probe, &other->probe) && same_sequel(branch, other)) {
            text_add(label, " | %s", other->probe.op->name);
            drawn[i] = true;
        }
    }
}

static void draw_branch(Drawing *drawing, const Branch *branch, int node) {
    Arena *arena = drawing->dot.arena;
    Text rules = {.arena = arena};
    vec_each(rule, &branch->rules)
        text_add(&rules, "%s%s", rules.length ? "\n" : "", (*rule)->name);
    if (rules.length)
        add_edge(drawing, node,
                 add_node(drawing, rules.chars, "shape=plaintext, fontname=\"Helvetica-Bold\""), "", false);
    bool *drawn = NEW_ARRAY(arena, bool, branch->children.count);
    for (size_t i = 0; i < branch->children.count; i++) {
        const Branch *child = branch->children.items[i];
        if (drawn[i] || !shows_a_rule(child))
            continue;
        Text label = {.arena = arena};
        add_answers(&label, branch, i, drawn);
        // Constants come last, and a run of them shares a box too.
        while (!child->probe.op && !child->rules.count && child->children.count == 1) {
            child = child->children.items[0];
            text_add(&label, "\n%s", probe_text(arena, &child->probe));
        }
        int next = add_box(drawing, label.chars, false);
        add_edge(drawing, node, next, "", false);
        draw_branch(drawing, child, next);
    }
}

static void draw_trees(Drawing *drawing) {
    const Program *program = drawing->program;
    drawing->fill = "#fdf0d0";
    text_add(&drawing->dot, "  rankdir=LR;\n");
    // Graphviz stacks them from the bottom up.
    for (int stage = (int)program->stages.count; stage-- > IN_LOWERING;)
        if (shows_a_rule(stage_tree(program, stage)))
            draw_branch(drawing, stage_tree(program, stage),
                        add_node(drawing,
                                 arena_printf(program->arena, "stage %s", stage_name(program, stage)),
                                 "shape=box"));
}

static void begin_graph(Drawing *drawing, const char *name) {
    text_add(&drawing->dot,
             "digraph \"%s\" {\n  graph [fontname=Helvetica, fontsize=12, color=gray70, style=rounded, "
             "ranksep=0.25, "
             "nodesep=0.2];\n"
             "  node [fontname=Helvetica, fontsize=11, height=0.3, width=0.3, color=gray40];\n"
             "  edge [fontname=Helvetica, fontsize=9, fontcolor=gray40, arrowsize=0.6, color=gray40];\n",
             name);
}

// A graph for each rule and, unless one rule is asked for, a last one of the decision trees.
const char *draw_rules(Program *program, const RuleDecl *only) {
    Drawing drawing = {.program = program, .dot = {.arena = program->arena}};
    vec_each(rule, &program->rules) {
        if (!is_shown(*rule, only))
            continue;
        begin_graph(&drawing, (*rule)->name);
        draw_rule(&drawing, *rule);
        text_add(&drawing.dot, "}\n");
    }
    if (!only) {
        begin_graph(&drawing, "decision tree");
        draw_trees(&drawing);
        text_add(&drawing.dot, "}\n");
    }
    return text_string(&drawing.dot);
}
