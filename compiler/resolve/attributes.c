// A variable of the type `attributes` stands for named arguments: one for each attribute that a call leaves
// out.
#include "compiler/resolve/resolver.h"

typedef struct {
    Entry *entry;
    Scope *scope; // that holds the entry, and its members
} Group;

static Group group_named(Scope *scope, const Expr *arg) {
    Entry *entry = arg->kind == EXPR_NAME ? scope_find(scope, arg->text) : NULL;
    if (entry && !entry->variable)
        return group_named(entry->caller, entry->argument);
    return entry && entry->variable->sort == SORT_ATTRIBUTES ? (Group){entry, scope} : (Group){0};
}

void add_member(Resolver *resolver, Scope *scope, Variable *group, Variable *member) {
    Arena *arena = resolver->program->arena;
    vec_push(arena, &group->members, member);
    vec_push(arena, &scope->entries, NEW(arena, Entry));
    *vec_last(&scope->entries) =
        (Entry){.name = arena_printf(arena, "%s.%s", group->name, member->name), .variable = member};
}

const Expr *member_of_argument(Resolver *resolver, Scope **scope, const Expr *name) {
    Arena *arena = resolver->program->arena;
    const char *dot = strchr(name->text, '.');
    Expr whole = {.kind = EXPR_NAME,
                  .span = name->span,
                  .text = arena_strndup(arena, name->text, dot ? (size_t)(dot - name->text) : 0)};
    Group group = group_named(*scope, &whole);
    if (!group.entry || group.scope == *scope)
        return NULL;
    *scope = group.scope;
    // A set that is made up to check an unused pattern has any member, of any sort.
    whole.text =
        group.entry->variable->undeclared ? "?" : arena_printf(arena, "%s%s", group.entry->name, dot);
    return arena_copy(arena, &whole, 1, sizeof whole);
}

static Variable *member_named(Resolver *resolver, Group group, const char *name) {
    Variable *whole = group.entry->variable;
    vec_each(member, &whole->members)
        if (text_equal((*member)->name, name))
            return *member;
    Variable *member = variable_new(resolver, name, whole->span, SORT_ANY);
    member->member = member->optional = true;
    add_member(resolver, group.scope, whole, member);
    return member;
}

static void add_argument(Resolver *resolver, Term *call, const char *label, Variable *member, Span span) {
    Term *term = member ? term_new(resolver, TERM_VARIABLE, span, member->list ? SORT_LIST : member->sort)
                        : term_new(resolver, TERM_WILDCARD, span, SORT_ANY);
    term->variable = member;
    term->label = label;
    term_add(resolver, call, term);
}

// Without a group, they may hold anything.
static void match_attributes(Resolver *resolver, Term *call, Group group, Span span) {
    vec_each(op, &call->ops) {
        Attributes attrs = passable_attributes(resolver->program->arena, *op);
        vec_each(attr, &attrs) {
            // An operand of one opset may be the attribute of another.
            int operand = schema_input_index(newest_version(*op), (*attr)->name);
            if (call_gives(call, (*attr)->name) || (operand >= 0 && operand < positional_count(call)))
                continue;
            Variable *member = group.entry ? member_named(resolver, group, (*attr)->name) : NULL;
            add_argument(resolver, call, (*attr)->name, member, span);
            if (member)
                member->bindings++;
        }
    }
    if (group.entry)
        group.entry->variable->bindings++;
}

static void pass_attributes(Resolver *resolver, Term *call, Variable *group, Span span) {
    group->reads++;
    vec_each(member, &group->members) {
        if (call_gives(call, (*member)->name))
            continue;
        (*member)->reads++;
        add_argument(resolver, call, (*member)->name, *member, span);
        check_labels(resolver->program, call, vec_last(&call->args), span);
    }
}

bool names_attributes(Scope *scope, const Expr *arg) {
    return !arg->label && (group_named(scope, arg).entry || (arg->kind == EXPR_REPEAT && !arg->args.count));
}

void add_attributes(Resolver *resolver, Scope *scope, Term *call, const Expr *expr, bool matches) {
    int groups = 0;
    vec_each(arg, &expr->args) {
        if (!names_attributes(scope, *arg))
            continue;
        Group group = group_named(scope, *arg);
        if (matches && groups++)
            ERROR(resolver, (*arg)->span, "a call that is matched has one variable for its other attributes");
        else if (matches && call->variable && call->variable->by_trait)
            ERROR(resolver, (*arg)->span, "'%s' matches any attributes, and brings them into an arm",
                  call->variable->name);
        else if (matches)
            match_attributes(resolver, call, group, (*arg)->span);
        else if (group.entry)
            pass_attributes(resolver, call, group.entry->variable, (*arg)->span);
        else
            ERROR(resolver, (*arg)->span,
                  "to pass a node's attributes on, name them with a parameter of the type 'attributes'");
    }
}
