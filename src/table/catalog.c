#include "table/catalog.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "client/client.h"
#include "client/locations.h"
#include "route/layout_codec.h"
#include "route/timing.h"
#include "table/directory_lease.h"

#define HEARTBEAT_PREFIX "heartbeat:"
#define THROTTLING_PREFIX "throttling:"
#define COUNTER_FIELD "next"
#define BEAT_FIELD "beat"
#define MAX_FENCE SDBS__MS(10000)

typedef struct item_name {
    char text[sizeof(SDBS__LAYOUT_PREFIX) + SDBS_MAX_TABLE_NAME];
} item_name;

typedef struct number_text {
    char text[24];
} number_text;

typedef struct catalog_read {
    sdbs__task task;
    item_name name;
    const char *table;
    sdbs_item *item;
    sdbs__attempts attempts;
    void *out;
} catalog_read;

static const sdbs_place *catalog_of(const sdbs__task *task)
{
    return &task->loop->client->catalog;
}

static item_name name_of(const char *prefix, const char *key)
{
    item_name name;

    snprintf(name.text, sizeof(name.text), "%s%s", prefix, key);
    return name;
}

static number_text text_of(uint64_t number)
{
    number_text result;

    snprintf(result.text, sizeof(result.text), "%" PRIu64, number);
    return result;
}

/* `value` may be NULL. */
static sdbs_attr field(const char *name, const char *value)
{
    return (sdbs_attr){name, strlen(name), value, value ? strlen(value) : 0, SDBS_PUT_REPLACE};
}

static void read_item(void *out, sdbs__task *parent, item_name name, const char *table,
                      sdbs__step *decode, sdbs__step *next)
{
    catalog_read *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->name = name;
    self->table = table;
    self->out = out;
    sdbs__get_attributes(&self->item, &self->task, catalog_of(parent),
                         &(sdbs__get){self->name.text, strlen(name.text), .consistent = true,
                                      .attempts = &self->attempts},
                         decode);
}

static void finish_read(catalog_read *self)
{
    sdbs_item_free(self->item);
    sdbs__task_exit(&self->task);
}

/* Takes `pairs`, which is NULL if there was no memory to make it. */
static void put_item(sdbs__task *task, item_name name, sdbs_item *pairs, sdbs__change change,
                     sdbs__step *next)
{
    change.action = SDBS__PUT_ATTRIBUTES;
    change.items = &(sdbs__item_change){name.text, strlen(name.text), pairs};
    change.count = 1;
    change.skips_rate_limit = true; /* in a queue, its condition would go stale */
    if (pairs)
        sdbs__send_change(task, catalog_of(task), &change, next);
    else
        sdbs__task_out_of_memory(task, next);
    sdbs_item_free(pairs);
}

static void put_number(sdbs__task *task, item_name name, const char *field_name, uint64_t number,
                       sdbs__change change, sdbs__step *next)
{
    const number_text value = text_of(number);
    const sdbs_attr pair = field(field_name, value.text);

    put_item(task, name, sdbs__item_new("", 0, &pair, 1), change, next);
}

static void delete_item(sdbs__task *task, item_name name, const sdbs_attr *condition,
                        sdbs__step *next)
{
    const sdbs__item_change item = {name.text, strlen(name.text)};

    sdbs__send_change(task, catalog_of(task),
                      &(sdbs__change){SDBS__DELETE_ATTRIBUTES, &item, 1, .condition = condition},
                      next);
}

sdbs__fence sdbs__term_fence(sdbs__term term, uint32_t grace_ms)
{
    sdbs__time now = sdbs__now();

    return (sdbs__fence){.expires_at = SDBS__MIN(sdbs__term_time_left(term, 0), now + MAX_FENCE),
                         .send_by =
                             SDBS__MIN(sdbs__term_time_left(term, 1), now + MAX_FENCE / 4 * 3),
                         .margin = SDBS__MS(term.margin_ms),
                         .grace = SDBS__MS(grace_ms)};
}

static void decode_layout(sdbs__task *task)
{
    catalog_read *self = SDBS__STEP(task, catalog_read);
    sdbs__lease *lease = self->out;

    lease->read_at = self->attempts.sent_at;
    sdbs__task_catch(task, SDBS_ERR_NO_SUCH_DOMAIN); /* the first table creates the catalog */
    if (self->item)
        sdbs__layout_decode(&lease->layout, self->table, self->item, &task->error);
    else if (!sdbs__task_failed(task))
        sdbs__error_set(
            &task->error, SDBS_ERR_NO_SUCH_TABLE,
            "there is no table %s in catalog %s; create it, or check the name and the endpoint",
            self->table, catalog_of(task)->domain);
    if (lease->layout || task->error.status == SDBS_ERR_NO_SUCH_TABLE)
        sdbs__directory_compare(task->loop->client, self->table, lease);
    finish_read(self);
}

