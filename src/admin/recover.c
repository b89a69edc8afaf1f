/*
 * The steps of a recovery (D4). The reading that counts starts only once no client of the old table
 * can write, so that the new layout and counter cover every item.
 */
#include <stdlib.h>

#include "admin/index_table.h"
#include "admin/recovery.h"
#include "admin/unclaimed.h"
#include "base/options.h"
#include "base/text.h"
#include "base/version_attr.h"
#include "table/list_domains.h"

static bool is_listed(const char *domain, const char *const *names, size_t count, size_t *at)
{
    for (*at = 0; *at < count; ++*at) {
        if (strcmp(names[*at], domain) == 0)
            return true;
    }
    return false;
}

/* The caller's settings, and for the rest those of the old layout. They borrow from both. */
static sdbs_table_options merge_settings(const sdbs__recovery *self)
{
    const sdbs__layout *old = self->old.layout;
    sdbs_table_options merged = self->settings;

    if (merged.kind == SDBS_TABLE_TAGGED && !merged.key) {
        merged.kind = old->kind;
        merged.key = old->kind == SDBS_TABLE_HASHED_BY ? old->key : NULL;
    }
    if (!merged.own_ids && !merged.random_ids && !self->options.next_number &&
        merged.kind == old->kind) {
        merged.own_ids = old->ids == SDBS__OWN_IDS;
        merged.random_ids = old->ids == SDBS__RANDOM_IDS;
    }
    merged.lease_ms = merged.lease_ms ? merged.lease_ms : old->own_lease_ms;
    merged.margin_ms = merged.margin_ms ? merged.margin_ms : old->margin_ms;
    merged.capacity = merged.capacity ? merged.capacity : old->capacity;
    return merged;
}

static sdbs_status check_options(sdbs__recovery *self)
{
    const sdbs_recover_options *options = &self->options;
    const sdbs__layout *draft = self->creation.draft;
    sdbs_error *error = &self->creation.task.error;

    if ((options->adopted_count > 0 && !options->adopted) ||
        (options->ignored_count > 0 && !options->ignored))
        return SDBS__NULL_ARGUMENT(error);
    if (options->adopted_count > 0 && draft->kind != SDBS_TABLE_HASHED)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "only a table that is hashed by ID has adopted domains; add --hash");
    if (options->active && draft->kind != SDBS_TABLE_TAGGED)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "a hashed table has no active list; leave out --active");
    if (options->next_number > 0 && draft->ids != SDBS__COUNTER_IDS)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "such a table has no counter; leave out --next-number");
    for (size_t i = 0; i < options->ignored_count; i++) {
        if (sdbs__domain_name_check(options->ignored[i], error) < 0)
            return error->status;
        for (size_t k = 0; k < options->adopted_count; k++) {
            if (options->adopted[k] && strcmp(options->adopted[k], options->ignored[i]) == 0)
                return SDBS__FAIL(error, SDBS_ERR_INVALID,
                                  "domain %s is both adopted and ignored; name it once",
                                  options->ignored[i]);
        }
    }
    return sdbs__takeover_check_names(&self->creation, options->adopted, options->adopted_count);
}

