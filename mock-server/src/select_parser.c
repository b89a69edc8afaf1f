#include "select_parser.h"

#include <ctype.h>
#include <strings.h>

typedef struct parser {
    const char *at;
    const char *end;
    mock_query *query;
    mock_reply *reply;
} parser;

/* Skips white space and returns the bare word or number that comes next, which may be empty. */
static mock_text peek_word(parser *p)
{
    size_t length = 0;

    while (isspace((unsigned char)*p->at))
        p->at++;
    while (isalnum((unsigned char)p->at[length]) || p->at[length] == '_' || p->at[length] == '$')
        length++;
    return (mock_text){p->at, length};
}

static bool is_keyword(mock_text word, const char *keyword)
{
    return word.length == strlen(keyword) && strncasecmp(word.bytes, keyword, word.length) == 0;
}

static bool is_reserved(mock_text word)
{
    static const char *const reserved[] = {
        "and", "asc",  "between", "by",  "desc", "every", "from",  "in",     "intersection",
        "is",  "like", "limit",   "not", "null", "or",    "order", "select", "where",
    };

    for (size_t i = 0; i < SDBS__COUNT(reserved); i++) {
        if (is_keyword(word, reserved[i]))
            return true;
    }
    return false;
}

static bool take_keyword(parser *p, const char *keyword)
{
    mock_text word = peek_word(p);

    if (!is_keyword(word, keyword))
        return false;
    p->at += word.length;
    return true;
}

static bool take_symbol(parser *p, char symbol)
{
    if (*peek_word(p).bytes != symbol)
        return false;
    p->at++;
    return true;
}

/* Takes "name(" only as a whole, since an attribute may be called count. */
static bool take_function(parser *p, const char *name)
{
    const char *start = p->at;

    if (take_keyword(p, name) && take_symbol(p, '('))
        return true;
    p->at = start;
    return false;
}

static bool expected(const parser *p, const char *what)
{
    mock_text rest = {p->at, (size_t)(p->end - p->at)};

    return REFUSE(p->reply, InvalidQueryExpression,
                  "The select expression is not valid: expected %s at (%s).", what, EXCERPT(rest));
}

/* Copies what follows an opening backtick, in which two backticks stand for one. */
static bool copy_quoted(parser *p, sdbs__buffer *out)
{
    for (; p->at < p->end; p->at++) {
        if (*p->at == '`' && *++p->at != '`')
            return true;
        sdbs__buffer_append(out, p->at, 1);
    }
    return expected(p, "a closing backtick");
}

static bool parse_name(mock_text *out, parser *p)
{
    sdbs__buffer *storage = &p->query->storage;
    size_t start = storage->length;
    mock_text word = peek_word(p);

    if (take_symbol(p, '`')) {
        if (!copy_quoted(p, storage))
            return false;
    } else if (!isdigit((unsigned char)*word.bytes) && !is_reserved(word)) {
        sdbs__buffer_append(storage, word.bytes, word.length);
        p->at += word.length;
    }
    if (storage->length == start)
        return expected(p, "a name");
    *out = (mock_text){storage->data + start, storage->length - start};
    return true;
}

static bool parse_output(parser *p)
{
    mock_names *wanted = &p->query->wanted;

    if (take_symbol(p, '*'))
        return true;
    if (take_function(p, "itemName")) {
        p->query->output = OUTPUT_ITEM_NAME;
        return take_symbol(p, ')') || expected(p, "itemName()");
    }
    if (take_function(p, "count")) {
        p->query->output = OUTPUT_COUNT;
        return (take_symbol(p, '*') && take_symbol(p, ')')) || expected(p, "count(*)");
    }
    do {
        if (wanted->count == SDBS__COUNT(wanted->names))
            return REFUSE(p->reply, TooManyRequestedAttributes,
                          "A select may ask for at most %zu attributes.", wanted->count);
        if (!parse_name(&wanted->names[wanted->count++], p))
            return false;
    } while (take_symbol(p, ','));
    return true;
}

static bool parse_clauses(parser *p)
{
    if (take_keyword(p, "where"))
        return REFUSE(p->reply, InvalidQueryExpression,
                      "A where clause is not supported yet by this mock server.");
    if (take_keyword(p, "order")) {
        if (!take_keyword(p, "by"))
            return expected(p, "by");
        return REFUSE(p->reply, InvalidSortExpression,
                      "The sort attribute must be in a predicate, such as 'is not null'.");
    }
    if (take_keyword(p, "limit")) {
        mock_text number = peek_word(p);

        if (!sdbs__parse_u64(&p->query->limit, number.bytes, number.length))
            return expected(p, "a number");
        p->query->has_limit = true;
        p->at += number.length;
    }
    return peek_word(p).bytes == p->end || expected(p, "the end");
}

bool sdbs__mock_query_parse(mock_query *out, mock_text expression, mock_reply *reply)
{
    parser p = {expression.bytes, expression.bytes + expression.length, out, reply};

    /* With room for every name from the start, none will move. */
    *out = (mock_query){.output = OUTPUT_ATTRIBUTES};
    if (!sdbs__buffer_reserve(&out->storage, expression.length))
        return REFUSE(reply, InternalError, "The server is out of memory.");
    return (take_keyword(&p, "select") || expected(&p, "select")) && parse_output(&p) &&
           (take_keyword(&p, "from") || expected(&p, "from")) && parse_name(&out->domain, &p) &&
           parse_clauses(&p);
}

void sdbs__mock_query_dispose(mock_query *query)
{
    sdbs__buffer_dispose(&query->storage);
}
