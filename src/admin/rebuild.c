/* The layout that a recovery makes of what it has found. */
#include <inttypes.h>
#include <stdlib.h>

#include "admin/recovery.h"
#include "route/layout_codec.h"
#include "route/map_codec.h"
#include "table/random_ids.h"

static bool has_journal(const sdbs__survey *survey, uint64_t migration)
{
    for (size_t i = 0; i < sdbs__map_shard_count(&survey->journals); i++) {
        if (sdbs__map_shard(&survey->journals, i)->label.migration == migration)
            return true;
    }
    return false;
}

/* A journal goes right after the switch (D2), so it tells which of two copies was in use. */
static void explain_rivals(const sdbs__survey *survey, sdbs_error *error)
{
    const sdbs__shard *first = &survey->finder.rivals[0]->shard;
    const sdbs__shard *second = &survey->finder.rivals[1]->shard;
    const sdbs__shard *newer = first->label.migration > second->label.migration ? first : second;
    const sdbs__shard *older = newer == first ? second : first;

    if (newer->label.migration == older->label.migration)
        sdbs__error_reword(error, error->status,
                           "%s; check the table's kind (--hash or --hash-by), leave a foreign "
                           "domain out with --ignore, or move the misplaced items",
                           error->message);
    else if (has_journal(survey, newer->label.migration))
        sdbs__error_reword(error, error->status,
                           "%s; the migration that made %s still has a journal, so it probably "
                           "never switched: leave out each domain with that number, with --ignore",
                           error->message, newer->place.domain);
    else
        sdbs__error_reword(error, error->status,
                           "%s; %s is the older, and probably has copies that a migration left "
                           "behind: leave it out with --ignore or, if it was only split, delete "
                           "from it the items that the other has",
                           error->message, older->place.domain);
}

/* Only a tag whose domains hold no other can be active (M3). */
static bool has_domains_to_itself(const sdbs__map *map, sdbs__tag tag)
{
    for (size_t i = 0; i < sdbs__map_entry_count(map); i++) {
        const sdbs__map_entry *entry = sdbs__map_entry_at(map, i);

        if (entry->tag == tag && sdbs__map_shard(map, entry->shard)->spans_tags)
            return false;
    }
    return true;
}

static bool has_room(const sdbs__recovery *self, sdbs__tag tag)
{
    const sdbs__survey *survey = &self->survey;

    for (size_t i = 0; i < sdbs__map_shard_count(&survey->domains); i++) {
        const sdbs__holder *holder = sdbs__holder_at(&survey->finder, i);

        if (holder->has_leaves && holder->shard.label.tag == tag &&
            sdbs__domain_bytes(&survey->sizes[i]) > self->creation.draft->capacity / 10 * 9)
            return false;
    }
    return true;
}

/* Whether it still took inserts once the newest tag did, within one turn of the active list. */
static bool was_in_use_last(const sdbs__recovery *self, sdbs__tag tag, sdbs__tag tag_count)
{
    const sdbs__seen_tag *seen = sdbs__seen_tag_at(&self->survey.finder, tag);
    const sdbs__seen_tag *newest = sdbs__seen_tag_at(&self->survey.finder, tag_count - 1);

    while (newest > seen && newest->items == 0)
        newest--;
    return self->creation.draft->ids != SDBS__COUNTER_IDS ||
           newest->least_number - SDBS__MIN(newest->least_number, tag_count) <=
               seen->highest_number;
}

/* A wrong guess loses nothing: any tag can take inserts, and a full one is rotated out. */
static sdbs_status guess_active(sdbs__recovery *self, sdbs__tag tag_count)
{
    sdbs__layout *draft = self->creation.draft;
    const sdbs_active_list *old = &self->old.layout->active;
    sdbs_error *error = &self->creation.task.error;
    bool is_remembered = old->next == tag_count;

    if (is_remembered ? sdbs__active_copy(&draft->active, old, error) < 0
                      : sdbs__active_grow(&draft->active, tag_count, error) < 0)
        return error->status;
    for (sdbs__tag tag = 0; tag < tag_count; tag++) {
        if (sdbs__active_contains(&draft->active, tag) &&
            !(has_domains_to_itself(&draft->map, tag) &&
              (is_remembered || (has_room(self, tag) && was_in_use_last(self, tag, tag_count)))))
            sdbs__active_remove(&draft->active, tag);
    }
    draft->mapped_tags = tag_count;
    if (draft->active.count == 0 && sdbs__active_grow(&draft->active, 1, error) < 0)
        return error->status;
    return sdbs__layout_map_tags(draft, error);
}

static sdbs_status check_given_active(sdbs__layout *draft, sdbs__tag tag_count, sdbs_error *error)
{
    draft->active.next = tag_count;
    for (size_t i = 0; i < draft->active.count; i++) {
        if (!has_domains_to_itself(&draft->map, draft->active.tags[i].tag))
            return SDBS__FAIL(error, SDBS_ERR_INVALID,
                              "tag %s shares a domain with another, so it cannot be active; take "
                              "it out of --active",
                              draft->active.tags[i].name.text);
    }
    return SDBS_OK;
}

/* A hashed table lists a power of two of tags, which cover those in its domains' names. */
static sdbs_status list_first_tags(sdbs__layout *draft, sdbs_error *error)
{
    size_t count = 1;

    for (size_t i = 0; i < sdbs__shard_count(draft); i++) {
        while (count <= sdbs__shard_at(draft, i)->label.tag)
            count *= 2;
    }
    return sdbs__active_grow(&draft->active, count, error);
}

