/* Making a table of domains that other code has filled. It only reads them. */
#include <inttypes.h>
#include <stdio.h>

#include "admin/census.h"
#include "admin/takeover.h"
#include "admin/unclaimed.h"
#include "base/options.h"
#include "base/text.h"
#include "engine/parallel.h"
#include "route/id.h"
#include "sdbshard/admin.h"
#include "table/list_domains.h"

#define IF_IT_EXISTS ", so there is nothing to adopt"

enum {
    MAX_EXAMPLES = 3
};

typedef struct adoption {
    sdbs__creation creation;
    sdbs_table_options settings;
    sdbs_adopt_options options;

    uint64_t items;
    uint64_t strays; /* of those, the ones that the table could not reach */
    sdbs__buffer examples;
    sdbs_id highest;
} adoption;

static void note_stray(adoption *self, const sdbs__shard *holder, const sdbs_item *item,
                       const sdbs__shard *owner)
{
    if (self->strays++ < MAX_EXAMPLES)
        sdbs__buffer_printf(&self->examples, "%s\"%s\" in %s %s%s", self->strays > 1 ? ", " : "",
                            sdbs__excerpt(item->name, item->name_length).text, holder->place.domain,
                            owner ? "belongs in " : "is no ID", owner ? owner->place.domain : "");
}

static void note_name(const sdbs__shard *holder, const sdbs_item *item, void *context)
{
    adoption *self = context;
    sdbs_id id;
    const sdbs__shard *owner =
        sdbs__shard_of_name(&id, self->creation.draft, item->name, item->name_length);

    self->items++;
    if (owner != holder)
        note_stray(self, holder, item, owner);
    if (id.number > self->highest.number)
        self->highest = id;
}

static sdbs_status read_names(adoption *self)
{
    sdbs__creation *creation = &self->creation;
    const sdbs__map *domains = &creation->draft->map;
    const sdbs__census census = {&creation->task, self->settings.timeout_ms,
                                 self->options.on_progress, self->options.data};

    if (sdbs__check_unclaimed(creation, domains) < 0 ||
        sdbs__census_take(&census, domains, NULL, note_name, self) < 0)
        return creation->task.error.status;
    return self->examples.failed ? SDBS__NO_MEMORY(&creation->task.error) : SDBS_OK;
}

static sdbs_status refuse_strays(adoption *self, const char *advice)
{
    return SDBS__FAIL(&self->creation.task.error, SDBS_ERR_BAD_ID,
                      "%" PRIu64 " of %" PRIu64 " items would be out of reach: %s; %s",
                      self->strays, self->items, sdbs__buffer_text(&self->examples), advice);
}

static sdbs_status record(adoption *self, uint64_t next_number)
{
    if (sdbs__creation_make_catalog(&self->creation) < 0)
        return self->creation.task.error.status;
    return sdbs__creation_record_stable(&self->creation, next_number, IF_IT_EXISTS);
}

static sdbs_status begin(adoption *self, sdbs_client *client, const char *name,
                         const sdbs_table_options *settings, const sdbs_adopt_options *options)
{
    sdbs_error *error = &self->creation.task.error;

    if (sdbs__options_copy(&self->settings, sizeof(self->settings), settings, error) < 0 ||
        sdbs__options_copy(&self->options, sizeof(self->options), options, error) < 0)
        return error->status;
    return sdbs__creation_begin(&self->creation, client, name, self->settings.timeout_ms);
}

static sdbs_status end(adoption *self, sdbs_status status, sdbs_error **err)
{
    sdbs__buffer_dispose(&self->examples);
    return sdbs__creation_end(&self->creation, status, err);
}

static sdbs_status draft_tagged(adoption *self, const char *active, uint64_t next_number)
{
    const sdbs_table_options *settings = &self->settings;
    sdbs_error *error = &self->creation.task.error;

    if (settings->kind != SDBS_TABLE_TAGGED)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "only tagged domains have an active list; adopt others with "
                          "sdbs_table_adopt_hashed()");
    if ((settings->own_ids || settings->random_ids) != (next_number == 0))
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "give either the next number, which is 1 or more, or own or random IDs");
    if (sdbs__takeover_draft(&self->creation, settings) < 0)
        return error->status;
    return sdbs__takeover_parse_active(&self->creation.draft->active, active, error);
}

/* A domain such as users_X only looks like a tag's, so its first names decide. */
static sdbs_status check_beyond_gap(adoption *self, const sdbs__found_domain *found, sdbs__tag gap)
{
    sdbs__task *task = &self->creation.task;
    sdbs__walk walk = {&found->place, "itemName()"};
    sdbs_status status;

    do
        status = sdbs__walk_next(&walk, task, self->settings.timeout_ms);
    while (status == SDBS_OK && sdbs_page_count(walk.page) == 0);
    for (size_t i = 0; status == SDBS_OK && i < sdbs_page_count(walk.page); i++) {
        const sdbs_item *item = sdbs_page_item(walk.page, i);
        sdbs_error not_an_id;
        sdbs_id id;

        if (sdbs__id_parse(&id, SDBS_TABLE_TAGGED, item->name, item->name_length, &not_an_id) ==
                SDBS_OK &&
            sdbs__id_tag(&id) == found->label.tag)
            status = SDBS__FAIL(&task->error, SDBS_ERR_NO_SUCH_DOMAIN,
                                "there is no domain %s, so items such as %s in %s would be out of "
                                "reach; create that domain, empty, with \"sdbshard domain create\"",
                                sdbs__tag_place(self->creation.draft, gap).domain, id.text,
                                found->place.domain);
    }
    sdbs__walk_dispose(&walk);
    return task->error.status;
}