void sdbs__catalog_read_layout(sdbs__lease *out, sdbs__task *task, const char *table,
                               sdbs__step *next)
{
    sdbs__lease_release(out);
    read_item(out, task, name_of(SDBS__LAYOUT_PREFIX, table), table, decode_layout, next);
}

void sdbs__catalog_replace_layout(sdbs__task *task, const sdbs__layout *layout,
                                  const sdbs__layout *previous, sdbs__uncertainty *uncertainty,
                                  sdbs__step *next)
{
    const sdbs__version_text version = sdbs__layout_version_text(previous);
    const sdbs_attr condition = field(SDBS__VERSION_FIELD, version.text);

    put_item(task, name_of(SDBS__LAYOUT_PREFIX, layout->table),
             sdbs__layout_encode(layout, previous),
             (sdbs__change){.uncertainty = uncertainty, .condition = &condition}, next);
}

void sdbs__catalog_add_layout(sdbs__task *task, sdbs__layout *layout,
                              sdbs__uncertainty *uncertainty, sdbs__step *next)
{
    const sdbs_attr absent = field(SDBS__VERSION_FIELD, NULL);

    put_item(task, name_of(SDBS__LAYOUT_PREFIX, layout->table), sdbs__layout_encode(layout, NULL),
             (sdbs__change){.uncertainty = uncertainty,
                            .condition = &absent,
                            .fence = sdbs__lease_fence(&(sdbs__lease){layout, sdbs__now()},
                                                       sdbs__grace_at(&layout->graces, ""))},
             next);
}

void sdbs__catalog_remove_layout(sdbs__task *task, const sdbs__layout *layout, sdbs__step *next)
{
    const sdbs__version_text version = sdbs__layout_version_text(layout);
    const sdbs_attr condition = field(SDBS__VERSION_FIELD, version.text);

    delete_item(task, name_of(SDBS__LAYOUT_PREFIX, layout->table), &condition, next);
}

static void keep_item(sdbs__task *task)
{
    catalog_read *self = SDBS__STEP(task, catalog_read);

    *(sdbs_item **)self->out = self->item;
    sdbs__task_exit(task);
}

const char *sdbs__catalog_table_of(const sdbs_item *item)
{
    const size_t length = strlen(SDBS__LAYOUT_PREFIX);

    return strncmp(item->name, SDBS__LAYOUT_PREFIX, length) == 0 ? item->name + length : NULL;
}

void sdbs__catalog_read_remains(sdbs_item **out, sdbs__task *task, const char *table,
                                sdbs__step *next)
{
    read_item((void *)out, task, name_of(SDBS__LAYOUT_PREFIX, table), table, keep_item, next);
}

void sdbs__catalog_remove_version(sdbs__task *task, const char *table, const sdbs_item *remains,
                                  sdbs__step *next)
{
    const item_name name = name_of(SDBS__LAYOUT_PREFIX, table);
    sdbs_attr versions[SDBS_MAX_PAIRS];
    size_t count = 0;

    for (const sdbs_attr *attr = NULL;
         count < SDBS_MAX_PAIRS && (attr = sdbs_item_find(remains, SDBS__VERSION_FIELD, attr));)
        versions[count++] = *attr;

    sdbs_item *pairs = sdbs__item_new("", 0, versions, count);
    const sdbs__item_change item = {name.text, strlen(name.text), pairs};
    if (pairs)
        sdbs__send_change(task, catalog_of(task),
                          &(sdbs__change){SDBS__DELETE_ATTRIBUTES, &item, 1}, next);
    else
        sdbs__task_out_of_memory(task, next);
    sdbs_item_free(pairs);
}

void sdbs__catalog_remove_remains(sdbs__task *task, const char *table, sdbs__step *next)
{
    const sdbs_attr absent = field(SDBS__VERSION_FIELD, NULL);

    delete_item(task, name_of(SDBS__LAYOUT_PREFIX, table), &absent, next);
}

