/* Making a table of domains that other code has filled. It only reads them. */
#include <inttypes.h>

#include "admin/create.h"
#include "base/item.h"
#include "base/options.h"
#include "base/text.h"
#include "domain/walk.h"
#include "route/id.h"
#include "sdbshard/admin.h"
#include "table/list_domains.h"

#define IF_IT_EXISTS ", so there is nothing to adopt"

typedef struct adoption {
    sdbs__creation creation;
    sdbs_table_options options;
    uint64_t next_number;
} adoption;

static sdbs_status draft(adoption *self, const char *active)
{
    const sdbs_table_options *options = &self->options;
    sdbs_error *error = &self->creation.task.error;

    if (options->kind != SDBS_TABLE_TAGGED || options->domains || options->requests_per_hour)
        return SDBS__FAIL(
            error, SDBS_ERR_INVALID,
            "only tagged domains can be adopted, and their count is found, not given");
    if ((options->own_ids || options->random_ids) != (self->next_number == 0))
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "give either the next number, which is 1 or more, or own or random IDs");
    if (sdbs__creation_draft(&self->creation, options) < 0)
        return error->status;
    sdbs__active_dispose(&self->creation.draft->active);

    sdbs_active_list *list = &self->creation.draft->active;
    *list = (sdbs_active_list){0};
    if (sdbs__active_parse(list, active, sdbs__tag_spell(SDBS_MAX_TAGS).text, error) ==
        SDBS_ERR_INVALID)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "\"%s\" is not an active list, which is distinct tags such as A,C,D",
                          sdbs__excerpt(active, SDBS_NUL_TERMINATED).text);
    list->next = 0;
    for (size_t i = 0; i < list->count; i++)
        list->next = SDBS__MAX(list->next, list->tags[i].tag + 1);
    return error->status;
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
                            "domain %s comes from a split, which only the table's own layout can "
                            "explain; restore its catalog item, or move that domain's items back",
                            list.domains[i].place.domain);
        next += list.domains[i].label.tag == next && !list.domains[i].is_scratch;
    }
    sdbs__buffer_dispose(&list.storage);
    if (!sdbs__task_failed(task) && next < active->next)
        return SDBS__FAIL(
            &task->error, SDBS_ERR_NO_SUCH_DOMAIN,
            "there is no domain %s, and a table has one for every tag up to its last; "
            "check the name and the active list, or create that domain, empty",
            sdbs__tag_place(self->creation.draft, next).domain);
    active->next = next;
    if (sdbs__task_failed(task))
        return task->error.status;
    return sdbs__layout_map_tags(self->creation.draft, &task->error);
}

static sdbs_status find_highest(sdbs_id *highest, adoption *self, const sdbs_place *place)
{
    sdbs__walk walk = {place, "itemName()"};

    while (sdbs__walk_next(&walk, &self->creation.task, self->options.timeout_ms) == SDBS_OK) {
        for (size_t i = 0; i < sdbs_page_count(walk.page); i++) {
            const sdbs_item *item = sdbs_page_item(walk.page, i);
            sdbs_error not_an_id;
            sdbs_id id;

            if (sdbs__id_parse(&id, SDBS_TABLE_TAGGED, item->name, item->name_length, &not_an_id) ==
                    SDBS_OK &&
                id.number > highest->number)
                *highest = id;
        }
    }
    sdbs__walk_dispose(&walk);
    return self->creation.task.error.status;
}

/* A counter that starts too low would have inserts write over items. */
static sdbs_status check_next_number(adoption *self)
{
    sdbs_id highest = {0};

    for (sdbs__tag tag = 0; tag < self->creation.draft->active.next; tag++) {
        const sdbs_place place = sdbs__tag_place(self->creation.draft, tag);

        if (find_highest(&highest, self, &place) < 0)
            return self->creation.task.error.status;
    }
    if (highest.number < self->next_number)
        return SDBS_OK;
    return SDBS__FAIL(&self->creation.task.error, SDBS_ERR_INVALID,
                      "item %s exists, so the next number must be above %" PRIu64, highest.text,
                      highest.number);
}

static sdbs_status adopt(adoption *self, const char *active)
{
    if (draft(self, active) < 0 || sdbs__creation_check_absent(&self->creation, IF_IT_EXISTS) < 0 ||
        find_tags(self) < 0 || (self->next_number > 0 && check_next_number(self) < 0) ||
        sdbs__creation_make_catalog(&self->creation) < 0)
        return self->creation.task.error.status;
    return sdbs__creation_record_stable(&self->creation, self->next_number, IF_IT_EXISTS);
}

sdbs_status sdbs_table_adopt(sdbs_client *client, const char *name, const char *active,
                             uint64_t next_number, const sdbs_table_options *options,
                             sdbs_error **err)
{
    adoption self = {.next_number = next_number};
    sdbs_error error;

    if (!active)
        return sdbs__report_null_argument(err);
    if (sdbs__options_copy(&self.options, sizeof(self.options), options, &error) < 0)
        return sdbs__report(error.status, &error, err);

    sdbs_status status =
        sdbs__creation_begin(&self.creation, client, name, self.options.timeout_ms);
    if (status == SDBS_OK)
        status = adopt(&self, active);
    return sdbs__creation_end(&self.creation, status, err);
}
