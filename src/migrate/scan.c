#include "migrate/scan.h"

#include <stdio.h>
#include <stdlib.h>

#include "domain/walk.h"
#include "query/printer.h"
#include "table/journal.h"

enum {
    WIDTH_FOR_NAMES = 32,
    WIDTH_FOR_PAIRS = 12, /* each page may take a few megabytes */
    SHORT_PAGE = 1000
};

typedef struct range {
    sdbs__task task;
    sdbs__link link;
    sdbs_place place;
    const sdbs__shard *origin;
    sdbs__walk walk;
    sdbs__buffer bound; /* the condition that ends it; empty if it runs to the domain's end */
    size_t stride;      /* if set, it only reads names, and starts a range for each so many */
} range;

static range *range_at(sdbs__link *link)
{
    return SDBS__OWNER(link, range, link);
}

static range *add_range(sdbs__scan *scan, const sdbs_place *place, const sdbs__shard *origin)
{
    range *added = calloc(1, sizeof(*added));

    if (!scan->waiting.next) {
        sdbs__list_init(&scan->waiting);
        sdbs__list_init(&scan->asking);
    }
    if (!added) {
        scan->has_failed_to_add = true;
        return NULL;
    }
    added->place = *place;
    added->origin = origin;
    added->walk = (sdbs__walk){&added->place, scan->reads_pairs ? "*" : "itemName()",
                               *scan->condition ? scan->condition : NULL};
    sdbs__list_append(&scan->waiting, &added->link);
    return added;
}

void sdbs__scan_add(sdbs__scan *scan, const sdbs_place *place, const sdbs__shard *origin)
{
    add_range(scan, place, origin);
}

void sdbs__scan_add_sources(sdbs__scan *scan)
{
    for (size_t i = 0; i < sdbs__map_shard_count(&scan->migrator->plan->migration.sources); i++) {
        const sdbs__shard *source = sdbs__migrator_source(scan->migrator, i);

        add_range(scan, &source->place, source);
    }
}

void sdbs__scan_add_journals(sdbs__scan *scan, unsigned round)
{
    const sdbs__layout *plan = scan->migrator->plan;

    snprintf(scan->condition, sizeof(scan->condition), SDBS__JOURNAL_FIELD " = '%u'", round);
    for (size_t i = 0; i < plan->migration.journal_count; i++) {
        const sdbs_place journal = sdbs__journal_at(plan, i);

        add_range(scan, &journal, NULL);
    }
}

static void free_range(range *self)
{
    sdbs__walk_dispose(&self->walk);
    sdbs__buffer_dispose(&self->bound);
    free(self);
}

static void ask_waiting(sdbs__scan *scan)
{
    const sdbs__migrator *migrator = scan->migrator;
    size_t width = scan->reads_pairs ? WIDTH_FOR_PAIRS : WIDTH_FOR_NAMES;

    for (; scan->asking_count < width && !sdbs__list_is_empty(&scan->waiting);
         scan->asking_count++) {
        range *next = range_at(sdbs__list_shift(&scan->waiting));

        sdbs__list_append(&scan->asking, &next->link);
        sdbs__task_init(&next->task, migrator->task.loop, migrator->options.timeout_ms);
        sdbs__walk_ask(&next->walk, &next->task, SDBS__AWAITED);
    }
}

static range *take_answered(sdbs__scan *scan)
{
    for (sdbs__link *link = scan->asking.next; link != &scan->asking; link = link->next) {
        if (sdbs__task_is_idle(&range_at(link)->task)) {
            sdbs__list_remove(link);
            scan->asking_count--;
            return range_at(link);
        }
    }
    return NULL;
}

