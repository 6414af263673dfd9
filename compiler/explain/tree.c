// A rule's pattern as a tree, followed by one for each definition and each use of a named pattern in it; and
// its conditions.
#include "compiler/declare/declare.h"
#include "compiler/explain/parts.h"
#include "compiler/explain/quote.h"

// An expression up to this long is not taken apart: in the rule itself, and in the patterns that it uses.
enum { LONGEST_OWN_LEAF = 18, LONGEST_LEAF = 60 };
enum { MOST_TREES = 200 };

typedef struct {
    const Expr *expr;
    const Frame *frame;
    const char *prefix; // in its line
} Part;
typedef Vec(Part) Parts;

typedef struct {
    Program *program;
    Arena *arena;
    Text *text;
    Strings *conditions;
    Parts trees; // those that are named so far
    Map named;   // the same, by their text
} Drawer;

// ---- Conditions

static void add_condition(Drawer *drawer, const char *condition) {
    add_once(drawer->arena, drawer->conditions, condition);
}

static void add_types(Drawer *drawer, const Binders *binders, const Frame *frame) {
    Text names = {.arena = drawer->arena};
    vec_each(binder, binders) {
        const Expr *type = binder->type;
        if (!binder->name || !type || (type->kind == EXPR_NAME && text_equal(type->text, "any")))
            continue;
        text_add(&names, "%s%s%s", names.length ? ", " : "", binder->name, binder->list ? "..." : "");
        if (binder < &vec_last(binders) && binder[1].type == type)
            continue;
        add_condition(drawer,
                      arena_printf(drawer->arena, "%s: %s", names.chars, quote(drawer->arena, type, frame)));
        names = (Text){.arena = drawer->arena};
    }
}

static void add_conditions(Drawer *drawer, const Frame *frame) {
    vec_each(statement, &frame->decl->body) {
        if (statement->kind == STATEMENT_DEFINE)
            add_types(drawer, &statement->names, frame);
        vec_each(value, &statement->values)
            if (statement->kind == STATEMENT_WHERE)
                add_condition(drawer, quote(drawer->arena, *value, frame));
    }
}

// ---- The parts of an expression

static const Statement *definition_of(const Frame *frame, const Expr *name) {
    vec_each(statement, &frame->decl->body)
        vec_each(binder, &statement->names)
            if (statement->kind == STATEMENT_DEFINE && binder->name && text_equal(binder->name, name->text))
                return statement;
    return NULL;
}

static const Statement *return_of(const Decl *pattern) {
    vec_each(statement, &pattern->body)
        if (statement->kind == STATEMENT_RETURN)
            return statement;
    return NULL;
}

// NULL unless it is a use of a named pattern.
static const Frame *frame_of(const Drawer *drawer, const Expr *expr, const Frame *caller) {
    File *file = caller->file;
    const Decl *pattern =
        expr->kind == EXPR_CALL ? find_pattern(drawer->program, &file, expr->text, NULL) : NULL;
    return pattern && return_of(pattern)
               ? arena_copy(drawer->arena, &(Frame){pattern, file, expr, caller}, 1, sizeof(Frame))
               : NULL;
}

// "+" for a sum, "*" for a product, "|" for alternatives; else 0.
static char family_of(const Expr *expr) {
    if (expr->kind != EXPR_CALL)
        return expr->kind == EXPR_EITHER ? '|' : 0;
    return strchr("+-", *expr->text) ? '+' : strchr("*/", *expr->text) ? '*' : 0;
}

static void find_operands(const Drawer *drawer, Part part, char family, bool is_inverse, Parts *found) {
    const Expr *expr = part.expr;
    if (family_of(expr) != family) {
        vec_push(drawer->arena, found,
                 (Part){expr, part.frame,
                        !is_inverse     ? ""
                        : family == '+' ? "minus "
                                        : "divided by "});
        return;
    }
    find_operands(drawer, (Part){expr->args.items[0], part.frame, ""}, family, is_inverse, found);
    find_operands(drawer, (Part){expr->args.items[1], part.frame, ""}, family,
                  is_inverse != (family != '|' && strchr("-/", *expr->text)), found);
}

// ---- Drawing

