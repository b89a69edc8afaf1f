#include "admin/create.h"

#include <stdio.h>

#include "base/attrs.h"
#include "base/text.h"
#include "route/timing.h"
#include "table/directory_lease.h"
#include "table/grace.h"
#include "table/layout_update.h"
#include "table/quota.h"

enum {
    MAX_ABSENCES = 10
};
#define DEFAULT_CAPACITY UINT64_C(10000000000)

sdbs_status sdbs__creation_begin(sdbs__creation *self, sdbs_client *client, const char *table,
                                 uint32_t timeout_ms)
{
    *self = (sdbs__creation){.table = table};

    sdbs_status status = sdbs__table_name_check(table, &self->task.error);
    return status < 0 ? status : sdbs__blocking_begin(&self->task, client, timeout_ms);
}

sdbs_status sdbs__creation_end(sdbs__creation *self, sdbs_status status, sdbs_error **err)
{
    if (status < 0 && status != SDBS_ERR_EXISTS && self->uncertainty.may_have_applied)
        sdbs__layout_may_have_changed(&self->task.error);
    sdbs__layout_release(self->draft);
    sdbs__lease_release(&self->seen);
    return sdbs__blocking_end(&self->task, status, err);
}

static sdbs_status set_kind(sdbs__layout *layout, const sdbs_table_options *options,
                            sdbs_error *error)
{
    size_t key_length = sdbs__text_length(options->key, SDBS_NUL_TERMINATED);

    if ((unsigned)options->kind > SDBS_TABLE_HASHED_BY)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "%d is not a kind of table", (int)options->kind);
    layout->kind = options->kind;
    if (options->kind != SDBS_TABLE_HASHED_BY)
        return options->key ? SDBS__FAIL(error, SDBS_ERR_INVALID,
                                         "a key needs the kind SDBS_TABLE_HASHED_BY")
                            : SDBS_OK;
    if (sdbs__name_check("the key's name", options->key, key_length, error) < 0)
        return error->status;
    snprintf(layout->key, sizeof(layout->key), "%s", options->key);
    return SDBS_OK;
}

static sdbs_status set_ids(sdbs__layout *layout, const sdbs_table_options *options,
                           sdbs_error *error)
{
    layout->ids =
        options->own_ids || options->kind == SDBS_TABLE_HASHED ? SDBS__OWN_IDS : SDBS__COUNTER_IDS;
    if (!options->random_ids)
        return SDBS_OK;
    if (layout->ids == SDBS__OWN_IDS)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "a table whose IDs are yours to choose cannot have random ones");
    layout->ids = SDBS__RANDOM_IDS;
    layout->format = 2;
    return SDBS_OK;
}

static sdbs_status set_locations(sdbs__layout *layout, const sdbs_table_options *options,
                                 sdbs_error *error)
{
    if (options->location_count > (options->locations ? SDBS_MAX_TABLE_LOCATIONS : 0))
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "a table takes an array of at most %d locations",
                          SDBS_MAX_TABLE_LOCATIONS);
    for (size_t i = 0; i < options->location_count; i++) {
        const char *name = options->locations[i];

        if ((!name || *name) && sdbs__location_name_check(name, error) < 0)
            return error->status;
        snprintf(layout->locations[i].text, sizeof(layout->locations[i].text), "%s", name);
        layout->location_count = i + 1;
    }
    return SDBS_OK;
}

static sdbs_status set_domains(sdbs__layout *layout, const sdbs_table_options *options,
                               sdbs_error *error)
{
    uint64_t planned = sdbs_plan_domains(options->requests_per_hour, options->writes_per_second);
    size_t count = options->domains ? options->domains : (size_t)SDBS__MIN(planned, SIZE_MAX);
    size_t power = 1;

    if (options->domains && options->requests_per_hour)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "give either a number of domains or a rate to plan for, not both");
    if (layout->kind == SDBS_TABLE_TAGGED || count > SDBS_MAX_TAGS)
        return sdbs__active_grow(&layout->active, count, error);

    while (power < count)
        power *= 2;
    if (options->domains && power != count)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "a hashed table starts with a power of two of domains; use %zu or %zu",
                          power / 2, power);
    return sdbs__active_grow(&layout->active, power, error);
}

sdbs_status sdbs__creation_draft(sdbs__creation *self, const sdbs_table_options *options)
{
    sdbs__layout *layout = self->draft = sdbs__layout_new(self->table);
    sdbs_error *error = &self->task.error;

    if (!layout)
        return SDBS__NO_MEMORY(error);
    layout->version = 1;
    layout->state = SDBS__CREATING;
    layout->lease_ms = options->lease_ms ? options->lease_ms : SDBS__DEFAULT_LEASE_MS;
    layout->own_lease_ms = layout->wait_ms = layout->lease_ms;
    layout->margin_ms = options->margin_ms ? options->margin_ms : SDBS__DEFAULT_MARGIN_MS;
    layout->capacity = options->capacity ? options->capacity : DEFAULT_CAPACITY;

    if (layout->lease_ms < SDBS__MIN_LEASE_MS || layout->lease_ms > SDBS__MAX_WAIT_MS ||
        layout->margin_ms > SDBS__MAX_WAIT_MS)
        return SDBS__FAIL(
            error, SDBS_ERR_INVALID,
            "the lease must be at least %d ms, and neither it nor the margin over %d ms",
            SDBS__MIN_LEASE_MS, SDBS__MAX_WAIT_MS);
    if (set_kind(layout, options, error) < 0 || set_ids(layout, options, error) < 0 ||
        set_locations(layout, options, error) < 0)
        return error->status;
    return set_domains(layout, options, error);
}

