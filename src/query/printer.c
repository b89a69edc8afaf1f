#include "query/printer.h"

#include <inttypes.h>
#include <string.h>

#include "query/spelling.h"
#include "sdbshard/domain.h"

void sdbs__print_quoted(sdbs__buffer *out, sdbs__span text, char mark)
{
    char *room = sdbs__buffer_reserve(out, 2 * text.length + 2);
    size_t used = 0;

    if (!room)
        return;
    room[used++] = mark;
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == mark)
            room[used++] = mark;
        room[used++] = text.bytes[i];
    }
    room[used++] = mark;
    sdbs__buffer_commit(out, used);
}

static char *quote(const char *text, char mark)
{
    sdbs__buffer quoted = {0};

    if (text)
        sdbs__print_quoted(&quoted, (sdbs__span){text, strlen(text)}, mark);
    return quoted.data;
}

char *sdbs_quote_value(const char *value)
{
    return quote(value, '\'');
}

char *sdbs_quote_name(const char *name)
{
    return quote(name, '`');
}

static void print_list(sdbs__buffer *out, const sdbs__span *list, size_t count, char mark,
                       const char *separator)
{
    for (size_t i = 0; i < count; i++) {
        sdbs__buffer_puts(out, i > 0 ? separator : "");
        sdbs__print_quoted(out, list[i], mark);
    }
}

static void print_key(sdbs__buffer *out, sdbs__span key)
{
    if (key.bytes)
        sdbs__print_quoted(out, key, '`');
    else
        sdbs__buffer_puts(out, "itemName()");
}

static void print_comparison(sdbs__buffer *out, const sdbs__expr *test)
{
    bool in = test->kind == SDBS__IN;

    sdbs__buffer_puts(out, test->every ? "every(" : "");
    print_key(out, test->key);
    sdbs__buffer_printf(out, "%s %s%s%s", test->every ? ")" : "", sdbs__spelling(test->kind),
                        test->value_count > 0 ? " " : "", in ? "(" : "");
    print_list(out, test->values, test->value_count, '\'', in ? ", " : " and ");
    sdbs__buffer_puts(out, in ? ")" : "");
}

static void print_expr(sdbs__buffer *out, const sdbs__expr *expr)
{
    sdbs__buffer_puts(out, expr->parenthesised ? "(" : "");
    if (sdbs__expr_is_comparison(expr)) {
        print_comparison(out, expr);
    } else if (expr->kind == SDBS__NOT) {
        sdbs__buffer_puts(out, "not ");
        print_expr(out, expr->left);
    } else {
        print_expr(out, expr->left);
        sdbs__buffer_printf(out, " %s ", sdbs__spelling(expr->kind));
        print_expr(out, expr->right);
    }
    sdbs__buffer_puts(out, expr->parenthesised ? ")" : "");
}

void sdbs__query_print(sdbs__buffer *out, const sdbs__query *query)
{
    static const char *const outputs[] = {[SDBS__OUTPUT_ALL] = "*",
                                          [SDBS__OUTPUT_NAMED] = "",
                                          [SDBS__OUTPUT_ITEM_NAME] = "itemName()",
                                          [SDBS__OUTPUT_COUNT] = "count(*)"};

    sdbs__buffer_printf(out, "select %s", outputs[query->output]);
    if (query->output == SDBS__OUTPUT_NAMED)
        print_list(out, query->names, query->name_count, '`', ", ");
    sdbs__buffer_puts(out, " from ");
    sdbs__print_quoted(out, query->from, '`');
    if (query->where) {
        sdbs__buffer_puts(out, " where ");
        print_expr(out, query->where);
    }
    if (query->sorted) {
        sdbs__buffer_puts(out, " order by ");
        print_key(out, query->sort_key);
        sdbs__buffer_puts(out, query->descending ? " desc" : "");
    }
    if (query->has_limit)
        sdbs__buffer_printf(out, " limit %" PRIu64, query->limit);
}
