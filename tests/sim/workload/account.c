#include "workload/account.h"

#include <inttypes.h>

#include "kernel/trace.h"

static sim_event limit_ends[SIM_LOCATION_COUNT];

static void lift_limit(sim_event *event)
{
    sim_set((sim_location)(event - limit_ends), "max-domains=250");
}

void sim_limit_domains(sim_location location, size_t room, sim_time duration)
{
    size_t most = room;

    for (size_t i = 0; i < world.domains.count; i++)
        most += world.domains.at[i].location == location;
    sim_set(location, sim_format("max-domains=%zu", most));
    sim_cancel(&limit_ends[location]);
    limit_ends[location].fire = lift_limit;
    sim_schedule(&limit_ends[location], sim_now() + duration);
    sim_trace(SIM_FAULT, sim_server_name(location),
              "for %" PRId64 " ms, it has room for %zu more domains", duration / SIM_MS(1), room);
}

void sim_export(const sim_domain *domain, sim_time duration)
{
    uint32_t ms = (uint32_t)(duration / SIM_MS(1));

    if (sdbs_mock_export_domain(world.servers[domain->location], domain->name, ms, NULL))
        sim_trace(SIM_FAULT, sim_server_name(domain->location),
                  "for %" PRIu32 " ms, %s is being exported", ms, domain->name);
}
