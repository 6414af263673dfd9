#include "compiler/declare/declare.h"

Files library_first(Program *program) {
    Files files = {0};
    for (int in_library = 1; in_library >= 0; in_library--)
        vec_each(file, &program->files)
            if ((*file)->in_library == in_library)
                vec_push(program->arena, &files, *file);
    return files;
}

Placements decls_of_kind(Program *program, DeclKind kind) {
    Placements found = {0};
    Files files = library_first(program);
    vec_each(file, &files)
        vec_each(decl, &(*file)->decls)
            if ((*decl)->kind == kind)
                vec_push(program->arena, &found, (Placed){*file, *decl});
    return found;
}

static bool has_whole_library(const Program *program) {
    vec_each(source, &program->library) {
        bool loaded = false;
        vec_each(file, &program->files)
            loaded = loaded || ((*file)->in_library && same_contents((*file)->source, *source));
        if (!loaded)
            return false;
    }
    return true;
}

void declare_all(Program *program) {
    program->library_altered = !has_whole_library(program);
    declare_stages(program);
    declare_assumptions(program);
    declare_targets(program);
    declare_domains(program);
    declare_ops(program);
    declare_rules(program);
    sort_rules(program);
}
