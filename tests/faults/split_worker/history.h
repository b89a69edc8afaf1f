/* Recording what a lane asked and was told. history.py describes the lines, and reads them. */
#ifndef SPLIT_WORKER_HISTORY_H
#define SPLIT_WORKER_HISTORY_H

#include "change.h"
#include "question.h"

/* Call it before the library hears of the write, so that a kill cannot hide one. */
void history_begin(const change *write);
void history_end(const change *write, sdbs_status status, const sdbs_error *error);

/* An item that was not found is NULL. */
void history_get(lane *reader, int64_t start, const char *const *ids, sdbs_item *const *items,
                 size_t count);
void history_count(lane *reader, int64_t start, const question *asked, uint64_t count);

/* A page is its head, any rows and its end. `since` is the earliest that they can have been read.
 */
void history_page_head(lane *reader, int64_t since, const question *asked);
void history_row(lane *reader, const sdbs_item *item);
void history_page_end(lane *reader, sdbs_status status);

/* The same, for the outcome of a select. Returns SDBS_OK only if there are more pages. */
sdbs_status history_page(lane *reader, int64_t since, const question *asked, sdbs_status status,
                         const sdbs_page *page);

void history_failed_read(lane *reader, const sdbs_error *error);

#endif
