// The operators, functions, patterns and other declarations that a file can name, and what to say of each.
#include <ctype.h>

#include "compiler/ir/describe.h"
#include "compiler/lsp/lsp.h"

enum { MOST_SHOWN_LINES = 16 };

static void add_named(Arena *arena, Symbols *symbols, const Decl *decl, const Expr *name,
                      const char *prefix) {
    vec_push(arena, symbols,
             (Symbol){.kind = decl->kind == DECL_OP ? SYMBOL_OPERATOR : SYMBOL_OTHER,
                      .name = arena_printf(arena, "%s%s", prefix, name->text),
                      .decl = decl,
                      .at = name});
}

// Conditions name assumptions and targets with a prefix.
static void add_declaration(Arena *arena, Symbols *symbols, const Decl *decl) {
    vec_each(stage, &decl->names)
        add_named(arena, symbols, decl, *stage, "");
    if (decl->kind == DECL_STAGE || decl->kind == DECL_IMPORT || decl->kind == DECL_TEST ||
        decl->kind == DECL_PATTERN)
        return;
    add_named(arena, symbols, decl, decl->name, "");
    if (decl->kind == DECL_ASSUME)
        add_named(arena, symbols, decl, decl->name, "assume.");
    if (decl->kind == DECL_TARGET && decl->name->kind == EXPR_NAME)
        add_named(arena, symbols, decl, decl->name, "target.");
}

// The nearest first, as the compiler looks for them.
static void add_patterns(Arena *arena, Symbols *symbols, const Document *document) {
    Files files = visible_files(document->program, document->file);
    vec_each(file, &files)
        vec_each(decl, &(*file)->decls)
            if ((*decl)->kind == DECL_PATTERN && (*file == document->file || !(*decl)->is_private))
                vec_push(arena, symbols,
                         (Symbol){.kind = SYMBOL_PATTERN,
                                  .name = (*decl)->name->text,
                                  .decl = *decl,
                                  .at = (*decl)->name});
}

Symbols symbols_of(Arena *arena, const Document *document) {
    const Program *program = document->program;
    Symbols symbols = {0};
    add_patterns(arena, &symbols, document);
    for (int in_library = 0; in_library < 2; in_library++)
        vec_each(file, &program->files)
            vec_each(decl, &(*file)->decls)
                if ((*file)->in_library == in_library)
                    add_declaration(arena, &symbols, *decl);
    for (const Op *op = &program->standard_ops[OP_RETURN + 1]; op < program->standard_ops + OP_STANDARD_COUNT;
         op++)
        vec_push(arena, &symbols, (Symbol){.kind = SYMBOL_OPERATOR, .name = op->name, .op = op});
    const Builtin *builtin;
    for (size_t i = 0; (builtin = builtin_at(i)); i++)
        if (is_called_by_name(builtin))
            vec_push(arena, &symbols,
                     (Symbol){.kind = SYMBOL_FUNCTION, .name = builtin->name, .builtin = builtin});
    return symbols;
}

// ---- Standard operators

static const char *operand_text(Arena *arena, const OperandSchema *operand) {
    return arena_printf(arena, "%s%s", operand->name,
                        operand->arity == OPERAND_OPTIONAL   ? "?"
                        : operand->arity == OPERAND_VARIADIC ? "..."
                                                             : "");
}

static const char *attr_text(Arena *arena, const AttrSchema *attr) {
    const char *usual = attr->presence != ATTR_DEFAULTED ? ""
                        : attr->kind == ATTR_STRING
                            ? arena_printf(arena, " = %s", text_quoted(arena, attr->text))
                            : arena_printf(arena, " = %g", attr->number);
    return arena_printf(arena, "%s%s: %s%s", attr->name, attr->presence == ATTR_OPTIONAL ? "?" : "",
                        attr_kind_name(attr->kind), usual);
}

