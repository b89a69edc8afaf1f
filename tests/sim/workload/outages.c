#include "workload/outages.h"

#include <inttypes.h>

#include "kernel/trace.h"

typedef struct ongoing {
    sim_outage outage;
    sim_event end;
} ongoing;

static SIM_ARRAY(ongoing *) outages;

static void script(const sim_outage *outage)
{
    const sdbs_mock_fault *fault =
        SDBS_MOCK_FAULT(.kind = outage->kind, .domain = outage->domain, .action = outage->action,
                        .http_status = 502, .body = "<html>Bad Gateway",
                        .delay_ms = (uint64_t)(outage->delay / SIM_MS(1)), .times = SIZE_MAX);
    sdbs_mock_error error;

    if (!sdbs_mock_script(world.servers[outage->location], fault, &error))
        sim_panic("%s", error.message);
}

/* A script can only be cleared whole. */
static void on_end(sim_event *event)
{
    const sim_outage *ended = &SDBS__OWNER(event, ongoing, end)->outage;

    sdbs_mock_clear_script(world.servers[ended->location]);
    for (size_t i = 0; i < outages.count; i++) {
        if (outages.at[i]->end.slot && outages.at[i]->outage.location == ended->location)
            script(&outages.at[i]->outage);
    }
}

void sim_outage_start(sim_outage outage)
{
    static const char *const symptoms[] = {
        [SDBS_MOCK_FAULT_500] = "answers 500",
        [SDBS_MOCK_FAULT_503] = "answers 503",
        [SDBS_MOCK_FAULT_DROP_REQUEST] = "drops requests",
        [SDBS_MOCK_FAULT_DROP_REPLY] = "drops replies",
        [SDBS_MOCK_FAULT_TRUNCATE] = "truncates replies",
        [SDBS_MOCK_FAULT_LATE] = "applies requests late",
        [SDBS_MOCK_FAULT_REPLY] = "answers as a broken proxy",
        [SDBS_MOCK_FAULT_DELAY] = "answers",
    };
    ongoing *added = SIM_NEW(ongoing);

    *added = (ongoing){outage, .end.fire = on_end};
    SIM_PUSH(outages, added);
    sim_schedule(&added->end, sim_now() + outage.duration);
    script(&outage);
    world.totals.of[SIM_OUTAGES]++;
    sim_trace(SIM_FAULT, sim_server_name(outage.location),
              "for %" PRId64 " ms, %s %s after %" PRId64 " ms", outage.duration / SIM_MS(1),
              outage.domain ? outage.domain : "every domain", symptoms[outage.kind],
              outage.delay / SIM_MS(1));
}

void sim_cut_off(sim_location location, sim_time duration)
{
    sim_network_cut_off(world.servers[location], sim_now() + duration);
    world.totals.of[SIM_OUTAGES]++;
    sim_trace(SIM_FAULT, sim_server_name(location), "for %" PRId64 " ms, it refuses connections",
              duration / SIM_MS(1));
}

void sim_outages_end(void)
{
    for (size_t i = 0; i < outages.count; i++)
        sim_cancel(&outages.at[i]->end);
    for (sim_location location = SIM_HOME; location < SIM_LOCATION_COUNT; location++) {
        sdbs_mock_clear_script(world.servers[location]);
        sim_network_cut_off(world.servers[location], 0);
    }
}
