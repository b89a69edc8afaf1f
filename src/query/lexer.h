/* The words, symbols and quoted text of a select expression. */
#ifndef SDBS_QUERY_LEXER_H
#define SDBS_QUERY_LEXER_H

#include "query/query.h"

typedef struct sdbs__lexer {
    const char *start;
    const char *at;
    const char *end;
} sdbs__lexer;

/* Skips white space, and gives the bare word or number that comes next. It may be empty. */
sdbs__span sdbs__lexer_peek_word(sdbs__lexer *lexer);

/* Skips white space, and gives the next byte, or 0 at the end. */
char sdbs__lexer_peek(sdbs__lexer *lexer);

/*
 * Takes the pattern whole or not at all. It is lower-case keywords and symbols, with a space
 * wherever the text may have some: "is not null", "count ( * )", "<=".
 */
bool sdbs__lexer_take(sdbs__lexer *lexer, const char *pattern);

/* The bytes between the quote mark that comes next and its partner, or SIZE_MAX if it has none. */
size_t sdbs__lexer_quoted_length(const sdbs__lexer *lexer);

/* Takes that text, writes it with its doubled marks made single, and returns its length. */
size_t sdbs__lexer_unquote(char *out, sdbs__lexer *lexer, size_t quoted_length);

/* The place of the next character, counted from 1. */
size_t sdbs__lexer_position(const sdbs__lexer *lexer);

/* Whether a word can be a name without backticks. */
bool sdbs__is_bare_name(sdbs__span word);

#endif