static void add_operands(Text *text, const OperandSchema *operands, int count) {
    text_add(text, "(");
    for (int i = 0; i < count; i++)
        text_add(text, "%s%s", i ? ", " : "", operand_text(text->arena, &operands[i]));
    text_add(text, ")");
}

static const char *standard_signature(Arena *arena, const OpSchema *schema) {
    Text text = {.arena = arena};
    text_add(&text, "%s", schema->name);
    add_operands(&text, schema->inputs, schema->input_count);
    for (int i = 0; i < schema->attr_count; i++)
        text_add(&text, "%s%s%s", i ? ", " : " {", attr_text(arena, &schema->attrs[i]),
                 i + 1 < schema->attr_count ? "" : "}");
    text_add(&text, " -> ");
    add_operands(&text, schema->outputs, schema->output_count);
    return text.chars;
}

// ---- All symbols

static void add_binders(Arena *arena, Parameters *parameters, const Binders *binders) {
    vec_each(binder, binders)
        vec_push(arena, parameters,
                 (Parameter){binder->name,
                             arena_printf(arena, "%s%s%s%s", binder->name, binder->optional ? "?" : "",
                                          binder->type ? ": " : "",
                                          binder->type ? span_one_line(arena, binder->type->span) : ""),
                             binder->span});
}

// An operand is offered if an exporter may leave it out, or an older opset has it as an attribute.
Parameters parameters_of(Arena *arena, const Symbol *op) {
    Parameters parameters = {0};
    if (op->decl) {
        add_binders(arena, &parameters, &op->decl->attrs);
        return parameters;
    }
    const OpSchema *schema = newest_version(op->op);
    for (int i = 0; i < schema->attr_count; i++)
        vec_push(
            arena, &parameters,
            (Parameter){.name = schema->attrs[i].name, .declaration = attr_text(arena, &schema->attrs[i])});
    for (int i = 1; i < schema->input_count; i++)
        if (schema->inputs[i].arity != OPERAND_VARIADIC && islower((unsigned char)*schema->inputs[i].name))
            vec_push(arena, &parameters,
                     (Parameter){.name = schema->inputs[i].name,
                                 .declaration = operand_text(arena, &schema->inputs[i])});
    return parameters;
}

static const char *builtin_signature(Arena *arena, const Builtin *builtin) {
    Text text = {.arena = arena};
    text_add(&text, "%s(", builtin->name);
    for (const char *sort = builtin->arguments; *sort; sort++)
        text_add(&text, "%s%s%s", sort > builtin->arguments ? ", " : "",
                 isupper((unsigned char)*sort) ? "perhaps " : "",
                 sort_name((Sort)tolower((unsigned char)*sort)));
    text_add(&text, ") gives %s", sort_name((Sort)builtin->result));
    return text.chars;
}

// A declaration as it is written, as far as a box on the screen holds it.
const char *signature_of(Arena *arena, const Symbol *symbol) {
    if (!symbol->decl)
        return symbol->op ? standard_signature(arena, newest_version(symbol->op))
                          : builtin_signature(arena, symbol->builtin);
    Span span = symbol->decl->span;
    size_t cut = (size_t)span_line(span) - 1 + MOST_SHOWN_LINES;
    bool is_long = cut < span.source->line_starts.count && span.source->line_starts.items[cut] < span.end;
    span.end = is_long ? span.source->line_starts.items[cut] : span.end;
    return arena_printf(arena, "%s%s", span_text(arena, span), is_long ? "  ..." : "");
}

const char *description_of(Arena *arena, const Symbol *symbol) {
    if (symbol->decl)
        return span_comment(arena, symbol->decl->span);
    if (symbol->builtin)
        return "A built-in function.";
    Text text = {.arena = arena};
    for (int i = 0; i < symbol->op->version_count; i++)
        text_add(&text, "%s%d", i ? ", " : "A standard operator, with versions from opset ",
                 symbol->op->versions[i].since);
    text_add(&text, ".");
    return text.chars;
}