/* The table's tags are those that exist from A on without a gap. */
static sdbs_status find_tags(adoption *self)
{
    sdbs__task *task = &self->creation.task;
    sdbs_active_list *active = &self->creation.draft->active;
    sdbs__domain_list list = {0};
    sdbs__tag next = 0;

    sdbs__list_table_domains(&list, task, self->creation.draft);
    for (size_t i = 0; i < list.count && !sdbs__task_failed(task); i++) {
        if (list.domains[i].label.migration > 0)
            sdbs__error_set(&task->error, SDBS_ERR_EXISTS,
                            "domain %s comes from a split or another migration, so these domains "
                            "were a table; rebuild its layout with sdbshard recover",
                            list.domains[i].place.domain);
        next += list.domains[i].label.tag == next && !list.domains[i].is_scratch;
    }
    for (size_t i = 0; i < list.count && !sdbs__task_failed(task); i++) {
        const sdbs__tag tag = list.domains[i].label.tag;

        if (tag > next && tag < next + SDBS__PARALLEL_WIDTH)
            check_beyond_gap(self, &list.domains[i], next);
    }
    sdbs__buffer_dispose(&list.storage);
    if (!sdbs__task_failed(task) && next < active->next)
        return SDBS__FAIL(
            &task->error, SDBS_ERR_NO_SUCH_DOMAIN,
            "there is no domain %s, and a table has one for every tag up to its last; "
            "check the name and the active list, or create that domain, empty, with \"sdbshard "
            "domain create\"",
            sdbs__tag_place(self->creation.draft, next).domain);
    active->next = next;
    if (sdbs__task_failed(task))
        return task->error.status;
    return sdbs__layout_map_tags(self->creation.draft, &task->error);
}

static sdbs_status adopt_tagged(adoption *self, const char *active, uint64_t next_number)
{
    sdbs_error *error = &self->creation.task.error;

    if (draft_tagged(self, active, next_number) < 0 ||
        sdbs__creation_check_absent(&self->creation, IF_IT_EXISTS) < 0 || find_tags(self) < 0 ||
        read_names(self) < 0)
        return error->status;
    /* Other code may keep a few items of its own among a table's, and verify lists those. */
    if (self->strays > self->items / 2)
        return refuse_strays(self, "these are not a tagged table's domains, so use adopt --hash "
                                   "--from DOMAIN,... or, if they were a table, recover with "
                                   "--hash or --hash-by");
    /* A counter that starts too low would have inserts write over items. */
    if (next_number > 0 && self->highest.number >= next_number)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "item %s exists, so the next number must be above %" PRIu64,
                          self->highest.text, self->highest.number);
    return record(self, next_number);
}

sdbs_status sdbs_table_adopt(sdbs_client *client, const char *name, const char *active,
                             uint64_t next_number, const sdbs_table_options *options,
                             sdbs_error **err)
{
    adoption self = {0};

    if (!active)
        return sdbs__report_null_argument(err);

    sdbs_status status = begin(&self, client, name, options, NULL);
    return end(&self, status < 0 ? status : adopt_tagged(&self, active, next_number), err);
}

/* It is the layout of a new table with as many domains, but for their names. */
static sdbs_status draft_hashed(adoption *self, const char *const *domains, size_t count)
{
    sdbs__creation *creation = &self->creation;
    sdbs_error *error = &creation->task.error;

    if (self->settings.kind == SDBS_TABLE_TAGGED)
        self->settings.kind = SDBS_TABLE_HASHED;
    if (self->settings.kind != SDBS_TABLE_HASHED)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "adopted domains are placed by the hash of their items' names, so the "
                          "kind must be SDBS_TABLE_HASHED");
    if (count == 0 || count > SDBS_MAX_TAGS || (count & (count - 1)) != 0)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the low bits of a hash choose among a power of two of domains, and not "
                          "%zu; name 1, 2, 4, 8... of them",
                          count);
    if (sdbs__takeover_draft(creation, &self->settings) < 0 ||
        sdbs__takeover_check_names(creation, domains, count) < 0 ||
        sdbs__active_grow(&creation->draft->active, count, error) < 0 ||
        sdbs__layout_map_tags(creation->draft, error) < 0)
        return error->status;
    for (size_t i = 0; i < count; i++) {
        sdbs__shard *shard = sdbs__map_edit_shard(&creation->draft->map, i);

        snprintf(shard->place.domain, sizeof(shard->place.domain), "%s", domains[i]);
        shard->is_adopted = true;
    }
    return sdbs__takeover_finish_draft(creation);
}

static sdbs_status adopt_hashed(adoption *self, const char *const *domains, size_t count)
{
    if (draft_hashed(self, domains, count) < 0 ||
        sdbs__creation_check_absent(&self->creation, IF_IT_EXISTS) < 0 || read_names(self) < 0)
        return self->creation.task.error.status;
    if (self->strays > 0)
        return refuse_strays(
            self,
            count == 1
                ? "an ID is UTF-8 without NUL, so rename or delete them; see \"sdbshard domain "
                  "--help\""
                : "list the domains in the order of the low bits of their "
                  "names' MD5, or move or delete those items; see \"sdbshard domain --help\"");
    return self->options.dry_run ? SDBS_OK : record(self, 0);
}

sdbs_status sdbs_table_adopt_hashed(sdbs_client *client, const char *name,
                                    const char *const *domains, size_t domain_count,
                                    const sdbs_table_options *settings,
                                    const sdbs_adopt_options *options, sdbs_error **err)
{
    adoption self = {0};

    if (!domains)
        return sdbs__report_null_argument(err);

    sdbs_status status = begin(&self, client, name, settings, options);
    return end(&self, status < 0 ? status : adopt_hashed(&self, domains, domain_count), err);
}