static void add_tree(Drawer *drawer, Part tree) {
    const char *key =
        arena_printf(drawer->arena, "%s%s", tree.prefix, quote(drawer->arena, tree.expr, tree.frame));
    if (drawer->trees.count < MOST_TREES && map_add_text(&drawer->named, key))
        vec_push(drawer->arena, &drawer->trees, tree);
}

static void add_definition(Drawer *drawer, const Statement *definition, const Frame *frame) {
    Text names = {.arena = drawer->arena};
    vec_each(binder, &definition->names)
        text_add(&names, "%s%s%s", binder->name ? binder->name : "_", binder->list ? "..." : "",
                 binder == &vec_last(&definition->names) ? " = " : ", ");
    add_tree(drawer, (Part){definition->values.items[0], frame, names.chars});
}

// Each definition and each use of a pattern within a leaf gets a tree of its own. Parameters were met in the
// caller.
static void find_named(Drawer *drawer, const Expr *expr, const Frame *frame) {
    const Statement *definition = expr->kind == EXPR_NAME ? definition_of(frame, expr) : NULL;
    const Frame *inner = frame_of(drawer, expr, frame);
    if (definition)
        add_definition(drawer, definition, frame);
    if (inner) {
        const char *use = arena_printf(drawer->arena, "%s = ", quote(drawer->arena, expr, frame));
        add_tree(drawer, (Part){return_of(inner->decl)->values.items[0], inner, use});
        add_conditions(drawer, inner);
    }
    vec_each(arg, &expr->args)
        if (!(*arg)->label)
            find_named(drawer, *arg, frame);
}

// What stands in its line. Its operands go to `below`.
static const char *head_of(const Drawer *drawer, Part part, Parts *below) {
    const Expr *expr = part.expr;
    const char *whole = quote(drawer->arena, expr, part.frame);
    char family = family_of(expr);
    bool is_call = expr->kind == EXPR_CALL && !is_symbol_call(expr) &&
                   !argument_for(part.frame, expr->text) && !frame_of(drawer, expr, part.frame);
    if (strlen(whole) <= (part.frame->call ? LONGEST_LEAF : LONGEST_OWN_LEAF) || !(family || is_call) ||
        expr->depth < 2)
        return whole;
    if (family) {
        find_operands(drawer, part, family, false, below);
        return family == '|' ? "one of" : family == '+' ? "the sum of" : "the product of";
    }
    Text named = {.arena = drawer->arena};
    vec_each(arg, &expr->args)
        if ((*arg)->label)
            text_add(&named, "%s%s=%s", named.length ? ", " : " with ", (*arg)->label->text,
                     quote(drawer->arena, *arg, part.frame));
        else
            vec_push(drawer->arena, below, (Part){*arg, part.frame, ""});
    return arena_printf(drawer->arena, "%s%s%s%s of", expr->text, expr->optional ? "?" : "",
                        text_string(&named), named.length ? "," : "");
}

static void draw(Drawer *drawer, Part part, const char *branch, const char *indent) {
    Parts below = {0};
    text_add(drawer->text, "%s%s%s\n", branch, part.prefix, head_of(drawer, part, &below));
    vec_each(each, &below) {
        bool is_last = each == &vec_last(&below);
        draw(drawer, *each, arena_printf(drawer->arena, "%s%s", indent, is_last ? "└─ " : "├─ "),
             arena_printf(drawer->arena, "%s%s", indent, is_last ? "   " : "│  "));
    }
}

// The last definition is a root. Others that none leads to are further roots.
Strings add_pattern_tree(Program *program, Text *text, const RuleDecl *rule) {
    Strings conditions = {0};
    Drawer drawer = {.program = program,
                     .arena = program->arena,
                     .text = text,
                     .conditions = &conditions,
                     .named.arena = program->arena};
    Frame frame = {.decl = rule->decl, .file = rule->file};
    add_types(&drawer, &rule->decl->params, &frame);
    add_conditions(&drawer, &frame);
    for (size_t i = rule->decl->body.count, drawn = 0; i--;) {
        if (rule->decl->body.items[i].kind == STATEMENT_DEFINE)
            add_definition(&drawer, &rule->decl->body.items[i], &frame);
        for (; drawn < drawer.trees.count; drawn++) {
            Part tree = drawer.trees.items[drawn];
            draw(&drawer, tree, "    ", "    ");
            find_named(&drawer, tree.expr, tree.frame);
        }
    }
    return conditions;
}
