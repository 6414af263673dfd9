// Puts the stages of all files into one order.
#include "compiler/declare/declare.h"
#include "compiler/declare/order.h"

static int stage_index(const Program *program, const char *name) {
    for (size_t i = 0; i < program->stages.count; i++)
        if (text_equal(program->stages.items[i], name))
            return (int)i;
    return -1;
}

static int named_stage(Program *program, const Expr *name) {
    int index = stage_index(program, name->text);
    if (index >= 0)
        return index;
    if (text_equal(name->text, "any") || text_equal(name->text, "lower"))
        return *name->text == 'a' ? IN_EVERY_STAGE : IN_LOWERING;
    Suggestion suggestion = {.wanted = name->text};
    suggestion_offer(&suggestion, "lower");
    vec_each(stage, &program->stages)
        suggestion_offer(&suggestion, *stage);
    Text known = {.arena = program->arena};
    vec_each(stage, &program->stages)
        text_add(&known, "%s%s", known.length ? ", " : "", *stage);
    if (suggestion.best)
        report_unknown(&program->diagnostics, name->span, "stage", &suggestion);
    else
        report(&program->diagnostics, name->span, "unknown stage '%s'; the stages are %s", name->text,
               known.chars);
    return 0;
}

// A user's own stage called `lower` does not take the library's lowering rules.
int find_stage(Program *program, const File *file, const Expr *name) {
    return file->in_library && text_equal(name->text, "lower") ? IN_LOWERING : named_stage(program, name);
}

static void add_stage(Program *program, const char *name) {
    if (stage_index(program, name) < 0)
        vec_push(program->arena, &program->stages, name);
}

static void add_edge(Program *program, Edges *edges, const Expr *first, const Expr *second) {
    Edge edge = {named_stage(program, first), named_stage(program, second)};
    if (edge.first >= 0 && edge.second >= 0)
        vec_push(program->arena, edges, edge);
    else
        report(&program->diagnostics, (edge.first < 0 ? first : second)->span,
               (edge.first < 0 ? edge.first : edge.second) == IN_EVERY_STAGE
                   ? "'any' is every stage, so it has no place among them"
                   : "'lower' runs whenever a node is illegal, so it has no place among the stages");
}

static void add_edges(Program *program, Edges *edges, const Decl *decl) {
    for (size_t i = 1; i < decl->names.count; i++)
        add_edge(program, edges, decl->names.items[i - 1], decl->names.items[i]);
    vec_each(later, &decl->before)
        add_edge(program, edges, vec_last(&decl->names), *later);
    vec_each(earlier, &decl->after)
        add_edge(program, edges, *earlier, decl->names.items[0]);
}

// `after s` alone means right after it: ahead of the stages that were declared to follow s.
static void keep_close(Program *program, Edges *edges, const Decl *decl, size_t declared_edges) {
    if (decl->before.count || decl->after.count != 1)
        return;
    int earlier = stage_index(program, decl->after.items[0]->text),
        own = stage_index(program, vec_last(&decl->names)->text);
    for (size_t i = 0; i < declared_edges && own >= 0; i++)
        if (edges->items[i].first == earlier && edges->items[i].second < own)
            vec_push(program->arena, edges, (Edge){own, edges->items[i].second});
}

// The first declaration that contradicts those before it; `ends` counts the edges up to each.
static size_t first_in_conflict(Program *program, Edges edges, const size_t *ends, size_t count) {
    int *order = NEW_ARRAY(program->arena, int, program->stages.count);
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        edges.count = ends[middle];
        if (order_by_edges(program->arena, (int)program->stages.count, &edges, order) >= 0)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void sort_stages(Program *program, const Decls *decls) {
    if (!decls->count)
        return;
    Edges edges = {0};
    size_t *ends = NEW_ARRAY(program->arena, size_t, decls->count);
    for (size_t i = 0; i < decls->count; i++) {
        add_edges(program, &edges, decls->items[i]);
        keep_close(program, &edges, decls->items[i], i ? ends[i - 1] : 0);
        ends[i] = edges.count;
    }
    Strings unsorted = program->stages;
    int *order = NEW_ARRAY(program->arena, int, unsorted.count);
    if (order_by_edges(program->arena, (int)unsorted.count, &edges, order) >= 0) {
        report(&program->diagnostics,
               decls->items[first_in_conflict(program, edges, ends, decls->count)]->span,
               "this contradicts the order in which the stages are declared");
        return;
    }
    program->stages = (Strings){0};
    for (size_t i = 0; i < unsorted.count; i++)
        vec_push(program->arena, &program->stages, unsorted.items[order[i]]);
}

enum { MAX_STAGES = 100 };

void declare_stages(Program *program) {
    // The optimizer alternates the first with folding, and rules that name no stage go into the second.
    add_stage(program, "simplify");
    add_stage(program, "custom");
    Decls decls = {0};
    vec_each(file, &program->files)
        vec_each(decl, &(*file)->decls) {
            if ((*decl)->kind == DECL_STAGE)
                vec_push(program->arena, &decls, *decl);
            vec_each(name, &(*decl)->names)
                if (text_equal((*name)->text, "any") || strchr((*name)->text, '.') ||
                    program->stages.count == MAX_STAGES)
                    report(&program->diagnostics, (*name)->span,
                           "a stage's name has no dot and is not 'any', and there are at most %d",
                           MAX_STAGES);
                else
                    add_stage(program, (*name)->text);
        }
    sort_stages(program, &decls);
    if (decls.count && stage_index(program, "simplify") != 0)
        report(&program->diagnostics, vec_last(&decls)->span, "no stage may come before 'simplify'");
}
