/*
 * Selects that are read a page at a time, slowly enough for a split to switch in their midst. A
 * walk goes on from a page's token, from a saved cursor, or on a cursor that has stayed open.
 */
#include <stdlib.h>
#include <string.h>

#include "history.h"
#include "ways.h"

typedef struct walk {
    bool under_way;
    question asked;
    size_t page_size;
    bool never_saved;
    char *resume;
    sdbs_cursor *cursor;
    int64_t opened_at;
} walk;

static const sdbs_query *query_of(sdbs_query *out, const walk *self)
{
    *out =
        *SDBS_QUERY(self->asked.expression, .resume = self->resume, .page_size = self->page_size);
    return out;
}

static sdbs_status step_by_page(walk *self, lane *reader, sdbs_error **err)
{
    const int64_t start = now_ns();
    sdbs_query query;
    sdbs_page *page = NULL;
    sdbs_status status =
        sdbs_table_select(&page, reader->worker->table, query_of(&query, self), NULL, err);

    status = history_page(reader, start, &self->asked, status, page);
    if (status == SDBS_OK) {
        free(self->resume);
        self->resume = strdup(sdbs_page_next_token(page));
        require(self->resume != NULL, "strdup", NULL);
    }
    sdbs_page_free(page);
    return status;
}

static sdbs_status step_by_cursor(walk *self, lane *reader, sdbs_error **err)
{
    sdbs_status status = SDBS_OK;
    sdbs_query query;
    const sdbs_item *item = NULL;

    if (!self->cursor) {
        self->opened_at = now_ns();
        status = sdbs_table_query(&self->cursor, reader->worker->table, query_of(&query, self),
                                  NULL, err);
    }
    history_page_head(reader, self->opened_at, &self->asked);
    for (size_t i = 0; i < self->page_size && status == SDBS_OK; i++) {
        if ((status = sdbs_cursor_next(&item, self->cursor, err)) == SDBS_OK)
            history_row(reader, item);
    }
    if (status == SDBS_OK && !self->never_saved && lane_one_in(reader, 2)) {
        free(self->resume);
        self->resume = NULL;
        status = sdbs_cursor_save(&self->resume, self->cursor, err);
        sdbs_cursor_close(self->cursor);
        self->cursor = NULL;
    }
    history_page_end(reader, status);
    return status;
}

static void end_walk(walk *self)
{
    sdbs_cursor_close(self->cursor);
    free(self->resume);
    *self = (walk){0};
}

static void step(walk *self, lane *reader)
{
    sdbs_error *err = NULL;

    if (!self->under_way) {
        self->under_way = true;
        self->page_size = 5 + lane_below(reader, 30);
        self->never_saved = lane_one_in(reader, 3);
        question_for_rows(&self->asked, reader);
    }

    const bool by_cursor = self->cursor || self->never_saved || lane_one_in(reader, 2);
    const sdbs_status status = (by_cursor ? step_by_cursor : step_by_page)(self, reader, &err);
    if (status < 0)
        history_failed_read(reader, err);
    if (status != SDBS_OK)
        end_walk(self);
    sdbs_error_free(err);
}

void *walk_slowly(void *own_lane)
{
    lane *self = own_lane;
    walk brisk = {0};
    walk slow = {0}; /* which can span a whole split */

    while (lane_rest(self, 5))
        step(lane_one_in(self, 5) ? &slow : &brisk, self);
    end_walk(&brisk);
    end_walk(&slow);
    return NULL;
}
