/* Opening a selection, and saving its place. */
#include "select/selection.h"

#include <string.h>

#include "base/options.h"
#include "base/text.h"

static sdbs__span print_fingerprint(sdbs__buffer *out, const sdbs__selection *self)
{
    sdbs__buffer_puts(out, self->router.table->opened->identity);
    sdbs__plan_print_fingerprint(out, &self->plan);
    return (sdbs__span){out->data, out->length};
}

static bool needs_format_2(const sdbs__plan *plan)
{
    return plan->by_key || sdbs__plan_is_divided(plan);
}

static sdbs_status read_start(sdbs__selection *self, const char *text, sdbs_error *error)
{
    sdbs__buffer buffer = {0};
    sdbs__span fingerprint = print_fingerprint(&buffer, self);
    sdbs_status status = buffer.failed
                             ? SDBS__NO_MEMORY(error)
                             : sdbs__cursor_token_read(&self->start, text, fingerprint, error);

    sdbs__buffer_dispose(&buffer);
    /* Release 0.1 delivered its items in another order, which only its own plan can go on with. */
    if (status == SDBS_OK && self->start.delivered > 0 && !self->start.is_format_2)
        sdbs__plan_keep_whole(&self->plan);
    return status < 0 && self->plan.as_domain ? sdbs__refuse_as_domain(error, "InvalidNextToken")
                                              : status;
}

sdbs_status sdbs__selection_init(sdbs__selection *self, sdbs_table *table, const sdbs_query *query,
                                 sdbs_consistency consistency, sdbs_error *error)
{
    const char *name = table->opened->table;
    const sdbs__span *from = &self->plan.query.from;
    sdbs_query loaded;

    sdbs__router_init(&self->router, sdbs__table_retain(table));
    if (sdbs__options_copy(&loaded, sizeof(loaded), query, error) < 0 ||
        sdbs__plan_init(&self->plan, &loaded, error) < 0)
        return error->status;
    if (!sdbs__text_equal(from->bytes, from->length, name, strlen(name)))
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the select is from \"%s\", but this is table %s; write: from `%s`",
                          sdbs__excerpt(from->bytes, from->length).text, name, name);
    if (loaded.resume && *loaded.resume && read_start(self, loaded.resume, error) < 0)
        return error->status;
    /* With this room, no rewind can fail. */
    if (!sdbs__buffer_reserve(&self->last, self->start.last.length) ||
        !sdbs__buffer_reserve(&self->last_name, self->start.last_name.length))
        return SDBS__NO_MEMORY(error);

    self->listing = sdbs__plan_listing(&self->plan);
    self->consistent = consistency != SDBS_READ_EVENTUAL;
    self->page_size = self->plan.as_domain
                          ? (size_t)SDBS__MIN(self->plan.page_size, SDBS__QUERY_LARGEST_PAGE)
                          : loaded.page_size;
    sdbs__selection_rewind(self);

    sdbs__layout *known = sdbs__lease_peek(table);
    if (known->version < self->start.version)
        self->router.not_before = self->router.started_at;
    sdbs__layout_release(known);
    return SDBS_OK;
}

void sdbs__selection_rewind(sdbs__selection *self)
{
    sdbs__selection_forget_streams(self);
    self->stale = false;
    self->page_bytes = 0;
    self->delivered = self->start.delivered;
    sdbs__buffer_clear(&self->last);
    sdbs__buffer_append(&self->last, self->start.last.bytes, self->start.last.length);
    sdbs__buffer_clear(&self->last_name);
    sdbs__buffer_append(&self->last_name, self->start.last_name.bytes,
                        self->start.last_name.length);
}

static void mark_place(sdbs__cursor_token *out, const sdbs__selection *self)
{
    sdbs__position last = sdbs__selection_last(self);
    bool by_position = sdbs__plan_goes_by_position(&self->plan);
    bool needs_marks = !by_position && !sdbs__selection_is_over(self);

    out->delivered = self->delivered;
    out->version = self->layout ? self->layout->version : 0;
    out->is_format_2 = needs_format_2(&self->plan);
    out->last = by_position ? last.key : sdbs__key_start(last.key);
    out->last_name = last.name;
    for (size_t i = 0; needs_marks && i < self->stream_count; i++) {
        sdbs__mark mark;

        if (sdbs__stream_mark(&mark, &self->streams[i], &self->plan, out->last))
            sdbs__buffer_append(&out->marks, &mark, sizeof(mark));
    }
}

char *sdbs__selection_save(const sdbs__selection *self)
{
    sdbs__cursor_token place = {0};
    sdbs__buffer fingerprint = {0};
    sdbs__buffer text = {0};
    bool moved = sdbs__selection_progress(self) > 0;

    if (moved)
        mark_place(&place, self);
    sdbs__cursor_token_write(&text, moved ? &place : &self->start,
                             print_fingerprint(&fingerprint, self));
    if (text.failed || fingerprint.failed)
        sdbs__buffer_dispose(&text);
    sdbs__buffer_dispose(&fingerprint);
    sdbs__cursor_token_dispose(&place);
    return text.data;
}

sdbs_status sdbs__selection_fail_as_stale(sdbs__selection *self, sdbs_error *error)
{
    self->stale = true;
    sdbs__error_set(error, SDBS_ERR_STALE_CURSOR,
                    "the cursor has lost its place in table %s, as a domain was split or the "
                    "ties that it stopped among have changed; start the query again",
                    self->router.table->opened->table);
    return self->plan.as_domain ? sdbs__refuse_as_domain(error, "UnsupportedNextToken")
                                : SDBS_ERR_STALE_CURSOR;
}

void sdbs__selection_dispose(sdbs__selection *self)
{
    sdbs__selection_forget_streams(self);
    sdbs__holders_dispose(&self->holders);
    sdbs_item_free(self->lent);
    sdbs__buffer_dispose(&self->last);
    sdbs__buffer_dispose(&self->last_name);
    sdbs__cursor_token_dispose(&self->start);
    sdbs__query_dispose(&self->plan.query);
    sdbs__router_dispose(&self->router);
    sdbs_table_close(self->router.table);
}
