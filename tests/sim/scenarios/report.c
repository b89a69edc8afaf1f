#include "scenarios/report.h"

#include <stdio.h>
#include <stdlib.h>

void sim_report_heading(void)
{
    printf("%-32s %9s %7s %10s %10s %10s\n", "", "done a s", "failed", "median ms", "p99 ms",
           "longest ms");
}

static bool is_in(const sim_op *op, const sim_sample *sample)
{
    return op->kind == sample->kind && op->end >= SIM_MOMENTS(sample->from) &&
           op->end < SIM_MOMENTS(sample->to) && (!sample->includes || sample->includes(op));
}

static int by_length(const void *left, const void *right)
{
    sim_time a = *(const sim_time *)left;
    sim_time b = *(const sim_time *)right;

    return (a > b) - (a < b);
}

static double in_ms(sim_time time)
{
    return (double)time / (double)SIM_MS(1);
}

sim_measures sim_measure(const sim_history *history, sim_sample sample)
{
    SIM_ARRAY(sim_time) waits = {0};
    size_t failed = 0;

    for (size_t i = 0; i < history->ops.count; i++) {
        const sim_op *op = history->ops.at[i];

        if (is_in(op, &sample)) {
            SIM_PUSH(waits, (op->end - op->start) / SIM_MOMENTS(1));
            failed += op->status < 0 && op->status != SDBS_ERR_NOT_FOUND;
        }
    }

    sim_measures found = {waits.count, failed,
                          (double)(waits.count - failed) * 1000 / in_ms(sample.to - sample.from)};
    if (waits.count > 0) {
        qsort(waits.at, waits.count, sizeof(*waits.at), by_length);
        found.median_ms = in_ms(waits.at[waits.count / 2]);
        found.p99_ms = in_ms(waits.at[waits.count * 99 / 100]);
        found.longest = waits.at[waits.count - 1];
    }
    return found;
}

sim_time sim_report(const sim_history *history, sim_sample sample)
{
    sim_measures found = sim_measure(history, sample);

    printf("%-32s %9.1f %7zu", sample.label, found.rate, found.failed);
    if (found.calls == 0)
        printf(" %10s %10s %10s\n", "-", "-", "-");
    else
        printf(" %10.0f %10.0f %10.0f\n", found.median_ms, found.p99_ms, in_ms(found.longest));
    return found.longest;
}
