/*
 * The catalog domain: "table:<name>" is a layout, "counter:<identity>" a table's next number, and
 * "heartbeat:<identity>" a number that its splitter keeps changing.
 * Each function makes `task` wait for one request. All reads are consistent.
 */
#ifndef SDBS_TABLE_CATALOG_H
#define SDBS_TABLE_CATALOG_H

#include "client/request.h"
#include "route/layout.h"

#define SDBS__LAYOUT_PREFIX "table:"

/* Zeroed is ready. Dispose of its request. */
typedef struct sdbs__catalog_call {
    sdbs__request request;
    char item_name[sizeof(SDBS__LAYOUT_PREFIX) + SDBS_MAX_TABLE_NAME];
} sdbs__catalog_call;

void sdbs__catalog_read_layout(sdbs__catalog_call *call, sdbs__task *task, const char *table,
                               sdbs__step *next);

/* Decodes what that read. A failure, such as SDBS_ERR_NO_SUCH_TABLE, is left in the task too. */
sdbs_status sdbs__catalog_take_layout(sdbs__layout **out, sdbs__catalog_call *call,
                                      sdbs__task *task, const char *table);

/*
 * SDBS_ERR_CONDITION unless the stored layout is still `previous` or, if that is NULL, absent. It
 * is absent again after a drop, so a first layout expires with one lease and may be `postponed`.
 */
void sdbs__catalog_write_layout(sdbs__catalog_call *call, sdbs__task *task,
                                const sdbs__layout *layout, const sdbs__layout *previous,
                                sdbs__step *next);

/* SDBS_ERR_CONDITION unless the stored layout is still this one. */
void sdbs__catalog_remove_layout(sdbs__catalog_call *call, sdbs__task *task,
                                 const sdbs__layout *layout, sdbs__step *next);

void sdbs__catalog_read_counter(sdbs__catalog_call *call, sdbs__task *task,
                                const sdbs__layout *layout, sdbs__step *next);

/* Decodes what that read. A failure is left in the task too. */
sdbs_status sdbs__catalog_take_counter(uint64_t *out, sdbs__catalog_call *call, sdbs__task *task,
                                       const sdbs__layout *layout);

/* Both of those, for a blocking call. */
sdbs_status sdbs__catalog_await_counter(uint64_t *out, sdbs__task *task,
                                        const sdbs__layout *layout);

/* SDBS_ERR_CONDITION unless the counter is still at `previous` or, if that is 0, absent. */
void sdbs__catalog_write_counter(sdbs__catalog_call *call, sdbs__task *task,
                                 const sdbs__layout *layout, uint64_t value, uint64_t previous,
                                 sdbs__step *next);

void sdbs__catalog_remove_counter(sdbs__catalog_call *call, sdbs__task *task,
                                  const sdbs__layout *layout, sdbs__step *next);

void sdbs__catalog_read_beat(sdbs__catalog_call *call, sdbs__task *task, const sdbs__layout *layout,
                             sdbs__step *next);

/* What that read; 0 if there is none. */
uint64_t sdbs__catalog_take_beat(const sdbs__catalog_call *call);

void sdbs__catalog_write_beat(sdbs__catalog_call *call, sdbs__task *task,
                              const sdbs__layout *layout, uint64_t beat, sdbs__step *next);

void sdbs__catalog_remove_beat(sdbs__catalog_call *call, sdbs__task *task,
                               const sdbs__layout *layout, sdbs__step *next);

#endif
