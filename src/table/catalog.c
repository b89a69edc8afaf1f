#include "table/catalog.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/item.h"
#include "base/text.h"
#include "client/client.h"
#include "domain/build.h"
#include "route/layout_codec.h"

#define COUNTER_FIELD "next"
#define BEAT_FIELD "beat"

static const char *catalog_of(const sdbs__task *task)
{
    return task->loop->client->catalog;
}

static void name_layout(sdbs__catalog_call *call, const char *table)
{
    snprintf(call->item_name, sizeof(call->item_name), SDBS__LAYOUT_PREFIX "%s", table);
}

static void name_counter(sdbs__catalog_call *call, const sdbs__layout *layout)
{
    snprintf(call->item_name, sizeof(call->item_name), "counter:%s", layout->identity);
}

static void name_heartbeat(sdbs__catalog_call *call, const sdbs__layout *layout)
{
    snprintf(call->item_name, sizeof(call->item_name), "heartbeat:%s", layout->identity);
}

/* `value` may be NULL. */
static sdbs_attr field(const char *name, const char *value)
{
    return (sdbs_attr){name, strlen(name), value, value ? strlen(value) : 0, SDBS_PUT_REPLACE};
}

static void read_item(sdbs__catalog_call *call, sdbs__task *task, sdbs__step *next)
{
    sdbs__build_get(&call->request, catalog_of(task), call->item_name, strlen(call->item_name),
                    NULL, true);
    sdbs__request_send(&call->request, task, next);
}

/* Takes `pairs`, which is NULL if there was no memory to make it. A `life` of 0 sets no expiry. */
static void put_item(sdbs__catalog_call *call, sdbs__task *task, sdbs_item *pairs,
                     sdbs_attr condition, sdbs__time life, sdbs__step *next)
{
    if (!pairs) {
        (void)SDBS__NO_MEMORY(&task->error);
        sdbs__task_continue(task, next);
        return;
    }
    sdbs__build_write(&call->request, SDBS__PUT_ATTRIBUTES, catalog_of(task), call->item_name,
                      strlen(call->item_name), pairs, condition.name ? &condition : NULL);
    sdbs_item_free(pairs);
    call->request.skips_queue = true; /* in a queue, its condition would go stale */
    if (life > 0)
        sdbs__request_fence(&call->request, sdbs__now(), life);
    sdbs__request_send(&call->request, task, next);
}

static void delete_item(sdbs__catalog_call *call, sdbs__task *task, const sdbs_attr *condition,
                        sdbs__step *next)
{
    sdbs__build_write(&call->request, SDBS__DELETE_ATTRIBUTES, catalog_of(task), call->item_name,
                      strlen(call->item_name), NULL, condition);
    sdbs__request_send(&call->request, task, next);
}

void sdbs__catalog_read_layout(sdbs__catalog_call *call, sdbs__task *task, const char *table,
                               sdbs__step *next)
{
    name_layout(call, table);
    read_item(call, task, next);
}

sdbs_status sdbs__catalog_take_layout(sdbs__layout **out, sdbs__catalog_call *call,
                                      sdbs__task *task, const char *table)
{
    const sdbs_item *item = call->request.reply.item;

    *out = NULL;
    if (sdbs__task_failed(task) && task->error.status != SDBS_ERR_NO_SUCH_DOMAIN)
        return task->error.status;
    if (!item)
        return SDBS__FAIL(
            &task->error, SDBS_ERR_NO_SUCH_TABLE,
            "there is no table %s in catalog %s; create it, or check the name and the endpoint",
            table, catalog_of(task));
    return sdbs__layout_decode(out, table, item, &task->error);
}

void sdbs__catalog_write_layout(sdbs__catalog_call *call, sdbs__task *task,
                                const sdbs__layout *layout, const sdbs__layout *previous,
                                sdbs__step *next)
{
    sdbs__version_text version = sdbs__layout_version_text(previous ? previous : layout);

    name_layout(call, layout->table);
    put_item(call, task, sdbs__layout_encode(layout, previous),
             field(SDBS__VERSION_FIELD, previous ? version.text : NULL),
             previous ? 0 : SDBS__MS(layout->lease_ms), next);
}