static void decode_counter(sdbs__task *task)
{
    catalog_read *self = SDBS__STEP(task, catalog_read);
    const sdbs_attr *attr = self->item ? sdbs_item_find(self->item, COUNTER_FIELD, NULL) : NULL;

    /* Starting again from 1 would write over items, so a lost counter is never made anew. */
    if (!sdbs__task_failed(task) &&
        (!attr || sdbs_item_find(self->item, COUNTER_FIELD, attr) || attr->value[0] == '0' ||
         !sdbs__parse_u64(self->out, attr->value, attr->value_length)))
        sdbs__error_set(
            &task->error, SDBS_ERR_BAD_LAYOUT,
            "the counter of table %s is missing or damaged; in domain %s, set \"" COUNTER_FIELD
            "\" of item %s to a number above all that were handed out, or run sdbshard recover",
            self->table, catalog_of(task)->domain, self->name.text);
    finish_read(self);
}

void sdbs__catalog_read_counter(uint64_t *out, sdbs__task *task, const sdbs__layout *layout,
                                sdbs__step *next)
{
    read_item(out, task, name_of(SDBS__COUNTER_PREFIX, layout->identity), layout->table,
              decode_counter, next);
}

void sdbs__catalog_write_counter(sdbs__task *task, const sdbs__layout *layout, uint64_t value,
                                 uint64_t previous, sdbs__step *next)
{
    const number_text expected = text_of(previous);
    const sdbs_attr condition = field(COUNTER_FIELD, previous ? expected.text : NULL);

    put_number(task, name_of(SDBS__COUNTER_PREFIX, layout->identity), COUNTER_FIELD, value,
               (sdbs__change){.condition = &condition, .goes_stale = previous > 0}, next);
}

void sdbs__catalog_remove_counter(sdbs__task *task, const sdbs__layout *layout, sdbs__step *next)
{
    delete_item(task, name_of(SDBS__COUNTER_PREFIX, layout->identity), NULL, next);
}

static void decode_heartbeat(sdbs__task *task)
{
    catalog_read *self = SDBS__STEP(task, catalog_read);
    uint64_t *beat = self->out;

    if (!self->item ||
        !sdbs__parse_u64(beat, sdbs_item_value(self->item, BEAT_FIELD), SDBS_NUL_TERMINATED))
        *beat = 0;
    finish_read(self);
}

void sdbs__catalog_read_heartbeat(uint64_t *out, sdbs__task *task, const sdbs__layout *layout,
                                  sdbs__step *next)
{
    read_item(out, task, name_of(HEARTBEAT_PREFIX, layout->identity), layout->table,
              decode_heartbeat, next);
}

void sdbs__catalog_write_heartbeat(sdbs__task *task, const sdbs__layout *layout, uint64_t beat,
                                   sdbs__step *next)
{
    put_number(task, name_of(HEARTBEAT_PREFIX, layout->identity), BEAT_FIELD, beat,
               (sdbs__change){0}, next);
}

void sdbs__catalog_remove_heartbeat(sdbs__task *task, const sdbs__layout *layout, sdbs__step *next)
{
    delete_item(task, name_of(HEARTBEAT_PREFIX, layout->identity), NULL, next);
}

static sdbs__server_clock clock_of_catalog(const sdbs__task *task)
{
    sdbs__endpoint *endpoint = NULL;
    sdbs__server_clock clock = {0};
    sdbs_error ignored;

    if (sdbs__locations_find(&endpoint, task->loop->client, catalog_of(task)->location, &ignored) ==
        SDBS_OK) {
        sdbs__lock();
        clock = endpoint->clock;
        sdbs__unlock();
    }
    return clock;
}

static void check_dated(sdbs__task *task)
{
    catalog_read *self = SDBS__STEP(task, catalog_read);
    const sdbs__server_clock clock = clock_of_catalog(task);

    if (!sdbs__task_failed(task) && !sdbs__server_clock_is_fresh(&clock, sdbs__now()))
        sdbs__error_set(&task->error, SDBS_ERR_BAD_REPLY,
                        "catalog %s sends no Date header, which indexes need to time their claims",
                        catalog_of(task)->domain);
    finish_read(self);
}

bool sdbs__catalog_clock(sdbs__server_clock *out, sdbs__task *task, const sdbs__layout *layout,
                         sdbs__step *retry)
{
    *out = clock_of_catalog(task);
    if (sdbs__server_clock_is_fresh(out, sdbs__now()))
        return true;
    read_item(NULL, task, name_of(HEARTBEAT_PREFIX, layout->identity), layout->table, check_dated,
              retry);
    return false;
}

