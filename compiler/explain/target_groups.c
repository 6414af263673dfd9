// Lists the targets, with those that get the same from a rule together.
#include <stdlib.h>

#include "compiler/explain/parts.h"

typedef struct {
    const char *outcome;
    Targets targets;
} Group;

static bool is_next_release(const TargetDecl *a, const TargetDecl *b, const Targets *all) {
    bool follows = a->release && b->release && a->runtime && b->runtime && text_equal(a->runtime, b->runtime);
    vec_each(other, all)
        follows =
            follows && !(strverscmp(a->name, (*other)->name) < 0 && strverscmp((*other)->name, b->name) < 0);
    return follows;
}

// Releases in a row are given by their ends.
static void add_group(Text *text, const Group *group, const Targets *all) {
    TargetDecl *const *targets = group->targets.items;
    text_add(text, "    ");
    for (size_t first = 0, last = 0; first < group->targets.count; first = ++last) {
        while (last + 1 < group->targets.count && is_next_release(targets[last], targets[last + 1], all))
            last++;
        text_add(text, "%s%s%s%s", first ? ", " : "", text_printable(text->arena, targets[first]->name),
                 last > first ? " to " : "",
                 last > first ? text_printable(text->arena, targets[last]->name) : "");
    }
    text_add(text, ":\n      %s\n", group->outcome);
}

static int compare_targets(const void *a, const void *b) {
    return strverscmp((*(TargetDecl *const *)a)->name, (*(TargetDecl *const *)b)->name);
}

void add_target_groups(Program *program, Text *text, const RuleDecl *rule) {
    Arena *arena = arena_new(program->arena);
    Targets all = {0};
    vec_each(target, &program->targets)
        if (!target_is_hidden(*target))
            vec_push(arena, &all, *target);
    if (all.count)
        qsort(all.items, all.count, sizeof(TargetDecl *), compare_targets);
    Vec(Group) groups = {0};
    vec_each(target, &all) {
        Lineage lineage = lineage_of(program, *target);
        const char *outcome = outcome_of(program, arena, &lineage, rule);
        size_t i = 0;
        while (i < groups.count && !text_equal(groups.items[i].outcome, outcome))
            i++;
        if (i == groups.count)
            vec_push(arena, &groups, (Group){.outcome = outcome});
        vec_push(arena, &groups.items[i].targets, *target);
    }
    vec_each(group, &groups)
        add_group(text, group, &all);
    arena_free(arena);
}
