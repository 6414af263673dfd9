// Puts each statement on a line of its own, with the comments and blank lines around it.
#include "dsl/format.h"

#include "dsl/format/pieces.h"

enum { INDENT = 2 };

// ---- Reading

// Between tokens there is nothing but space and comments.
static void read_gap(Arena *arena, const char *at, const char *end, Piece *before, Piece *piece) {
    int newlines = before ? 0 : 1;
    for (; at < end; at++) {
        newlines += *at == '\n';
        if (*at != '/')
            continue;
        size_t length = strcspn(at, "\n"), kept = length;
        while (strchr(" \t\f", at[kept - 1]))
            kept--;
        const char *comment = arena_strndup(arena, at, kept);
        if (newlines || !before)
            vec_push(arena, &piece->above, (Comment){comment, newlines > 1});
        else
            before->beside = comment;
        at += length - 1;
        newlines = 0;
    }
    piece->after_blank = newlines > 1;
}

// The last stands for the end of the file. None if there is a syntax error.
static Pieces read_pieces(Arena *arena, const Source *source, Diagnostics *diagnostics) {
    int errors = diagnostics->count;
    Tokens tokens = source_tokens(arena, source, diagnostics);
    if (diagnostics->count != errors)
        return (Pieces){0};
    vec_push(arena, &tokens, (Token){{source, source->length, source->length}, ROLE_MARK});
    Pieces pieces = {NEW_ARRAY(arena, Piece, tokens.count), tokens.count, tokens.count};
    const char *gap = source->text;
    for (size_t i = 0; i < tokens.count; i++) {
        Span span = tokens.items[i].span;
        Piece *piece = &pieces.items[i];
        *piece = (Piece){.role = tokens.items[i].role, .text = span_text(arena, span)};
        read_gap(arena, gap, source->text + span.start, i ? piece - 1 : NULL, piece);
        gap = source->text + span.end;
    }
    return pieces;
}

// ---- Writing

typedef enum { BLANK_AS_WRITTEN, BLANK_ALWAYS, BLANK_NEVER } Blank;

static bool is_blank(Blank wanted, bool written) {
    return wanted == BLANK_AS_WRITTEN ? written : wanted == BLANK_ALWAYS;
}

// `blank` is for the gap above the first comment, or else above the piece itself.
static void add_comments(Text *text, const Piece *piece, int indent, Blank blank) {
    vec_each(comment, &piece->above) {
        text_add(text, "%s%*s%s\n", is_blank(blank, comment->after_blank) ? "\n" : "", indent, "",
                 comment->text);
        blank = BLANK_AS_WRITTEN;
    }
    if (is_blank(blank, piece->after_blank) && *piece->text && !piece_is(piece, "}"))
        text_add(text, "\n");
}

// Braces before an operator's `->` hold its attributes, and not its body.
static bool opens_body(const Piece *piece, bool awaits_outputs) {
    return piece_is(piece, "{") && !awaits_outputs;
}

// Past the `;` or `{` that ends the line. A body with nothing in it stays on the line.
static Piece *end_of_line(Piece *piece) {
    bool awaits_outputs = piece_is(piece, "op");
    for (; !piece_is(piece, ";") && !opens_body(piece, awaits_outputs); piece++)
        awaits_outputs &= !piece_is(piece, "->");
    bool is_empty =
        piece_is(piece, "{") && piece_is(piece + 1, "}") && !piece->beside && !piece[1].above.count;
    return piece + 1 + is_empty;
}

static void add_line(Text *text, Piece *first, Piece *end, int indent, Blank blank) {
    add_comments(text, first, indent, blank);
    space_line(text->arena, first, end, !indent);
    wrap_line(text, first, end, indent);
}

static Piece *add_body(Text *text, Piece *piece) {
    Blank blank = BLANK_NEVER;
    for (Piece *end; !piece_is(piece, "}"); piece = end, blank = BLANK_AS_WRITTEN)
        add_line(text, piece, end = end_of_line(piece), INDENT, blank);
    add_comments(text, piece, INDENT, blank);
    wrap_line(text, piece, piece + 1, 0);
    return piece + 1;
}

// A declaration with a body has a blank line on each side.
static const char *write_pieces(Arena *arena, Piece *piece) {
    Text text = {.arena = arena};
    Blank blank = BLANK_NEVER;
    while (*piece->text) {
        Piece *end = end_of_line(piece);
        bool has_body = !piece_is(end - 1, ";");
        add_line(&text, piece, end, 0, has_body && text.length ? BLANK_ALWAYS : blank);
        piece = piece_is(end - 1, "{") ? add_body(&text, end) : end;
        blank = has_body ? BLANK_ALWAYS : BLANK_AS_WRITTEN;
    }
    add_comments(&text, piece, 0, blank);
    return text_string(&text);
}

// ---- Checking

static bool same_piece(const Piece *a, const Piece *b) {
    bool same = text_equal(a->text, b->text) && text_equal_or_null(a->beside, b->beside) &&
                a->above.count == b->above.count;
    for (size_t i = 0; same && i < a->above.count; i++)
        same = text_equal(a->above.items[i].text, b->above.items[i].text);
    return same;
}

// The result is read again, so that a fault here cannot cost anyone a file.
const char *format_source(Arena *arena, const Source *source, Diagnostics *diagnostics) {
    Pieces pieces = read_pieces(arena, source, diagnostics);
    if (!pieces.count)
        return NULL;
    const char *text = write_pieces(arena, pieces.items);
    Pieces again = read_pieces(arena, source_new(arena, source->path, text, strlen(text)),
                               &(Diagnostics){.arena = arena});
    bool same = again.count == pieces.count;
    for (size_t i = 0; same && i < pieces.count; i++)
        same = same_piece(&pieces.items[i], &again.items[i]);
    if (!same)
        report(diagnostics, (Span){source, 0, 0},
               "formatting would change this file's meaning, which is a fault in fusec");
    return same ? text : NULL;
}
