#include "workload/plan.h"

#include <inttypes.h>

#include "kernel/random.h"
#include "kernel/trace.h"

sim_time sim_publish_time(const sim_plan *plan)
{
    return SIM_MS(plan->lease_ms + plan->margin_ms);
}

static void draw_table(sim_plan *plan)
{
    static const sdbs_table_kind kinds[] = {SDBS_TABLE_TAGGED, SDBS_TABLE_TAGGED, SDBS_TABLE_HASHED,
                                            SDBS_TABLE_HASHED_BY};

    plan->kind = SIM_PICK(kinds);
    plan->own_ids = plan->kind == SDBS_TABLE_TAGGED && sim_percent(15);
    plan->random_ids = plan->kind != SDBS_TABLE_HASHED && !plan->own_ids && sim_percent(20);
    plan->domains = plan->kind == SDBS_TABLE_TAGGED ? 1 + sim_below(3) : 1U << sim_below(2);
    plan->spans_locations = sim_percent(35);
    plan->adopts = plan->kind == SDBS_TABLE_HASHED && sim_percent(40);
    plan->lease_ms = 10000;
    plan->margin_ms = 3000;
    if (sim_percent(65)) {
        plan->lease_ms = (uint32_t)sim_between(2000, 4000);
        plan->margin_ms = (uint32_t)sim_scale_between(100, 1000);
    }
}

static void draw_service(sim_plan *plan)
{
    sim_time publish_time = sim_publish_time(plan);

    plan->latency.least = sim_scale_between(100, SIM_MS(30));
    plan->latency.most = plan->latency.least * sim_between(1, 3);
    plan->latency.stall_per_mille = sim_percent(70) ? (unsigned)sim_scale_between(1, 16) : 0;
    plan->latency.longest_stall = sim_scale_between(publish_time / 8, 3 * publish_time);
    plan->fault_per_mille = (unsigned)sim_scale_between(8, 128);
    plan->late_ms = sim_scale_between(publish_time / 4, 3 * publish_time) / SIM_MS(1);
    plan->stale_ms = sim_percent(40) ? sim_between(0, 3 * publish_time) / SIM_MS(1) : 0;
    plan->tolerance_ms = sim_percent(50) ? sim_between(0, plan->margin_ms * 7 / 10) : 0;
    /* A grace is measured to within a few round trips, which only the default margin covers. */
    if (plan->margin_ms == 3000 && sim_percent(40))
        plan->tolerance_ms = sim_scale_between(3000, 900000);
    plan->page_items = sim_percent(40) ? sim_between(5, 30) : 0;
    plan->write_rate = sim_percent(20) ? sim_between(5, 25) : 0;
    if (sim_percent(plan->kind == SDBS_TABLE_TAGGED ? 50 : 10))
        plan->domain_bytes = sim_between(400, 1200);
    plan->fills_domains = sim_percent(plan->kind == SDBS_TABLE_TAGGED ? 60 : 10);
    plan->appear_ms = sim_percent(30) ? sim_between(0, publish_time) / SIM_MS(1) : 0;
    plan->reaches_quota = sim_percent(40);
}

/* Over five minutes and a lease, a client's clock drifts by a sixth of the margin at most. */
static void draw_clients(sim_plan *plan)
{
    static const sim_time spreads[] = {0, SIM_SECONDS(2), SIM_SECONDS(300), SIM_SECONDS(3600)};

    plan->clock_spread = SIM_PICK(spreads);
    if (sim_percent(60))
        plan->drift_ppm = (int64_t)plan->margin_ms * 1000000 / 6 / (300000 + plan->lease_ms);
    plan->preemption_per_mille = sim_percent(50) ? (unsigned)sim_scale_between(1, 32) : 0;
    plan->varies_options = sim_percent(70);
    plan->combining_percent = 50;
}

