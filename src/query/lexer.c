#include "query/lexer.h"

#include <string.h>

/* These do without <ctype.h>, whose answers depend on the program's locale. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool is_word_byte(char c)
{
    return (lower(c) >= 'a' && lower(c) <= 'z') || is_digit(c) || c == '_' || c == '$';
}

static bool starts_with(const char *text, const char *lower_case, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (lower(text[i]) != lower_case[i])
            return false;
    }
    return true;
}

char sdbs__lexer_peek(sdbs__lexer *lexer)
{
    for (; lexer->at < lexer->end; lexer->at++) {
        if (*lexer->at != ' ' && (*lexer->at < '\t' || *lexer->at > '\r'))
            return *lexer->at;
    }
    return '\0';
}

sdbs__span sdbs__lexer_peek_word(sdbs__lexer *lexer)
{
    size_t length = 0;

    sdbs__lexer_peek(lexer);
    while (lexer->at + length < lexer->end && is_word_byte(lexer->at[length]))
        length++;
    return (sdbs__span){lexer->at, length};
}

static bool take_token(sdbs__lexer *lexer, const char *token, size_t length)
{
    sdbs__lexer_peek(lexer);

    size_t left = (size_t)(lexer->end - lexer->at);
    if (length > left || !starts_with(lexer->at, token, length) ||
        (is_word_byte(*token) && length < left && is_word_byte(lexer->at[length])))
        return false;
    lexer->at += length;
    return true;
}

bool sdbs__lexer_take(sdbs__lexer *lexer, const char *pattern)
{
    sdbs__lexer_peek(lexer);

    sdbs__lexer ahead = *lexer;
    while (*pattern) {
        size_t length = strcspn(pattern, " ");

        if (!take_token(&ahead, pattern, length))
            return false;
        pattern += length + (pattern[length] == ' ');
    }
    *lexer = ahead;
    return true;
}

size_t sdbs__lexer_quoted_length(const sdbs__lexer *lexer)
{
    const char mark = *lexer->at;

    for (const char *at = lexer->at + 1; at < lexer->end; at++) {
        if (*at != mark)
            continue;
        if (at + 1 == lexer->end || at[1] != mark)
            return (size_t)(at - lexer->at - 1);
        at++;
    }
    return SIZE_MAX;
}

size_t sdbs__lexer_unquote(char *out, sdbs__lexer *lexer, size_t quoted_length)
{
    const char mark = *lexer->at++;
    size_t length = 0;

    for (size_t i = 0; i < quoted_length; i += lexer->at[i] == mark ? 2 : 1)
        out[length++] = lexer->at[i];
    lexer->at += quoted_length + 1;
    return length;
}

size_t sdbs__lexer_position(const sdbs__lexer *lexer)
{
    size_t position = 1;

    for (const char *at = lexer->start; at < lexer->at; at++)
        position += ((unsigned char)*at & 0xC0) != 0x80;
    return position;
}

bool sdbs__is_bare_name(sdbs__span word)
{
    static const char *const reserved[] = {
        "and", "asc",  "between", "by",  "desc", "every", "from",  "in",     "intersection",
        "is",  "like", "limit",   "not", "null", "or",    "order", "select", "where",
    };

    for (size_t i = 0; i < SDBS__COUNT(reserved); i++) {
        if (word.length == strlen(reserved[i]) && starts_with(word.bytes, reserved[i], word.length))
            return false;
    }
    return word.length > 0 && !is_digit(*word.bytes);
}
