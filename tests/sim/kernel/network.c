#include "kernel/network.h"

#include "kernel/random.h"

typedef struct cut_off {
    const sdbs_mock *server;
    sim_time until;
} cut_off;

static sim_latency current = {.least = 50, .most = 100}; /* as on loopback */
static SIM_ARRAY(cut_off) cut_offs;

void sim_network_set_latency(sim_latency latency)
{
    current = latency;
}

void sim_network_cut_off(const sdbs_mock *server, sim_time until)
{
    SIM_PUSH(cut_offs, (cut_off){server, until});
}

static bool is_cut_off(const sdbs_mock *server)
{
    for (size_t i = cut_offs.count; i-- > 0;) {
        if (cut_offs.at[i].server == server)
            return sim_now() < cut_offs.at[i].until;
    }
    return false;
}

static sim_time travel_time(void)
{
    sim_time time = sim_between(current.least, current.most);

    if (sim_per_mille(current.stall_per_mille))
        time += sim_between(0, current.longest_stall);
    return time;
}

static void on_return(sim_event *event)
{
    sim_exchange *exchange = SDBS__OWNER(event, sim_exchange, event);

    if (exchange->on_end)
        exchange->on_end(exchange);
    sdbs__buffer_dispose(&exchange->reply.body);
}

static void on_arrival(sim_event *event)
{
    sim_exchange *exchange = SDBS__OWNER(event, sim_exchange, event);
    sdbs_mock *server = sim_server_at(exchange->host);

    exchange->refused = !server || is_cut_off(server);
    if (!exchange->refused)
        exchange->reply =
            sim_server_receive(server, &exchange->attempt, exchange->connection, &exchange->form);
    sdbs__buffer_dispose(&exchange->form);
    event->fire = on_return;
    sim_schedule(event, sim_now() + exchange->reply.hold + travel_time());
}

sim_exchange *sim_network_send(const char *host, uint64_t connection, const sdbs__buffer *form,
                               void (*on_end)(sim_exchange *exchange), void *data)
{
    sim_exchange *exchange = SIM_NEW(sim_exchange);

    *exchange = (sim_exchange){
        .attempt = {.sender = sim_self(), .sent_at = sim_moment_now()},
        .on_end = on_end,
        .data = data,
        .event.fire = on_arrival,
        .host = sim_keep(host),
        .connection = connection,
    };
    sim_kernel_depth++;
    sdbs__buffer_append(&exchange->form, form->data, form->length);
    sim_kernel_depth--;
    if (exchange->form.failed)
        sim_panic("out of memory");
    sim_schedule(&exchange->event, sim_now() + sim_self()->process->request_delay + travel_time());
    return exchange;
}
