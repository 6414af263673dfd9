// The language server, and what its files share.
#pragma once

#include "compiler/ir/program.h"
#include "support/json_text.h"

// Where the library is, and what the command line says of imports.
typedef struct {
    const char *library;
    Strings folders;
    bool no_stdlib;
} Workspace;

// Serves one client until it says `exit` or leaves. False unless it asked for `shutdown` first.
bool serve(Arena *arena, const Workspace *workspace, FILE *in, FILE *out);

// A file as the editor holds it.
typedef struct {
    Arena *arena; // holds all of this, and is replaced with each edit
    const char *uri;
    const char *text; // as the editor sent it
    size_t length;
    Source *source;
    bool has_mark;     // a byte order mark, which the editor counts and `source` lacks
    bool may_be_stale; // a message was lost since the editor last sent all of it
    // Once it has been analyzed:
    Program *program;
    File *file;
    Tokens tokens;
} Document;

// document.c
// `text` has a NUL after its `length` bytes.
Document document_new(Arena *parent, const char *uri, const char *text, size_t length);
// Compiles it, with its imports as they are on disk.
void analyze(Document *document, const Workspace *workspace);
// A place beyond its line or beyond the file stands for that end.
size_t offset_at(const Document *document, const json_t *position);
// The document's text, with the string `text` in place of the range.
const char *edited_text(Arena *arena, const Document *document, const json_t *range, const json_t *text,
                        size_t *length);
json_t *range_of(const Document *document, Span span);
json_t *location_of(const Document *document, Span span);
json_t *diagnostics_of(const Document *document);

// symbols.c
typedef enum { SYMBOL_OPERATOR, SYMBOL_FUNCTION, SYMBOL_PATTERN, SYMBOL_OTHER } SymbolKind;

// Something that a name can stand for in all of a file.
typedef struct {
    SymbolKind kind;
    const char *name;
    // It is one of these: a declaration, a standard operator or a built-in function.
    const Decl *decl;
    const Expr *at; // its name in `decl`
    const Op *op;
    const Builtin *builtin;
} Symbol;
typedef Vec(Symbol) Symbols;

// An attribute or an operand that a call may name.
typedef struct {
    const char *name, *declaration;
    Span span; // without a source for a standard operator's
} Parameter;
typedef Vec(Parameter) Parameters;

// Of two with one name, the one that holds comes first. They come from the syntax, so errors hide few.
Symbols symbols_of(Arena *arena, const Document *document);
Parameters parameters_of(Arena *arena, const Symbol *op);
const char *signature_of(Arena *arena, const Symbol *symbol);
// Its comment, or what else there is to say; may be "".
const char *description_of(Arena *arena, const Symbol *symbol);

// meaning.c, completion.c and formatting.c: each gives the result for a position, in an analyzed document.
json_t *hover(Arena *arena, const Document *document, size_t offset);
json_t *definition(Arena *arena, const Document *document, size_t offset);
json_t *completion(Arena *arena, const Document *document, size_t offset);
json_t *formatting(Arena *arena, const Document *document, size_t offset);