sdbs_status sdbs__creation_read(sdbs__creation *self)
{
    sdbs__catalog_read_layout(&self->seen, &self->task, self->table, SDBS__AWAITED);
    return sdbs__await(&self->task);
}

sdbs_status sdbs__creation_check_absent(sdbs__creation *self, const char *advice)
{
    if (sdbs__creation_read(self) < 0) {
        sdbs__task_catch(&self->task, SDBS_ERR_NO_SUCH_TABLE);
        return self->task.error.status;
    }
    if (sdbs__layout_same_table(self->seen.layout, self->draft))
        return SDBS_DONE;
    return SDBS__FAIL(&self->task.error, SDBS_ERR_EXISTS, "table %s already exists%s", self->table,
                      advice);
}

sdbs_status sdbs__creation_check_domains(sdbs__creation *self, const sdbs__layout *layout,
                                         sdbs__if_absent if_absent)
{
    sdbs__shard_range all = {layout, 0, sdbs__shard_count(layout), if_absent};

    sdbs__ensure_empty_domains(&self->task, &all, SDBS__AWAITED);
    return sdbs__await(&self->task);
}

sdbs_status sdbs__creation_check_quota(sdbs__creation *self, size_t assumed_quota)
{
    return sdbs__check_quota(&self->task,
                             &(sdbs__shard_range){self->draft, 0, sdbs__shard_count(self->draft)},
                             assumed_quota);
}

sdbs_status sdbs__creation_make_catalog(sdbs__creation *self)
{
    const sdbs_place *catalog = &self->task.loop->client->catalog;
    sdbs__label ignored;

    if (sdbs__label_of_domain(&ignored, self->table, catalog->domain))
        return SDBS__FAIL(&self->task.error, SDBS_ERR_INVALID,
                          "table %s would come to use the catalog, %s, as one of its domains; "
                          "choose another name",
                          self->table, catalog->domain);
    sdbs__ensure_empty_domain(&self->task, catalog, SDBS__CREATE_ABSENT, SDBS__AWAITED);
    return sdbs__await_unless(&self->task, SDBS_ERR_EXISTS);
}

/* A catalog that has answered once may still be too new for another of the service's servers. */
static bool waited_for_catalog(sdbs__creation *self)
{
    if (self->task.error.status != SDBS_ERR_NO_SUCH_DOMAIN || self->absences == MAX_ABSENCES)
        return false;
    sdbs__task_back_off(&self->task, ++self->absences, SDBS__AWAITED);
    return sdbs__await(&self->task) == SDBS_OK;
}

sdbs_status sdbs__creation_identify(sdbs__creation *self)
{
    return sdbs__make_identity(self->draft->identity, &self->task.error);
}

sdbs_status sdbs__creation_start_counter(sdbs__creation *self, const sdbs__layout *layout,
                                         uint64_t next_number)
{
    if (layout->ids != SDBS__COUNTER_IDS)
        return SDBS_OK;
    do
        sdbs__catalog_write_counter(&self->task, layout, next_number, 0, SDBS__AWAITED);
    while (sdbs__await_unless(&self->task, SDBS_ERR_CONDITION) < 0 && waited_for_catalog(self));
    return self->task.error.status;
}

sdbs_status sdbs__creation_try_record(sdbs__creation *self, sdbs__table_state state)
{
    sdbs__layout *draft = self->draft;

    /* This write is fenced too, so the catalog's grace is needed even if no shard is there. */
    draft->state = SDBS__CREATING;
    if (sdbs__measure_location(&self->graces, &self->task, draft, &self->task.loop->client->catalog,
                               draft->margin_ms) < 0 ||
        (state == SDBS__STABLE &&
         sdbs__measure_locations(&self->graces, &self->task, draft, draft->margin_ms) < 0) ||
        sdbs__layout_record_graces(draft, &self->graces, &self->task.error) < 0)
        return self->task.error.status;
    if (self->takes_over)
        sdbs__layout_allow_for_directories(draft);
    draft->state = state;
    sdbs__catalog_add_layout(&self->task, self->draft, &self->uncertainty, SDBS__AWAITED);

    sdbs_status status = sdbs__await(&self->task);
    sdbs__directory_expire(self->task.loop->client);
    if (status == SDBS_OK) /* so a later failure does not mean that there is no table */
        self->uncertainty.may_have_applied = true;
    if (status == SDBS__LEASE_EXPIRED || waited_for_catalog(self))
        return SDBS_ERR_CONDITION;
    return self->task.error.status;
}

/* The counter comes first, so that the table is whole the moment that it exists. */
sdbs_status sdbs__creation_record_stable(sdbs__creation *self, uint64_t next_number,
                                         const char *advice)
{
    sdbs_status status = sdbs__creation_identify(self);

    if (status == SDBS_OK)
        status = sdbs__creation_start_counter(self, self->draft, next_number);
    while (status == SDBS_OK &&
           (status = sdbs__creation_try_record(self, SDBS__STABLE)) == SDBS_ERR_CONDITION)
        status = sdbs__creation_check_absent(self, advice);
    return SDBS__MIN(status, SDBS_OK);
}
