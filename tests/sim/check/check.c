#include "check/check.h"

#include <stdarg.h>
#include <stdio.h>

static sim_check_fn *const checks[] = {
    sim_check_outcomes,   sim_check_answers,  sim_check_effects,    sim_check_numbers,
    sim_check_rows,       sim_check_selects,  sim_check_counts,     sim_check_updates,
    sim_check_uniqueness, sim_check_look_ups, sim_check_duplicates,
};

void sim_check(sim_violations *found, const sim_history *history)
{
    for (size_t i = 0; i < SDBS__COUNT(checks); i++)
        checks[i](found, history);
}

void sim_violate(sim_violations *found, const char *rule, const char *subject, sim_moment at,
                 const char *format, ...)
{
    char message[1024];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    SIM_PUSH(*found, (sim_violation){rule, subject, at, sim_keep(message)});
}
