/* An operator's splits, reshards, merges and moves. Any number may be under way at once. */
#include "kernel/random.h"
#include "workload/activities.h"
#include "workload/items.h"

enum {
    MOST_NAMED = 4,
    MOST_HASHED_DOMAINS = 6
};

typedef struct migration {
    const char *domains[MOST_NAMED];
    size_t count;
    sdbs_migration_options options;
    sim_time stop_at;
    sim_failures excuses;
    sim_op *op;
    sdbs_error *err;
} migration;

static bool is_before(const sdbs_split_progress *progress, void *data)
{
    (void)progress;
    return sim_now() < *(const sim_time *)data;
}

static const char *pick_location(void)
{
    return sim_location_name((sim_location)sim_below(SIM_LOCATION_COUNT));
}

static void draw_options(migration *self)
{
    self->options.size = sizeof(self->options);
    if (sim_varies(30))
        self->options.location = pick_location();
    if (sim_varies(70))
        self->options.replay_ms = (uint32_t)sim_scale_between(500, 60000);
    if (sim_varies(5)) {
        self->stop_at = sim_now() + sim_between(0, 5 * sim_publish_time(&world.plan));
        self->options.on_progress = is_before;
        self->options.data = &self->stop_at;
        self->excuses |= SIM_FAILURE(SDBS_ERR_CANCELLED);
    }
}

static void name_domain(migration *self, const char *domain)
{
    for (size_t i = 0; i < self->count; i++) {
        if (strcmp(self->domains[i], domain) == 0)
            return;
    }
    self->domains[self->count++] = sim_keep(domain);
}

static void begin(migration *self, const sim_actor *actor, const char *name)
{
    for (size_t i = 0; i < self->count; i++)
        name = sim_format("%s %s", name, self->domains[i]);
    if (self->options.location)
        name = sim_format("%s to '%s'", name, self->options.location);
    self->op = sim_command_begin(
        actor, name, self->excuses | SIM_FAILURE(SDBS_ERR_BUSY) | SIM_FAILURE(SDBS_ERR_ABORTED));
}

/* At a location that is new to the table, such a domain is taken for another table's. */
static bool names_a_stranger(const char *message)
{
    for (size_t i = 0; i < world.domains.count; i++) {
        const sim_domain *domain = &world.domains.at[i];

        if ((sim_is_left_to_the_operator(domain) || strcmp(domain->name, SIM_FOREIGN) == 0) &&
            strstr(message, sim_format("domain %s holds items", domain->name)))
            return true;
    }
    return false;
}

/* A rival may have merged or moved a domain since it was chosen. */
static void end(migration *self, sdbs_status status)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->op->history->drop_began_at != SIM_NO_MOMENT ||
            !sim_layout_keeps(sim_layout_now(), self->domains[i]))
            self->op->excuses |= SIM_FAILURE(SDBS_ERR_INVALID);
    }
    if (status == SDBS_ERR_EXISTS && names_a_stranger(sdbs_error_message(self->err)))
        self->op->excuses |= SIM_FAILURE(SDBS_ERR_EXISTS);
    sim_op_return(self->op, status, &self->err);
}

/* A domain is chosen by one of its items, so that most splits have something to move. */
void sim_split(const sim_actor *actor)
{
    const sim_item *item = sim_pick_item(actor->table);
    migration self = {0};
    sdbs_place place;

    if (item && sdbs_table_locate(&place, actor->handle, item->id, NULL, NULL) == SDBS_OK)
        name_domain(&self, place.domain);
    else
        name_domain(&self, SIM_TABLE "_A");
    draw_options(&self);
    begin(&self, actor, "split");
    end(&self, sdbs_table_split(actor->handle, self.domains[0], &self.options, &self.err));
}

void sim_reshard(const sim_actor *actor)
{
    bool is_tagged = world.plan.kind == SDBS_TABLE_TAGGED;
    size_t count = 1 + sim_below(is_tagged ? 1 + SIM_MOST_GROWTH : MOST_HASHED_DOMAINS);
    migration self = {0};

    draw_options(&self);
    if (is_tagged)
        self.options.location = NULL;
    begin(&self, actor, sim_format("reshard %zu", count));
    end(&self, sdbs_table_reshard(actor->handle, count, &self.options, &self.err));
}

/* NULL if it fails. */
static sdbs_table_info *survey(const sim_actor *actor)
{
    sim_op *op = sim_command_begin(actor, "survey", 0);
    sdbs_table_info *info = NULL;
    sdbs_error *err = NULL;

    sim_op_return(op, sdbs_table_survey(&info, actor->handle, NULL, &err), &err);
    return info;
}

static const sdbs_shard_info *pick_shard(const sdbs_table_info *info)
{
    return info->shards[sim_below(info->shard_count)];
}

static bool may_share_a_domain(const sdbs_shard_info *a, const sdbs_shard_info *b)
{
    return world.plan.kind != SDBS_TABLE_TAGGED || strcmp(a->tag, b->tag) == 0 ||
           (!a->active && !b->active);
}

/* Now and then it asks for what M3 forbids, and the witness sees to it that this is refused. */
static void choose_to_merge(migration *self, const sdbs_table_info *info)
{
    const sdbs_shard_info *first = pick_shard(info);
    size_t wanted = 2 + sim_below(MOST_NAMED - 1);
    bool is_careless = sim_percent(15);

    name_domain(self, first->domain);
    for (size_t i = 0; i < 2 * info->shard_count && self->count < wanted; i++) {
        const sdbs_shard_info *other = pick_shard(info);

        if (is_careless && !may_share_a_domain(first, other))
            self->excuses |= SIM_FAILURE(SDBS_ERR_INVALID);
        if (is_careless || may_share_a_domain(first, other))
            name_domain(self, other->domain);
    }
}

void sim_merge(const sim_actor *actor)
{
    sdbs_table_info *info = survey(actor);
    migration self = {0};

    if (info)
        choose_to_merge(&self, info);
    sdbs_table_info_free(info);
    if (self.count < 2)
        return;
    draw_options(&self);
    begin(&self, actor, "merge");
    end(&self, sdbs_table_merge(actor->handle, self.domains, self.count, &self.options, &self.err));
}

/* Some domain goes to the other location. Any others that are named may be there already. */
static void move(const sim_actor *actor, bool names_domains)
{
    sdbs_table_info *info = survey(actor);
    migration self = {0};

    if (!info)
        return;

    const sdbs_shard_info *first = pick_shard(info);
    draw_options(&self);
    self.options.location = sim_location_name(*first->location ? SIM_HOME : SIM_FAR);
    if (names_domains) {
        name_domain(&self, first->domain);
        for (size_t more = sim_below(MOST_NAMED); more > 0; more--)
            name_domain(&self, pick_shard(info)->domain);
    }
    sdbs_table_info_free(info);
    begin(&self, actor, "move");
    end(&self, sdbs_table_move(actor->handle, self.domains, self.count, &self.options, &self.err));
}

void sim_move(const sim_actor *actor)
{
    move(actor, sim_percent(65));
}

void sim_move_table(const sim_actor *actor)
{
    move(actor, false);
}
