#include "compiler/ir/program.h"

void add_once(Arena *arena, Strings *strings, const char *string) {
    vec_each(known, strings)
        if (text_equal(*known, string))
            return;
    vec_push(arena, strings, string);
}

Program *program_new(Arena *arena, FILE *errors) {
    Program *program = NEW(arena, Program);
    Map empty = {.arena = arena};
    *program = (Program){.arena = arena,
                         .diagnostics = {.arena = arena, .stream = errors},
                         .files_by_path = empty,
                         .target_names = empty,
                         .elem_sets = empty,
                         .library_domains = empty,
                         .own_domains = empty,
                         .rule_names = empty};
    for (OpId id = OP_RETURN + 1; id < OP_STANDARD_COUNT; id++) {
        Op *op = &program->standard_ops[id];
        op->name = standard_op_name(id);
        op->versions = standard_op_versions(id, &op->version_count);
    }
    return program;
}

Files visible_files(Program *program, File *file) {
    Files *files = &file->visible;
    if (files->count)
        return *files;
    int visit = ++program->visits;
    vec_push(program->arena, files, file);
    for (size_t i = 0; i < files->count; i++)
        vec_each(import, &files->items[i]->imports)
            if (import->file->visit != visit) {
                import->file->visit = visit;
                vec_push(program->arena, files, import->file);
            }
    return *files;
}

bool file_declares(const File *file, DeclKind kind) {
    vec_each(decl, &file->decls)
        if ((*decl)->kind == kind)
            return true;
    return false;
}

const char *stage_name(const Program *program, int stage) {
    return stage == IN_EVERY_STAGE ? "any" : stage == IN_LOWERING ? "lower" : program->stages.items[stage];
}

Branch *stage_tree(const Program *program, int stage) {
    return &program->trees[stage - IN_LOWERING];
}

bool same_question(const Probe *a, const Probe *b) {
    return a->kind == b->kind && a->depth == b->depth && a->index == b->index;
}

bool rule_includes(const RuleDecl *rule, const RuleDecl *other) {
    return other && (other == rule || other->whole == rule);
}

bool target_is_hidden(const TargetDecl *target) {
    return target->replaced || *target->name == '_';
}

void number_rules(Program *program) {
    size_t kept = 0;
    vec_each(rule, &program->rules)
        if (!(*rule)->dropped) {
            (*rule)->rank = (int)kept;
            program->rules.items[kept++] = *rule;
        }
    program->rules.count = kept;
}

int begin_attempt(Program *program, const File *file) {
    program->diagnostics.muted = file->in_library && program->library_altered;
    return program->diagnostics.count;
}

bool end_attempt(Program *program, int attempt) {
    Diagnostics *diagnostics = &program->diagnostics;
    bool dropped = diagnostics->muted && diagnostics->count != attempt;
    diagnostics->count = dropped ? attempt : diagnostics->count;
    diagnostics->muted = false;
    return !dropped;
}
