#include "matching/condition.h"

#include "base/attrs.h"
#include "base/text.h"
#include "base/version_attr.h"
#include "query/plan.h"
#include "query/printer.h"
#include "table/table.h"

static sdbs__span span_of(const char *text)
{
    return (sdbs__span){text, text ? strlen(text) : 0};
}

static bool is_version(sdbs__span name)
{
    return sdbs__is_version_attr(&(sdbs_attr){name.bytes, name.length});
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

/* Whether it is sure to fail for an item that holds only a version, which counts as absent (V2). */
static bool requires_some_attribute(const sdbs__expr *expr)
{
    if (sdbs__expr_is_comparison(expr))
        return expr->key.bytes && !is_version(expr->key) && !expr->every &&
               expr->kind != SDBS__IS_NULL;
    if (expr->kind == SDBS__NOT)
        return false;

    bool left = requires_some_attribute(expr->left);
    bool right = requires_some_attribute(expr->right);
    return expr->kind == SDBS__OR ? left && right : left || right;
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

static bool can_change(const sdbs__expr *expr, const char *key)
{
    tested found = {span_of(key)};

    find_tested(&found, expr);
    return found.count > 0;
}

/* Each part is read at its own time, so an item that goes from one to another can miss them all. */
static bool can_change_parts(const sdbs__division *division, const char *key)
{
    size_t changeable = 0;

    for (size_t i = 0; i < division->branch_count; i++) {
        const sdbs__branch *branch = &division->branches[i];

        for (size_t j = 0; j < branch->list_count; j++) {
            if (can_change(branch->lists[j].test, key))
                return true;
        }
        changeable += can_change(branch->where, key);
    }
    return changeable > 1;
}

static sdbs_status check_plan(const sdbs__condition *self, const sdbs_query *select,
                              const char *key, bool is_paged, sdbs_error *error)
{
    sdbs__plan plan;
    sdbs_status status = sdbs__plan_init(&plan, select, error);

    /* AWS does not say where its own token leads once the items before it are changed or gone. */
    if (status == SDBS_OK && ((is_paged && !plan.by_name) || can_change_parts(&plan.division, key)))
        status = SDBS__FAIL(error, SDBS_ERR_INVALID,
                            "the condition has %zu comparisons, and a write by query takes at most "
                            "%d, or %d with a recheck; only an `in` list of IDs or of the table's "
                            "key can be longer, so use several calls",
                            self->query.test_count, SDBS__SAFE_TEST_COUNT - 1,
                            SDBS__SAFE_TEST_COUNT - 2);
    sdbs__query_dispose(&plan.query);
    return status;
}

/* No select that the pass needs may be refused once it has begun to write. */
static sdbs_status check_selects(sdbs__condition *self, const char *key, sdbs_error *error)
{
    sdbs_query select;

    if (sdbs__condition_list(&select, self, error) < 0 ||
        check_plan(self, &select, key, true, error) < 0)
        return error->status;
    if (!self->is_guarded)
        return SDBS_OK;
    if (sdbs__condition_test(&select, self, "any", error) < 0)
        return error->status;
    return check_plan(self, &select, key, false, error);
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
    if (is_version(self->guard))
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the attribute \"" SDBS_VERSION_ATTR "\" is reserved for exact updates, "
                          "and cannot be the guard; name one of your own");

    query->from = span_of(table->opened->table);
    query->output = self->is_guarded ? SDBS__OUTPUT_ALL : SDBS__OUTPUT_ITEM_NAME;
    if (!requires_some_attribute(query->where)) {
        query->output = SDBS__OUTPUT_ALL;
    } else if (self->guard.bytes) {
        query->output = SDBS__OUTPUT_NAMED;
        query->names = &self->guard;
        query->name_count = 1;
    }
    return check_selects(self, sdbs_table_key(table), error);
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
    query.where = &(sdbs__expr){SDBS__AND, .left = &item, .right = &own};
    return print(out, self, &query, error);
}

void sdbs__condition_dispose(sdbs__condition *self)
{
    sdbs__query_dispose(&self->query);
    sdbs__buffer_dispose(&self->text);
}
