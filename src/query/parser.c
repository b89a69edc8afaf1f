/* Recursive descent. Each function gives false or NULL once it has set the error. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "query/lexer.h"
#include "query/spelling.h"

typedef struct parser {
    sdbs__lexer lexer;
    sdbs__query *query;
    const sdbs__span *arguments;
    size_t argument_count;
    size_t arguments_used;
    size_t depth;
    size_t comparisons;
    size_t listed;
    const char *what; /* for messages */
    sdbs_error *error;
} parser;

static bool refuse(parser *self, const char *code, const char *flaw, const char *detail)
{
    const sdbs__lexer *lexer = &self->lexer;

    sdbs__lexer_peek(&self->lexer);
    sdbs__error_set(
        self->error, SDBS_ERR_INVALID, "the %s is not valid at character %zu (%s): %s%s",
        self->what, sdbs__lexer_position(lexer),
        lexer->at == lexer->end ? "its end"
                                : sdbs__excerpt(lexer->at, (size_t)(lexer->end - lexer->at)).text,
        flaw, detail);
    snprintf(self->error->code, sizeof(self->error->code), "%s", code);
    return false;
}

static bool expected(parser *self, const char *what)
{
    return refuse(self, "InvalidQueryExpression", "expected ", what);
}

static bool take(parser *self, const char *pattern)
{
    return sdbs__lexer_take(&self->lexer, pattern);
}

static bool require(parser *self, const char *pattern)
{
    return take(self, pattern) || expected(self, pattern);
}

static void *allocate(parser *self, size_t size)
{
    void *memory = sdbs__query_allocate(self->query, size);

    if (!memory)
        (void)SDBS__NO_MEMORY(self->error);
    return memory;
}

static bool keep(sdbs__span *out, parser *self, sdbs__span text)
{
    char *copy = allocate(self, text.length + 1);

    if (copy)
        *out = (sdbs__span){memcpy(copy, text.bytes, text.length), text.length};
    return copy != NULL;
}

static bool parse_quoted(sdbs__span *out, parser *self)
{
    size_t length = sdbs__lexer_quoted_length(&self->lexer);

    if (length == SIZE_MAX)
        return refuse(self, "InvalidQueryExpression", "this quote is never closed", "");

    char *text = allocate(self, length + 1);
    if (text)
        *out = (sdbs__span){text, sdbs__lexer_unquote(text, &self->lexer, length)};
    return text != NULL;
}

static bool parse_name(sdbs__span *out, parser *self)
{
    sdbs__span word = sdbs__lexer_peek_word(&self->lexer);

    if (sdbs__lexer_peek(&self->lexer) == '`' && sdbs__lexer_quoted_length(&self->lexer) > 0)
        return parse_quoted(out, self);
    if (!sdbs__is_bare_name(word))
        return expected(self, word.length > 0 ? "a name; this one needs `backticks`" : "a name");
    self->lexer.at += word.length;
    return keep(out, self, word);
}

static bool parse_key(sdbs__span *out, parser *self)
{
    return take(self, "itemname ( )") || parse_name(out, self);
}

static bool parse_value(sdbs__span *out, parser *self)
{
    char next = sdbs__lexer_peek(&self->lexer);

    if (next == '\'' || next == '"')
        return parse_quoted(out, self);
    if (next != '?')
        return expected(self, "a value in 'quotes'");
    if (self->arguments_used == self->argument_count)
        return refuse(self, "InvalidQueryExpression", "no argument is left for this ?", "");
    self->lexer.at++;
    return keep(out, self, self->arguments[self->arguments_used++]);
}

static bool count_comparison(parser *self)
{
    self->query->test_count++;
    return ++self->comparisons <= SDBS__QUERY_MAX_TESTS ||
           refuse(self, "InvalidNumberPredicates", "too many comparisons; use at most 20", "");
}

static bool count_listed(parser *self)
{
    return ++self->listed <= SDBS__QUERY_MAX_LISTED ||
           refuse(self, "InvalidNumberValueTests", "too many values; list at most 2500", "");
}

static bool keep_list(const sdbs__span **out, parser *self, const sdbs__span *list, size_t count)
{
    sdbs__span *copy = allocate(self, count * sizeof(*copy));

    if (copy)
        *out = memcpy(copy, list, count * sizeof(*copy));
    return copy != NULL;
}

static bool parse_list(sdbs__expr *test, parser *self)
{
    sdbs__buffer values = {0};
    sdbs__span value;
    bool valid = require(self, "(");

    while (valid && (valid = count_listed(self) && parse_value(&value, self))) {
        sdbs__buffer_append(&values, &value, sizeof(value));
        test->value_count++;
        if (take(self, ")"))
            break;
        self->query->test_count++;
        valid = take(self, ",") || expected(self, "a comma or )");
    }
    if (values.failed)
        (void)SDBS__NO_MEMORY(self->error);
    valid = valid && !values.failed &&
            keep_list(&test->values, self, (sdbs__span *)(void *)values.data, test->value_count);
    sdbs__buffer_dispose(&values);
    return valid;
}

static bool parse_values(sdbs__expr *test, parser *self)
{
    sdbs__span values[2];

    if (test->kind == SDBS__IS_NULL || test->kind == SDBS__IS_NOT_NULL)
        return true;
    if (test->kind == SDBS__IN)
        return parse_list(test, self);
    if (!parse_value(&values[test->value_count++], self))
        return false;
    if (test->kind == SDBS__BETWEEN &&
        !(require(self, "and") && parse_value(&values[test->value_count++], self)))
        return false;
    return keep_list(&test->values, self, values, test->value_count);
}