static sdbs_status choose_next_number(sdbs__recovery *self)
{
    const sdbs_id *highest = &self->survey.finder.highest;
    const uint64_t given = self->options.next_number;
    sdbs_error *error = &self->creation.task.error;

    if (self->creation.draft->ids != SDBS__COUNTER_IDS)
        return SDBS_OK;
    if (given > 0 && given <= highest->number)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "item %s exists, so the next number must be above %" PRIu64,
                          sdbs__excerpt(highest->text, highest->length).text, highest->number);
    if (given == 0 && highest->number >= SDBS__LEAST_RANDOM_NUMBER)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the number of item %s is too large to have come from a counter; say "
                          "where numbers come from, with --random-ids, --own-ids or --next-number",
                          sdbs__excerpt(highest->text, highest->length).text);
    self->next_number = SDBS__MAX(given ? given : highest->number + 1, self->old.counter);
    return SDBS_OK;
}

/* A table never loses a tag, so one that the old layout had and the domains lack is a gap. */
static sdbs__tag least_tag_count(const sdbs__recovery *self)
{
    const sdbs__layout *draft = self->creation.draft;
    const sdbs__layout *old = self->old.layout;

    if (self->options.allow_gaps || draft->kind != SDBS_TABLE_TAGGED || old->kind != draft->kind)
        return draft->active.next;
    return SDBS__MAX(draft->active.next, old->active.next);
}

sdbs_status sdbs__recovery_rebuild(sdbs__recovery *self)
{
    sdbs__layout *draft = self->creation.draft;
    sdbs__leaf_finder *finder = &self->survey.finder;
    sdbs_error *error = &self->creation.task.error;
    sdbs__tag tag_count = 0;
    sdbs_status status = sdbs__leaf_finder_solve(&tag_count, finder, least_tag_count(self),
                                                 self->options.allow_gaps, error);

    if (status < 0) {
        if (finder->rivals[0])
            explain_rivals(&self->survey, error);
        return status;
    }
    if (draft->kind != SDBS_TABLE_TAGGED)
        status = list_first_tags(draft, error);
    else if (self->options.active)
        status = check_given_active(draft, tag_count, error);
    else
        status = guess_active(self, tag_count);
    if (status < 0 || choose_next_number(self) < 0)
        return error->status;
    /* Any of them may have been split, and a stale view could count what has left it (C5). */
    for (size_t i = 0; i < sdbs__shard_count(draft); i++)
        sdbs__map_edit_shard(&draft->map, i)->was_split = self->survey.has_migrated;
    return sdbs__takeover_finish_draft(&self->creation);
}

typedef struct planned_domain {
    sdbs_planned_domain info;
    sdbs__buffer leaves;
} planned_domain;

/* The domains that were found, and then the new ones. It returns their count. */
static size_t describe_domains(planned_domain *out, const sdbs__recovery *self)
{
    const sdbs__survey *survey = &self->survey;
    const sdbs__layout *draft = self->creation.draft;
    size_t count = 0;

    for (; count < sdbs__map_shard_count(&survey->domains); count++) {
        const sdbs__holder *holder = sdbs__holder_at(&survey->finder, count);

        out[count].info = (sdbs_planned_domain){
            holder->shard.place.domain, holder->shard.place.location,
            .fate = holder->has_leaves ? SDBS_FATE_KEPT : SDBS_FATE_RELEASED,
            .items = holder->items, .bytes = sdbs__domain_bytes(&survey->sizes[count])};
    }
    for (size_t i = 0; i < sdbs__shard_count(draft); i++) {
        const sdbs_place *place = &sdbs__shard_at(draft, i)->place;

        if (!sdbs__map_find_domain(&survey->domains, place->domain))
            out[count++].info =
                (sdbs_planned_domain){place->domain, place->location, .fate = SDBS_FATE_NEW};
    }
    for (size_t i = 0; i < count; i++) {
        if (out[i].info.fate != SDBS_FATE_RELEASED)
            sdbs__leaves_print(&out[i].leaves, &draft->map,
                               sdbs__map_find_domain(&draft->map, out[i].info.domain), draft);
        out[i].info.leaves = sdbs__buffer_text(&out[i].leaves);
    }
    return count;
}

sdbs_status sdbs__recovery_show_plan(sdbs__recovery *self)
{
    const sdbs__layout *draft = self->creation.draft;
    const size_t most = sdbs__map_shard_count(&self->survey.domains) + sdbs__shard_count(draft);
    planned_domain *domains = calloc(most, sizeof(*domains));
    const sdbs_planned_domain **pointers = calloc(most, sizeof(const sdbs_planned_domain *));
    const size_t count = domains && pointers ? describe_domains(domains, self) : 0;
    sdbs__buffer active = {0};

    if (draft->kind == SDBS_TABLE_TAGGED)
        sdbs__active_print(&active, &draft->active);

    bool is_whole = count > 0 && !active.failed;
    for (size_t i = 0; i < count; i++) {
        pointers[i] = &domains[i].info;
        is_whole = is_whole && !domains[i].leaves.failed;
    }
    if (is_whole)
        self->options.on_plan(&(sdbs_recovery_plan){sdbs__kind_name(draft->kind),
                                                    sdbs__buffer_text(&active), self->next_number,
                                                    count, pointers},
                              self->options.data);
    for (size_t i = 0; i < count; i++)
        sdbs__buffer_dispose(&domains[i].leaves);
    sdbs__buffer_dispose(&active);
    free((void *)pointers);
    free(domains);
    return is_whole ? SDBS_OK : SDBS__NO_MEMORY(&self->creation.task.error);
}