void sdbs__catalog_remove_layout(sdbs__catalog_call *call, sdbs__task *task,
                                 const sdbs__layout *layout, sdbs__step *next)
{
    sdbs__version_text version = sdbs__layout_version_text(layout);
    const sdbs_attr condition = field(SDBS__VERSION_FIELD, version.text);

    name_layout(call, layout->table);
    delete_item(call, task, &condition, next);
}

void sdbs__catalog_read_counter(sdbs__catalog_call *call, sdbs__task *task,
                                const sdbs__layout *layout, sdbs__step *next)
{
    name_counter(call, layout);
    read_item(call, task, next);
}

sdbs_status sdbs__catalog_take_counter(uint64_t *out, sdbs__catalog_call *call, sdbs__task *task,
                                       const sdbs__layout *layout)
{
    if (sdbs__task_failed(task))
        return task->error.status;

    const sdbs_item *item = call->request.reply.item;
    const sdbs_attr *attr = item ? sdbs_item_find(item, COUNTER_FIELD, NULL) : NULL;

    /* Starting again from 1 would write over items, so a lost counter is never made anew. */
    if (!attr || sdbs_item_find(item, COUNTER_FIELD, attr) || attr->value[0] == '0' ||
        !sdbs__parse_u64(out, attr->value, attr->value_length))
        return SDBS__FAIL(
            &task->error, SDBS_ERR_BAD_LAYOUT,
            "the counter of table %s is missing or damaged; in domain %s, set \"" COUNTER_FIELD
            "\" of item %s to a number above all that were handed out",
            layout->table, catalog_of(task), call->item_name);
    return SDBS_OK;
}

sdbs_status sdbs__catalog_await_counter(uint64_t *out, sdbs__task *task, const sdbs__layout *layout)
{
    sdbs__catalog_call call = {0};

    sdbs__catalog_read_counter(&call, task, layout, SDBS__AWAITED);
    sdbs__await(task);

    sdbs_status status = sdbs__catalog_take_counter(out, &call, task, layout);
    sdbs__request_dispose(&call.request);
    return status;
}

void sdbs__catalog_write_counter(sdbs__catalog_call *call, sdbs__task *task,
                                 const sdbs__layout *layout, uint64_t value, uint64_t previous,
                                 sdbs__step *next)
{
    char value_text[24];
    char previous_text[24];

    snprintf(value_text, sizeof(value_text), "%" PRIu64, value);
    snprintf(previous_text, sizeof(previous_text), "%" PRIu64, previous);

    const sdbs_attr pair = field(COUNTER_FIELD, value_text);
    name_counter(call, layout);
    put_item(call, task, sdbs__item_new("", 0, &pair, 1),
             field(COUNTER_FIELD, previous ? previous_text : NULL), 0, next);
}

void sdbs__catalog_remove_counter(sdbs__catalog_call *call, sdbs__task *task,
                                  const sdbs__layout *layout, sdbs__step *next)
{
    name_counter(call, layout);
    delete_item(call, task, NULL, next);
}

void sdbs__catalog_read_beat(sdbs__catalog_call *call, sdbs__task *task, const sdbs__layout *layout,
                             sdbs__step *next)
{
    name_heartbeat(call, layout);
    read_item(call, task, next);
}

uint64_t sdbs__catalog_take_beat(const sdbs__catalog_call *call)
{
    const sdbs_item *item = call->request.reply.item;
    uint64_t beat = 0;

    return item && sdbs__parse_u64(&beat, sdbs_item_value(item, BEAT_FIELD), SDBS_NUL_TERMINATED)
               ? beat
               : 0;
}

void sdbs__catalog_write_beat(sdbs__catalog_call *call, sdbs__task *task,
                              const sdbs__layout *layout, uint64_t beat, sdbs__step *next)
{
    char text[24];

    snprintf(text, sizeof(text), "%" PRIu64, beat);

    const sdbs_attr pair = field(BEAT_FIELD, text);
    name_heartbeat(call, layout);
    put_item(call, task, sdbs__item_new("", 0, &pair, 1), (sdbs_attr){0}, 0, next);
}

void sdbs__catalog_remove_beat(sdbs__catalog_call *call, sdbs__task *task,
                               const sdbs__layout *layout, sdbs__step *next)
{
    name_heartbeat(call, layout);
    delete_item(call, task, NULL, next);
}