sim_plan sim_plan_draw(void)
{
    sim_plan plan = {0};

    draw_table(&plan);
    draw_service(&plan);
    draw_clients(&plan);
    return plan;
}

sim_plan sim_plan_draw_for_combining(void)
{
    sim_plan plan = {0};

    draw_table(&plan);
    plan.lease_ms = 2000;
    plan.margin_ms = 100;
    draw_service(&plan);
    plan.write_rate = sim_between(2, 5);
    plan.fault_per_mille = 200;
    plan.late_ms = sim_between(800, 1500); /* so that most late writes still apply */
    draw_clients(&plan);
    plan.varies_options = true;
    plan.combining_percent = 100;
    return plan;
}

/* Domains fill only by the nemesis, since a version or a few claims would outgrow a small one. */
static void draw_contention(sim_plan *plan)
{
    draw_service(plan);
    plan->domain_bytes = 0;
    if (sim_percent(60)) {
        plan->latency.stall_per_mille = (unsigned)sim_scale_between(8, 64);
        plan->latency.longest_stall = SIM_MS(plan->lease_ms);
    }
    draw_clients(plan);
}

sim_plan sim_plan_draw_for_updates(void)
{
    sim_plan plan = {.update_percent = 70};

    draw_table(&plan);
    draw_contention(&plan);
    plan.fault_per_mille = (unsigned)sim_scale_between(64, 256);
    plan.late_ms = sim_scale_between(plan.latency.most / SIM_MS(1) + 1, plan.lease_ms);
    plan.hot_items = (uint8_t)sim_between(1, 3);
    return plan;
}

/* Half the leases outlast a claim by far, so that only the claim's own end stops a late write (U2).
 */
sim_plan sim_plan_draw_for_indexes(void)
{
    sim_plan plan = {.update_percent = 25};

    draw_table(&plan);
    if (sim_percent(50))
        plan.lease_ms = 15000;
    draw_contention(&plan);
    plan.hot_items = (uint8_t)sim_between(2, 6);
    plan.hot_extras = (uint8_t)sim_between(2, 8);
    plan.new_extra_percent = (uint8_t)sim_scale_between(2, 24);
    plan.careful_percent = (uint8_t)sim_between(90, 100);
    /* Writes are combined only while those of several items wait for one domain. */
    if (sim_percent(15)) {
        plan.write_rate = sim_between(2, 4);
        plan.domains = 1;
        plan.combining_percent = 100;
        plan.hot_items *= 4;
        plan.hot_extras *= 4;
    }
    return plan;
}

void sim_plan_trace(const sim_plan *plan)
{
    static const char *const kinds[] = {"tagged", "hashed", "hashed-by"};

    sim_trace(SIM_PLAN, "table",
              "%s%s%s, %zu%s domains at %d locations, lease %" PRIu32 " ms, margin %" PRIu32 " ms",
              kinds[plan->kind], plan->own_ids ? " with own IDs" : "",
              plan->random_ids ? " with random IDs" : "", plan->domains,
              plan->adopts ? " adopted" : "", plan->spans_locations ? 2 : 1, plan->lease_ms,
              plan->margin_ms);
    sim_trace(SIM_PLAN, "network",
              "%" PRId64 " to %" PRId64 " us each way; %u in 1000 stall for up to %" PRId64 " ms",
              plan->latency.least, plan->latency.most, plan->latency.stall_per_mille,
              plan->latency.longest_stall / SIM_MS(1));
    sim_trace(SIM_PLAN, "clients",
              "dates off by up to %" PRId64 " s, drift up to %" PRId64
              " ppm, preempted at %u in 1000 locks",
              plan->clock_spread / SIM_SECONDS(1), plan->drift_ppm, plan->preemption_per_mille);
    if (plan->hot_items > 0)
        sim_trace(SIM_PLAN, "items", "%u are hot, and %u values of the index",
                  (unsigned)plan->hot_items, (unsigned)plan->hot_extras);
}