sdbs_status sdbs__make_identity(char out[SDBS__IDENTITY_LENGTH + 1], sdbs_error *error)
{
    uint64_t random[2];

    if (!sdbs__random(random, sizeof(random)))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG, "OpenSSL has no source of random numbers");
    snprintf(out, SDBS__IDENTITY_LENGTH + 1, "%016" PRIx64 "%016" PRIx64, random[0], random[1]);
    return SDBS_OK;
}

/* Seconds since 1970 by the catalog's clock. It has just answered. */
static uint64_t catalog_time(const sdbs__task *task)
{
    const sdbs__server_clock clock = clock_of_catalog(task);

    return (uint64_t)((clock.known ? sdbs__now() + clock.offset : sdbs__wall_clock()) /
                      SDBS__MS(1000));
}

const char *sdbs_throttling_cause_name(sdbs_throttling_cause cause)
{
    static const char *const names[] = {
        [SDBS_THROTTLING_LOAD] = "load",
        [SDBS_THROTTLING_HOT_ITEMS] = "hot-items",
        [SDBS_THROTTLING_NOISE] = "noise",
    };

    return (size_t)cause < SDBS__COUNT(names) && names[cause] ? names[cause] : "unknown";
}

/* A report is "<time>:<domains>:<percent>". */
static sdbs_throttling parse_report(sdbs_throttling_cause cause, const char *text, uint64_t now)
{
    uint64_t numbers[3];

    for (size_t i = 0; i < SDBS__COUNT(numbers); i++) {
        size_t length = strcspn(text, ":");

        if (!sdbs__parse_u64(&numbers[i], text, length))
            return (sdbs_throttling){0};
        text += length + (text[length] == ':');
    }
    /* Dates are in whole seconds, so a little ahead is normal. More would keep it fresh for long.
     */
    if (numbers[0] > now + 2 || numbers[1] > SIZE_MAX / 2 || numbers[2] > 100)
        return (sdbs_throttling){0};
    return (sdbs_throttling){cause, (unsigned)numbers[2], now - SDBS__MIN(numbers[0], now),
                             (size_t)numbers[1]};
}

static void decode_throttling(sdbs__task *task)
{
    catalog_read *self = SDBS__STEP(task, catalog_read);
    sdbs__throttling_reports *reports = self->out;

    *reports = (sdbs__throttling_reports){0};
    for (size_t i = 1; self->item && i < SDBS__COUNT(reports->by_cause); i++) {
        sdbs_throttling_cause cause = (sdbs_throttling_cause)i;
        const char *text = sdbs_item_value(self->item, sdbs_throttling_cause_name(cause));

        if (text)
            reports->by_cause[i] = parse_report(cause, text, catalog_time(task));
    }
    finish_read(self);
}

void sdbs__catalog_read_throttling(sdbs__throttling_reports *out, sdbs__task *task,
                                   const sdbs__layout *layout, sdbs__step *next)
{
    read_item(out, task, name_of(THROTTLING_PREFIX, layout->identity), layout->table,
              decode_throttling, next);
}

void sdbs__catalog_write_throttling(sdbs__task *task, const sdbs__lease *lease,
                                    const sdbs_throttling *report, sdbs__step *next)
{
    const sdbs__layout *layout = lease->layout;
    char text[3 * sizeof(number_text)];

    snprintf(text, sizeof(text), "%" PRIu64 ":%zu:%u", catalog_time(task), report->domain_count,
             report->percent);

    const sdbs_attr pair = field(sdbs_throttling_cause_name(report->cause), text);
    put_item(task, name_of(THROTTLING_PREFIX, layout->identity), sdbs__item_new("", 0, &pair, 1),
             (sdbs__change){.fence = sdbs__lease_fence(lease, sdbs__grace_at(&layout->graces, ""))},
             next);
}

void sdbs__catalog_remove_throttling(sdbs__task *task, const sdbs__layout *layout, sdbs__step *next)
{
    delete_item(task, name_of(THROTTLING_PREFIX, layout->identity), NULL, next);
}

static void keep_attempts(sdbs__task *task)
{
    catalog_read *self = SDBS__STEP(task, catalog_read);

    *(sdbs__attempts *)self->out = self->attempts;
    finish_read(self);
}

void sdbs__catalog_probe(sdbs__attempts *out, sdbs__task *task, const sdbs__layout *layout,
                         sdbs__step *next)
{
    read_item(out, task, name_of(THROTTLING_PREFIX, layout->identity), layout->table, keep_attempts,
              next);
}