static bool parse_comparison(sdbs__expr *test, parser *self)
{
    test->every = take(self, "every (");
    if (!count_comparison(self) ||
        !(test->every ? parse_name(&test->key, self) && require(self, ")")
                      : parse_key(&test->key, self)))
        return false;

    /* Backwards, so that <= is tried before <. */
    for (int kind = SDBS__IS_NOT_NULL; kind >= SDBS__EQUAL; kind--) {
        test->kind = (sdbs__expr_kind)kind;
        if (take(self, sdbs__spelling(test->kind)))
            return parse_values(test, self);
    }
    return expected(self, "a comparison, such as =, like or is null");
}

static sdbs__expr *parse_chain(parser *self, sdbs__expr_kind kind);

static sdbs__expr *parse_operand(parser *self)
{
    sdbs__expr *expr = NULL;

    if (++self->depth > SDBS__QUERY_MAX_DEPTH) {
        refuse(self, "InvalidQueryExpression", "it is nested too deeply", "");
    } else if (take(self, "(")) {
        if ((expr = parse_chain(self, SDBS__INTERSECTION)) && require(self, ")"))
            expr->parenthesised = true;
        else
            expr = NULL;
    } else if (take(self, "not")) {
        const sdbs__expr *negated = parse_operand(self);

        if (negated && (expr = allocate(self, sizeof(*expr))))
            *expr = (sdbs__expr){SDBS__NOT, .left = negated};
    } else if ((expr = allocate(self, sizeof(*expr))) && !parse_comparison(expr, self)) {
        expr = NULL;
    }
    self->depth--;
    return expr;
}

/* Operands joined by the operator `kind`, each of which may be a chain of a tighter one. */
static sdbs__expr *parse_chain(parser *self, sdbs__expr_kind kind)
{
    sdbs__expr *chain = NULL;

    do {
        sdbs__expr *left = chain;
        sdbs__expr *right = kind == SDBS__AND ? parse_operand(self) : parse_chain(self, kind - 1);

        chain = left && right ? allocate(self, sizeof(*chain)) : right;
        if (chain && left)
            *chain = (sdbs__expr){kind, .left = left, .right = right};
    } while (chain && take(self, sdbs__spelling(kind)));
    return chain;
}

static bool parse_names(parser *self)
{
    sdbs__query *query = self->query;
    sdbs__span names[SDBS_MAX_PAIRS];

    do {
        if (query->name_count == SDBS__COUNT(names))
            return refuse(self, "TooManyRequestedAttributes", "ask for at most 256 attributes", "");
        if (!parse_name(&names[query->name_count++], self))
            return false;
    } while (take(self, ","));
    return keep_list(&query->names, self, names, query->name_count);
}

static bool parse_output(parser *self)
{
    sdbs__output *output = &self->query->output;

    if (take(self, "*"))
        *output = SDBS__OUTPUT_ALL;
    else if (take(self, "itemname ( )"))
        *output = SDBS__OUTPUT_ITEM_NAME;
    else if (take(self, "count ( * )"))
        *output = SDBS__OUTPUT_COUNT;
    else
        *output = SDBS__OUTPUT_NAMED;
    return *output != SDBS__OUTPUT_NAMED || parse_names(self);
}

static bool parse_order(parser *self)
{
    self->query->sorted = true;
    if (!require(self, "by") || !parse_key(&self->query->sort_key, self))
        return false;
    self->query->descending = !take(self, "asc") && take(self, "desc");
    return true;
}

static bool parse_limit(parser *self)
{
    sdbs__span number = sdbs__lexer_peek_word(&self->lexer);

    if (!sdbs__parse_u64(&self->query->limit, number.bytes, number.length))
        return expected(self, "a number");
    self->query->has_limit = true;
    self->lexer.at += number.length;
    return true;
}

static bool parse_end(parser *self)
{
    char next = sdbs__lexer_peek(&self->lexer);

    if (self->lexer.at < self->lexer.end)
        return expected(self, next == '-' || next == '.'
                                  ? "the end; a name with - or . needs `backticks`"
                                  : "the end");
    return self->arguments_used == self->argument_count ||
           refuse(self, "InvalidQueryExpression", "there are more arguments than ? marks", "");
}

static parser begin(sdbs__query *out, const char *what, sdbs__span text,
                    const sdbs__span *arguments, size_t argument_count, sdbs_error *error)
{
    *out = (sdbs__query){0};
    return (parser){{text.bytes, text.bytes, text.bytes + text.length},
                    out,
                    arguments,
                    argument_count,
                    .what = what,
                    .error = error};
}

sdbs_status sdbs__query_parse(sdbs__query *out, sdbs__span text, const sdbs__span *arguments,
                              size_t argument_count, sdbs_error *error)
{
    parser self = begin(out, "select", text, arguments, argument_count, error);
    bool valid =
        require(&self, "select") && parse_output(&self) && require(&self, "from") &&
        parse_name(&out->from, &self) &&
        (!take(&self, "where") || (out->where = parse_chain(&self, SDBS__INTERSECTION)) != NULL) &&
        (!take(&self, "order") || parse_order(&self)) &&
        (!take(&self, "limit") || parse_limit(&self)) && parse_end(&self);
    return valid ? SDBS_OK : error->status;
}

sdbs_status sdbs__condition_parse(sdbs__query *out, sdbs__span text, const sdbs__span *arguments,
                                  size_t argument_count, sdbs_error *error)
{
    parser self = begin(out, "condition", text, arguments, argument_count, error);

    out->where = parse_chain(&self, SDBS__INTERSECTION);
    return out->where && parse_end(&self) ? SDBS_OK : error->status;
}