/* Starts a range for each stride of the names that the scout has just read. */
static void divide(sdbs__scan *scan, const range *scout)
{
    const sdbs_page *names = scout->walk.page;
    sdbs__span after = {sdbs__buffer_text(&scout->walk.after), scout->walk.after.length};

    for (size_t end = 0; end < sdbs_page_count(names);) {
        range *part = add_range(scan, &scout->place, scout->origin);

        if (!part)
            return;
        end = SDBS__MIN(end + scout->stride, sdbs_page_count(names));
        sdbs__buffer_append(&part->walk.after, after.bytes, after.length);

        const sdbs_item *last = sdbs_page_item(names, end - 1);
        after = (sdbs__span){last->name, last->name_length};
        sdbs__buffer_puts(&part->bound, "itemName() <= ");
        sdbs__print_quoted(&part->bound, after, '\'');
        part->walk.condition = part->bound.data;
        scan->has_failed_to_add = scan->has_failed_to_add || part->bound.failed;
    }
}

/* One page after another would bring too few large items a second to keep the writers busy. */
static void become_scout_if_slow(const sdbs__scan *scan, range *self, size_t count)
{
    if (scan->reads_pairs && !self->walk.condition && count > 0 && count < SHORT_PAGE) {
        self->stride = count;
        self->walk.output = "itemName()";
    }
}

/* Takes the range's page, unless it is a scout's, and says whether it has. */
static bool accept(sdbs__scan *scan, range *self)
{
    bool is_scout = self->stride > 0;

    if (is_scout)
        divide(scan, self);
    sdbs__walk_accept(&self->walk);
    if (!is_scout) {
        scan->page.items = self->walk.page->items;
        self->walk.page->items = (sdbs__buffer){0};
        scan->origin = self->origin;
        scan->migrator->progress.items_done += sdbs_page_count(&scan->page);
        become_scout_if_slow(scan, self, sdbs_page_count(&scan->page));
    }
    if (self->walk.is_over)
        free_range(self);
    else
        sdbs__list_append(&scan->waiting, &self->link);
    return !is_scout;
}

sdbs_status sdbs__scan_next(sdbs__scan *scan)
{
    sdbs_error *error = &scan->migrator->task.error;
    bool has_page = false;

    sdbs__page_clear(&scan->page);
    while (scan->waiting.next) {
        if (scan->has_failed_to_add)
            return SDBS__NO_MEMORY(error);
        ask_waiting(scan);
        if (has_page)
            return sdbs__migrator_check(scan->migrator);
        if (scan->asking_count == 0)
            break;

        range *answered = take_answered(scan);
        if (answered && sdbs__task_failed(&answered->task)) {
            *error = answered->task.error;
            free_range(answered);
            return error->status;
        }
        if (answered)
            has_page = accept(scan, answered);
        else if (sdbs__migrator_turn(scan->migrator) < 0)
            return error->status;
    }
    return SDBS_DONE;
}

const sdbs_item *sdbs__scan_find_stray(const sdbs__scan *scan)
{
    sdbs_id id;

    if (!scan->origin || !sdbs__migrator_empties(scan->migrator, scan->origin))
        return NULL;
    for (size_t i = 0; i < sdbs_page_count(&scan->page); i++) {
        const sdbs_item *item = sdbs_page_item(&scan->page, i);
        const sdbs__shard *owner =
            sdbs__shard_of_name(&id, scan->migrator->plan, item->name, item->name_length);

        if (!owner || !sdbs__shard_equal(owner, scan->origin))
            return item;
    }
    return NULL;
}

sdbs_status sdbs__scan_end(sdbs__scan *scan, sdbs_status status)
{
    for (; scan->asking_count > 0; scan->asking_count--) {
        range *running = range_at(sdbs__list_shift(&scan->asking));

        sdbs__task_cancel(&running->task);
        sdbs__await(&running->task);
        free_range(running);
    }
    while (scan->waiting.next && !sdbs__list_is_empty(&scan->waiting))
        free_range(range_at(sdbs__list_shift(&scan->waiting)));
    sdbs__page_clear(&scan->page);
    return SDBS__MIN(status, SDBS_OK);
}
