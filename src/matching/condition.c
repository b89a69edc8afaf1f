#include "matching/condition.h"

#include "base/attrs.h"
#include "base/text.h"
#include "query/plan.h"
#include "query/printer.h"
#include "table/table.h"

static sdbs__span span_of(const char *text)
{
    return (sdbs__span){text, text ? strlen(text) : 0};
}

/* The first two attributes that a condition tests, and that can change. */
typedef struct tested {
    sdbs__span key; /* the table's, which cannot */
    sdbs__span names[2];
    size_t count;
} tested;

static void find_tested(tested *found, const sdbs__expr *expr)
{
    if (!sdbs__expr_is_comparison(expr)) {
        find_tested(found, expr->left);
        if (expr->right)
            find_tested(found, expr->right);
    } else if (expr->key.bytes && found->count < SDBS__COUNT(found->names) &&
               sdbs__span_compare(expr->key, found->key) != 0 &&
               sdbs__span_compare(expr->key, found->names[0]) != 0) {
        found->names[found->count++] = expr->key;
    }
}

/* SimpleDB asks the same of a sort key: that every match has it. */
static bool requires_attribute(const sdbs__expr *where, sdbs__span name)
{
    sdbs_error ignored;

    return sdbs__query_check_sort(&(sdbs__query){.where = where, .sorted = true, .sort_key = name},
                                  &ignored) == SDBS_OK;
}

static sdbs_status find_guard(sdbs__condition *self, const char *key, bool is_put,
                              sdbs_error *error)
{
    tested found = {span_of(key)};

    find_tested(&found, self->query.where);

    const sdbs__short_text first = sdbs__excerpt(found.names[0].bytes, found.names[0].length);
    if (found.count > 1)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the condition tests \"%s\" and \"%s\", but SimpleDB can recheck only "
                          "one attribute in a write; test one, or name as the guard one that "
                          "changes whenever an item stops matching",
                          first.text,
                          sdbs__excerpt(found.names[1].bytes, found.names[1].length).text);
    if (found.count == 1 && is_put && !requires_attribute(self->query.where, found.names[0]))
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the condition can hold without \"%s\", and a deleted item lacks that "
                          "too, so a recheck could not keep the put from reviving one; require the "
                          "attribute, or name as the guard one that every item has",
                          first.text);

    /* If nothing that is tested can change, only a put has anything to fear. */
    self->is_guarded = found.count == 1 || is_put;
    if (self->is_guarded)
        self->guard = found.count == 1 ? found.names[0] : found.key;
    return SDBS_OK;
}

static sdbs_status choose_guard(sdbs__condition *self, const sdbs_table *table,
                                const sdbs_matching *given, bool is_put, sdbs_error *error)
{
    if (!given->guard)
        return given->recheck ? find_guard(self, sdbs_table_key(table), is_put, error) : SDBS_OK;
    self->is_guarded = true;
    self->guard = span_of(given->guard);
    return sdbs__name_check("the guard's name", self->guard.bytes, self->guard.length, error);
}

/* The text is printed from the tree, so nothing in the condition can reach beyond `where`. */
static sdbs_status print(sdbs_query *out, sdbs__condition *self, const sdbs__query *query,
                         sdbs_error *error)
{
    sdbs__buffer_clear(&self->text);
    sdbs__query_print(&self->text, query);
    *out = (sdbs_query){sizeof(*out), self->text.data, .expression_length = self->text.length};
    return self->text.failed ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

/* AWS does not say where its own token leads once the items before it are changed or gone. */
static sdbs_status check_pages_by_id(sdbs__condition *self, sdbs_error *error)
{
    sdbs__plan plan = {0};
    sdbs_query list;
    sdbs_status status = sdbs__condition_list(&list, self, error);

    if (status == SDBS_OK)
        status = sdbs__plan_init(&plan, &list, error);
    if (status == SDBS_OK && !plan.by_name)
        status = SDBS__FAIL(error, SDBS_ERR_INVALID,
                            "the condition has %zu comparisons, and a write by query takes at most "
                            "%d beside a list that it can divide; use several calls",
                            self->query.test_count, SDBS__SAFE_TEST_COUNT - 1);
    sdbs__query_dispose(&plan.query);
    return status;
}

sdbs_status sdbs__condition_init(sdbs__condition *self, const sdbs_table *table,
                                 const sdbs_matching *given, bool is_put, sdbs_error *error)
{
    const sdbs_query bare = {.expression = given->condition,
                             .arguments = given->arguments,
                             .argument_count = given->argument_count,
                             .argument_lengths = given->argument_lengths};
    sdbs__query *query = &self->query;

    *self = (sdbs__condition){0};
    if (!given->condition)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the condition is NULL; for every item, give: itemName() is not null");
    if (sdbs__plan_parse_condition(query, &bare, error) < 0 ||
        choose_guard(self, table, given, is_put, error) < 0)
        return error->status;

    query->from = span_of(table->opened->table);
    query->output = self->is_guarded ? SDBS__OUTPUT_ALL : SDBS__OUTPUT_ITEM_NAME;
    if (self->guard.bytes) {
        query->output = SDBS__OUTPUT_NAMED;
        query->names = &self->guard;
        query->name_count = 1;
    }
    return check_pages_by_id(self, error);
}

sdbs_status sdbs__condition_count(sdbs_query *out, sdbs__condition *self, sdbs_error *error)
{
    sdbs__query query = self->query;

    query.output = SDBS__OUTPUT_COUNT;
    return print(out, self, &query, error);
}

sdbs_status sdbs__condition_list(sdbs_query *out, sdbs__condition *self, sdbs_error *error)
{
    return print(out, self, &self->query, error);
}

sdbs_status sdbs__condition_test(sdbs_query *out, sdbs__condition *self, const char *id,
                                 sdbs_error *error)
{
    sdbs__query query = self->query;
    sdbs__expr own = *query.where;
    const sdbs__span name = span_of(id);
    const sdbs__expr item = {SDBS__EQUAL, .values = &name, .value_count = 1};

    own.parenthesised = true;
    query.where = &(sdbs__expr){SDBS__AND, .left = &own, .right = &item};
    return print(out, self, &query, error);
}

void sdbs__condition_dispose(sdbs__condition *self)
{
    sdbs__query_dispose(&self->query);
    sdbs__buffer_dispose(&self->text);
}
