#include "workload/relays.h"

#include "kernel/random.h"
#include "workload/activities.h"
#include "workload/items.h"
#include "workload/nemesis.h"

enum {
    MAX_SENDINGS = 3,
    PATIENCE_S = 60, /* after which a gateway is killed, so that it sends no more */
    POLL_MS = 20
};

/* Each of its calls goes through a new process, which has this role. */
typedef struct stock_put {
    sim_role gateway;
    sim_activity call;
    sim_table *table;
    sim_item *item;
    sim_domain domain;      /* of the item, when it got its ID; it has no name if that is unknown */
    sim_op *latest;         /* of its sendings */
    sim_time request_delay; /* for the next gateway's put */
} stock_put;

static bool gives_out_ids(void)
{
    return world.plan.kind == SDBS_TABLE_TAGGED && !world.plan.own_ids;
}

/* NULL if the call fails. */
static sim_item *take_id(const sim_actor *actor)
{
    sim_op *op = sim_op_begin(actor->table->history, (sim_op){SIM_NEXT_ID, "next_id"});
    sdbs_error *err = NULL;
    sdbs_id id;
    sdbs_status status = sdbs_table_next_id(&id, actor->handle, NULL, &err);

    if (status == SDBS_OK) {
        op->item = sim_history_item(op->history, id.text);
        op->item->rank = (unsigned)sim_below(SIM_RANKS);
    }
    sim_op_return(op, status, &err);
    return op->item;
}

static sim_op *begin_put(const sim_actor *actor, sim_item *item, sim_op *repeats)
{
    return sim_op_begin(actor->table->history, (sim_op){SIM_PUT, "put", item, item->rank,
                                                        .confirms_full = true, .repeats = repeats});
}

/* Others learn of the item only from a success, so until then it holds this put or nothing. */
static void send_put(const sim_actor *actor, sim_op *op)
{
    if (sim_call_write(op, actor) < 0)
        return;
    SIM_PUSH(actor->table->known, op->item);
    world.totals.of[SIM_PUTS_FOUND_STORED] += op->written.count == 0;
}

void sim_put_to_next_id(const sim_actor *actor)
{
    if (!gives_out_ids()) {
        sim_insert(actor);
        return;
    }

    sim_item *item = take_id(actor);
    if (item)
        send_put(actor, begin_put(actor, item, NULL));
}

static void relay_next_id(const sim_actor *gateway)
{
    stock_put *self = gateway->role->data;
    sdbs_place place;

    self->item = take_id(gateway);
    if (self->item &&
        sdbs_table_locate(&place, gateway->handle, self->item->id, NULL, NULL) == SDBS_OK)
        self->domain = (sim_domain){*place.location ? SIM_FAR : SIM_HOME, sim_keep(place.domain)};
}

/* A gateway that has run for a while knows the counter, and its put is then its only request. */
static void relay_put(const sim_actor *gateway)
{
    stock_put *self = gateway->role->data;

    if (self->request_delay > 0)
        take_id(gateway);
    gateway->process->request_delay = self->request_delay;
    self->latest = begin_put(gateway, self->item, self->latest);
    send_put(gateway, self->latest);
}

static const sim_actor *start_gateway(stock_put *self, sim_activity_fn *call)
{
    self->call = (sim_activity){call, 1};
    self->gateway = (sim_role){"gateway", &self->call, 1, .rounds = 1, .data = self};
    self->gateway.max_attempts = sim_percent(30) ? 1 : 0;
    return sim_actor_start(&self->gateway, self->table, 1);
}

static void await_answer(const sim_actor *gateway)
{
    if (!sim_actor_join(gateway, sim_now() + SIM_SECONDS(PATIENCE_S)))
        sim_kill(gateway);
}

/* The hard case: the dead gateway's put is still on its way, and finds room after the retry. */
static void kill_gateway_behind_its_put(stock_put *self)
{
    sim_time lease = SIM_MS(world.plan.lease_ms);
    sim_time delay = self->request_delay = sim_between(lease / 2, lease * 9 / 10);
    const sim_actor *first = start_gateway(self, relay_put);

    for (sim_time until = sim_now() + lease; !self->latest && sim_now() < until;)
        sim_sleep(SIM_MS(POLL_MS));
    if (!sim_actor_has_ended(first))
        sim_kill(first);
    self->request_delay = 0;
    if (world.is_calm || !world.plan.fills_domains || !self->domain.name)
        return;

    sim_fill(self->domain);

    const sim_actor *second = start_gateway(self, relay_put);
    sim_sleep(sim_between(delay / 2, delay * 5 / 4));
    sim_unfill(self->domain);
    await_answer(second);
}

static bool is_answered(const sim_op *put)
{
    return put && put->completions > 0 && !put->may_have_applied &&
           (put->status == SDBS_OK || put->status == SDBS_ERR_DOMAIN_FULL);
}

static bool may_go_on(const sim_table *table)
{
    return !world.is_calm && table->history->drop_began_at == SIM_NO_MOMENT;
}

static void store_one_item(sim_table *table)
{
    stock_put *self = SIM_NEW(stock_put);

    self->table = table;
    await_answer(start_gateway(self, relay_next_id));
    if (!self->item)
        return;
    if (may_go_on(table) && sim_percent(40))
        kill_gateway_behind_its_put(self);
    for (int i = 0; i < MAX_SENDINGS && may_go_on(table) && !is_answered(self->latest); i++)
        await_answer(start_gateway(self, relay_put));
}

static void run_stock_client(void *table)
{
    for (;;) {
        sim_sleep(sim_between(0, 16 * sim_publish_time(&world.plan)));
        if (!may_go_on(table))
            return;
        store_one_item(table);
    }
}

void sim_stock_client_start(sim_table *table)
{
    if (gives_out_ids())
        sim_thread_start(sim_process_new("stock"), run_stock_client, table);
}
