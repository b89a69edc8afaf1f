#include "check/answer.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    MAX_PAGES = 100
};

sdbs_status sdbs__answer_expect(sdbs__answer *self, const sdbs__row *sample)
{
    for (size_t i = 0; sample[i].name; i++) {
        self->rows[i] = sdbs__row_item(&sample[i]);
        if (!self->rows[i])
            return SDBS__NO_MEMORY(&self->checker->task.error);
    }
    return SDBS_OK;
}

static bool should_match(const sdbs__answer *self, const sdbs_item *row)
{
    return !self->matches || strchr(self->matches, row->name[0]);
}

/* The merge needs the sort key, whether or not the user asked for it. */
static bool is_asked_for(const sdbs__query *query, const sdbs_attr *pair)
{
    const sdbs__span name = {pair->name, pair->name_length};

    for (size_t i = 0; i < query->name_count; i++) {
        if (sdbs__span_compare(query->names[i], name) == 0)
            return true;
    }
    return query->output == SDBS__OUTPUT_ALL || sdbs__span_compare(query->sort_key, name) == 0;
}

static bool has_pair(const sdbs_item *item, const sdbs_attr *pair)
{
    const sdbs_attr *found = sdbs_item_find(item, pair->name, NULL);

    while (found &&
           !sdbs__text_equal(found->value, found->value_length, pair->value, pair->value_length))
        found = sdbs_item_find(item, pair->name, found);
    return found != NULL;
}

static sdbs_status check_pairs(sdbs__answer *self, const sdbs_item *item, const sdbs_item *row)
{
    for (const sdbs_attr *pair = row->attrs; pair < row->attrs + row->attr_count; pair++) {
        if (is_asked_for(&self->plan->query, pair) && !has_pair(item, pair))
            return sdbs__checker_refute(self->checker, "item \"%s\" came without %s=%s", row->name,
                                        pair->name, pair->value);
    }
    return SDBS_OK;
}

static bool is_out_of_order(const sdbs__answer *self, const sdbs_item *row)
{
    const sdbs__plan *plan = self->plan;

    return self->last && (plan->by_name || plan->query.sorted) &&
           sdbs__plan_compare(plan, sdbs__plan_key(plan, self->last), sdbs__plan_key(plan, row)) >
               0;
}

static sdbs_status take_item(sdbs__answer *self, const sdbs_item *item)
{
    size_t at = 0;

    while (self->rows[at] && !sdbs__text_equal(self->rows[at]->name, self->rows[at]->name_length,
                                               item->name, item->name_length))
        at++;

    const sdbs_item *row = self->rows[at];
    if (!row || !should_match(self, row))
        return sdbs__checker_refute(self->checker, "item \"%s\" came, which does not match",
                                    sdbs__excerpt(item->name, item->name_length).text);
    if (self->seen[at])
        return sdbs__checker_refute(self->checker, "item \"%s\" came twice", row->name);
    if (is_out_of_order(self, row))
        return sdbs__checker_refute(self->checker, "item \"%s\" came before \"%s\"",
                                    self->last->name, row->name);
    self->seen[at] = true;
    self->last = row;
    return check_pairs(self, item, row);
}

static sdbs_status take_items(sdbs__answer *self, const sdbs_page *page)
{
    for (size_t i = 0; i < sdbs_page_count(page); i++) {
        if (take_item(self, sdbs_page_item(page, i)) < 0)
            return self->checker->task.error.status;
    }
    for (size_t i = 0; !page->next_token && self->rows[i]; i++) {
        if (should_match(self, self->rows[i]) && !self->seen[i])
            return sdbs__checker_refute(self->checker, "item \"%s\" was missing",
                                        self->rows[i]->name);
    }
    return SDBS_OK;
}

static sdbs_status take_count(sdbs__answer *self, const sdbs_page *page)
{
    uint64_t matching = 0;

    if (sdbs__add_partial_count(&self->count, page, &self->checker->task.error) < 0)
        return sdbs__checker_refute(self->checker, "the reply held no count");
    for (size_t i = 0; self->rows[i]; i++)
        matching += should_match(self, self->rows[i]);
    if (!page->next_token && self->count != matching)
        return sdbs__checker_refute(self->checker, "the count was %" PRIu64 " in place of %" PRIu64,
                                    self->count, matching);
    return SDBS_OK;
}

sdbs_status sdbs__answer_take(sdbs__answer *self, const sdbs_page *page)
{
    if (++self->pages > MAX_PAGES)
        return sdbs__checker_refute(self->checker, "%d pages did not reach the end", MAX_PAGES);
    return self->plan->query.output == SDBS__OUTPUT_COUNT ? take_count(self, page)
                                                          : take_items(self, page);
}

void sdbs__answer_dispose(sdbs__answer *self)
{
    for (size_t i = 0; self->rows[i]; i++)
        sdbs_item_free(self->rows[i]);
}