/* An old copy of the layout cannot show that writers have kept an index since, so none is ready. */
static sdbs_status keep_indexes(sdbs__layout *draft, const sdbs__layout *old, sdbs_error *error)
{
    draft->index_of = old->index_of;
    for (size_t i = 0; i < sdbs__index_count(old); i++) {
        sdbs__index index = *sdbs__index_at(old, i);

        if (index.state == SDBS__INDEX_READY)
            index.state = SDBS__INDEX_BUILDING;
        if (*index.link.identity)
            sdbs__buffer_append(&draft->indexes, &index, sizeof(index));
    }
    return draft->indexes.failed ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

static sdbs_status start_draft(sdbs__recovery *self)
{
    sdbs__creation *creation = &self->creation;
    const sdbs__layout *old = self->old.layout;
    const sdbs_table_options settings = merge_settings(self);

    sdbs__layout_release(creation->draft);
    creation->draft = NULL;
    if (sdbs__takeover_draft(creation, &settings) < 0 || check_options(self) < 0 ||
        keep_indexes(creation->draft, old, &creation->task.error) < 0)
        return creation->task.error.status;

    sdbs__layout *draft = creation->draft;
    draft->version = SDBS__MIN(old->version, UINT32_MAX) + 1;
    draft->auto_grow = old->auto_grow;
    memcpy(draft->restoring, old->restoring, sizeof(draft->restoring));
    if (settings.location_count == 0) {
        draft->location_count = old->location_count;
        memcpy(draft->locations, old->locations, sizeof(draft->locations));
    }
    if (!self->options.active)
        return SDBS_OK;
    return sdbs__takeover_parse_active(&draft->active, self->options.active, &creation->task.error);
}

static void consider(const sdbs_place *place, void *data)
{
    sdbs__recovery *self = data;
    const sdbs_recover_options *options = &self->options;
    const sdbs__shard *known = sdbs__map_find_domain(&self->old.layout->map, place->domain);
    sdbs__layout *draft = self->creation.draft;
    sdbs__shard found = {*place};
    size_t at = 0;

    if (is_listed(place->domain, options->adopted, options->adopted_count, &at))
        found = (sdbs__shard){*place, {(sdbs__tag)at}, .is_adopted = true};
    else if (known && known->is_adopted && options->adopted_count == 0)
        found = (sdbs__shard){
            *place, {(sdbs__tag)(known - sdbs__shard_at(self->old.layout, 0))}, .is_adopted = true};
    else if (!sdbs__label_of_domain(&found.label, draft->table, place->domain) ||
             found.label.migration >= INT64_MAX)
        return;
    /* Versions name domains, and no later one may take a name that is in use (S1). */
    draft->version = SDBS__MAX(draft->version, found.label.migration + 1);
    if (is_listed(place->domain, options->ignored, options->ignored_count, &at))
        return;
    sdbs__map_add_shard(found.label.is_journal ? &self->survey.journals : &self->survey.domains,
                        &found);
    self->survey.has_migrated = self->survey.has_migrated || found.label.migration > 0;
}

static int by_place(const void *first, const void *second)
{
    const sdbs_place *a = &((const sdbs__shard *)first)->place;
    const sdbs_place *b = &((const sdbs__shard *)second)->place;
    int order = strcmp(a->domain, b->domain);

    return order ? order : strcmp(a->location, b->location);
}

static bool has_migrated_since(const sdbs__layout *old, const sdbs__map *domains)
{
    for (size_t i = 0; i < sdbs__map_shard_count(domains); i++) {
        const sdbs__shard *found = sdbs__map_shard(domains, i);

        if (found->label.migration > 0 && !sdbs__map_find_domain(&old->map, found->place.domain))
            return true;
    }
    return false;
}

/* The items cannot show every gap, and only a migration takes a domain out of a table. */
static sdbs_status check_old_domains_found(sdbs__recovery *self)
{
    const sdbs_recover_options *options = &self->options;
    const sdbs__layout *old = self->old.layout;
    size_t at = 0;

    if (options->allow_gaps || has_migrated_since(old, &self->survey.domains))
        return SDBS_OK;
    for (size_t i = 0; i < sdbs__shard_count(old); i++) {
        const sdbs_place *place = &sdbs__shard_at(old, i)->place;

        if (!sdbs__map_find_domain(&self->survey.domains, place->domain) &&
            !is_listed(place->domain, options->ignored, options->ignored_count, &at))
            return SDBS__FAIL(&self->creation.task.error, SDBS_ERR_NO_SUCH_DOMAIN,
                              "the layout of table %s names domain %s%s%s, which was not "
                              "found; " SDBS__GAP_ADVICE,
                              old->table, place->domain, *place->location ? " at " : "",
                              place->location);
    }
    return SDBS_OK;
}

static sdbs_status find_domains(sdbs__recovery *self)
{
    sdbs__task *task = &self->creation.task;
    sdbs__map *domains = &self->survey.domains;
    const sdbs__layout *guide =
        self->settings.location_count > 0 ? self->creation.draft : self->old.layout;
    const char *location;

    for (size_t i = 0; (location = sdbs__table_location(guide, i)); i++) {
        if (sdbs__visit_domains(task, location, consider, self) < 0)
            return task->error.status;
    }
    /* The service lists them in any order, and a dry run should show what a real one will do. */
    if (sdbs__map_shard_count(domains) > 1)
        qsort(domains->shards.data, sdbs__map_shard_count(domains), sizeof(sdbs__shard), by_place);
    if (sdbs__map_index(domains) < 0 || sdbs__map_index(&self->survey.journals) < 0)
        return SDBS__NO_MEMORY(&task->error);
    for (size_t i = 0; i < self->options.adopted_count; i++) {
        if (!sdbs__map_find_domain(domains, self->options.adopted[i]))
            return SDBS__FAIL(&task->error, SDBS_ERR_NO_SUCH_DOMAIN,
                              "there is no domain %s; check its name, and give its location with "
                              "--locations",
                              self->options.adopted[i]);
    }
    if (sdbs__map_shard_count(domains) == 0)
        return SDBS__FAIL(&task->error, SDBS_ERR_NO_SUCH_DOMAIN,
                          "no domain is named after table %s; check the name, give its locations "
                          "with --locations, or its adopted domains with --hash --from",
                          self->creation.table);
    if (check_old_domains_found(self) < 0)
        return task->error.status;
    sdbs__task_renew(&self->creation.task, self->settings.timeout_ms);
    return sdbs__check_unclaimed(&self->creation, domains);
}

static void dispose_survey(sdbs__survey *survey)
{
    sdbs__map_dispose(&survey->domains);
    sdbs__map_dispose(&survey->journals);
    free(survey->sizes);
    sdbs__leaf_finder_dispose(&survey->finder);
    *survey = (sdbs__survey){0};
}

static sdbs_status start_survey(sdbs__recovery *self)
{
    dispose_survey(&self->survey);
    return start_draft(self) < 0 ? self->creation.task.error.status : find_domains(self);
}

/* An adopted domain keeps its items when it leaves a table (M3), and may have a tag's name. */
static bool has_left(const sdbs__layout *old, const sdbs__shard *unnamed)
{
    return old->kind == SDBS_TABLE_HASHED && unnamed->label.migration == 0 &&
           unnamed->label.tag < old->active.next;
}

/* Misplaced items are no fault of the layout's: verify finds those. */
static bool matches_old_layout(const sdbs__recovery *self)
{
    const sdbs__layout *old = self->old.layout;
    const sdbs__leaf_finder *finder = &self->survey.finder;
    size_t found = 0;

    for (size_t i = 0; i < sdbs__holder_count(finder); i++) {
        const sdbs__holder *holder = sdbs__holder_at(finder, i);
        bool is_named = sdbs__map_find_domain(&old->map, holder->shard.place.domain) != NULL;

        if (!is_named && holder->items > 0 && !has_left(old, &holder->shard))
            return false;
        found += is_named;
    }
    return found >= sdbs__shard_count(old) &&
           (old->ids != SDBS__COUNTER_IDS || self->old.counter > finder->highest.number);
}

/* An ID shows its key's value, but not its name. */
static sdbs_status check_key(sdbs__recovery *self)
{
    sdbs__task *task = &self->creation.task;
    const sdbs__layout *draft = self->creation.draft;
    const sdbs_id *id = &self->survey.finder.highest;
    sdbs_item *item = NULL;

    if (draft->kind != SDBS_TABLE_HASHED_BY || id->length == 0)
        return SDBS_OK;
    sdbs__get_attributes(&item, task, &sdbs__shard_of(draft, id)->place,
                         &(sdbs__get){id->text, id->length, .consistent = true}, SDBS__AWAITED);
    if (sdbs__await(task) == SDBS_OK && item && sdbs__item_hide_version(item)) {
        const char *value = sdbs_item_value(item, draft->key);

        if (!value || strcmp(value, sdbs_id_key(id)) != 0)
            sdbs__error_set(&task->error, SDBS_ERR_INVALID,
                            "item %s does not have its key in \"%s\"; give --hash-by the attribute "
                            "whose value follows the @",
                            sdbs__excerpt(id->text, id->length).text,
                            sdbs__excerpt(draft->key, SDBS_NUL_TERMINATED).text);
    }
    sdbs_item_free(item);
    return task->error.status;
}

static sdbs_status finish_survey(sdbs__recovery *self)
{
    sdbs__survey *survey = &self->survey;
    sdbs_error *error = &self->creation.task.error;

    survey->finder.layout = self->creation.draft;
    if (!(survey->sizes = calloc(sdbs__map_shard_count(&survey->domains), sizeof(*survey->sizes))))
        return SDBS__NO_MEMORY(error);
    if (sdbs__leaf_finder_start(&survey->finder, &survey->domains, error) < 0 ||
        sdbs__census_take(&self->census, &survey->domains, survey->sizes, sdbs__leaf_finder_note,
                          &survey->finder) < 0)
        return error->status;
    if (survey->finder.tags.failed)
        return SDBS__NO_MEMORY(error);
    if (self->old.is_sound && matches_old_layout(self))
        return SDBS__FAIL(error, SDBS_ERR_EXISTS,
                          "the layout of table %s is sound and matches its domains, so there is "
                          "nothing to recover; sdbshard verify checks its items",
                          self->creation.table);
    return sdbs__recovery_rebuild(self) < 0 ? error->status : check_key(self);
}

/* No lease has been given since the layout was last usable. Where that is lost, so is its length.
 */
static sdbs_status wait_for_old_clients(sdbs__recovery *self)
{
    const sdbs__layout *old = self->old.layout;
    const sdbs__layout *draft = self->creation.draft;
    const uint32_t lease_ms = old->wait_ms ? old->wait_ms : SDBS__DEFAULT_LEASE_MS;
    const uint32_t margin_ms = old->margin_ms ? old->margin_ms : SDBS__DEFAULT_MARGIN_MS;
    const sdbs__time until = sdbs__now() + SDBS__MS(SDBS__MAX(lease_ms, draft->lease_ms)) +
                             SDBS__MS(SDBS__MAX(margin_ms, draft->margin_ms));

    return sdbs__census_wait(&self->census, until);
}

static sdbs_status record(sdbs__recovery *self)
{
    sdbs__creation *creation = &self->creation;
    sdbs__task *task = &creation->task;

    for (size_t i = 0; i < sdbs__shard_count(creation->draft); i++) {
        const sdbs_place *place = &sdbs__shard_at(creation->draft, i)->place;

        if (sdbs__map_find_domain(&self->survey.domains, place->domain))
            continue;
        sdbs__ensure_empty_domain(task, place, SDBS__CREATE_ABSENT, SDBS__AWAITED);
        if (sdbs__await(task) < 0)
            return task->error.status;
    }
    if (sdbs__creation_make_catalog(creation) < 0 || sdbs__remains_disable(&self->old, task) < 0 ||
        sdbs__remains_remove(&self->old, task) < 0 ||
        sdbs__creation_record_stable(creation, self->next_number,
                                     ", as another client has just made or recovered it") < 0)
        return task->error.status;
    sdbs__remains_tidy(&self->old, task);
    return SDBS_OK;
}

/* A layout that clients are using is disabled only once a first reading shows a better one. */
static sdbs_status stop_old_clients(sdbs__recovery *self)
{
    sdbs__task *task = &self->creation.task;

    if (self->old.is_sound) {
        if (finish_survey(self) < 0)
            return task->error.status;
        self->creation.uncertainty.may_have_applied = true;
        self->old.is_sound = false;
        if (sdbs__remains_disable(&self->old, task) < 0)
            return task->error.status;
    }
    return wait_for_old_clients(self) < 0 ? task->error.status : start_survey(self);
}

/* Its owner knows an index's table by its identity, which a recovery would change (U7). */
static sdbs_status check_holds_no_index(sdbs__task *task, const char *name)
{
    char owner[SDBS_MAX_TABLE_NAME + 1];
    sdbs__index index;

    if (!sdbs__index_owner_name(owner, name) ||
        sdbs__index_table_find_use(&index, task, owner, name) < 0 || !*index.link.table)
        return task->error.status;

    const sdbs__short_text attribute = sdbs__excerpt(index.link.attribute, SDBS_NUL_TERMINATED);
    return SDBS__FAIL(&task->error, SDBS_ERR_INVALID,
                      "table %s holds an index, which a recovery would break; make the index anew, "
                      "after: sdbshard index %s %s --drop",
                      name, owner, attribute.text);
}

static sdbs_status recover(sdbs__recovery *self)
{
    const sdbs_recover_options *options = &self->options;
    sdbs__task *task = &self->creation.task;

    self->census =
        (sdbs__census){task, self->settings.timeout_ms, options->on_progress, options->data};
    if (check_holds_no_index(task, self->creation.table) < 0 ||
        sdbs__remains_read(&self->old, task, self->creation.table) < 0 || start_survey(self) < 0 ||
        (!options->dry_run && stop_old_clients(self) < 0) || finish_survey(self) < 0 ||
        (options->on_plan && sdbs__recovery_show_plan(self) < 0))
        return task->error.status;
    return options->dry_run ? SDBS_OK : record(self);
}

sdbs_status sdbs_table_recover(sdbs_client *client, const char *name,
                               const sdbs_table_options *settings,
                               const sdbs_recover_options *options, sdbs_error **err)
{
    sdbs__recovery self = {0};
    sdbs_error error;

    if (sdbs__options_copy(&self.settings, sizeof(self.settings), settings, &error) < 0 ||
        sdbs__options_copy(&self.options, sizeof(self.options), options, &error) < 0)
        return sdbs__report(error.status, &error, err);

    sdbs_status status =
        sdbs__creation_begin(&self.creation, client, name, self.settings.timeout_ms);
    if (status == SDBS_OK)
        status = recover(&self);
    dispose_survey(&self.survey);
    sdbs__remains_dispose(&self.old);
    return sdbs__creation_end(&self.creation, status, err);
}
