#include "scenarios/figure.h"

#include <stdio.h>

#include "workload/world.h"

static bool is_met(const sim_figure *figure)
{
    switch (figure->bound) {
    case SIM_AT_LEAST:
        return figure->troubled >= figure->target;
    case SIM_AT_MOST:
        return figure->troubled <= figure->target;
    case SIM_AT_LEAST_TIMES:
        return figure->healthy > 0 && figure->troubled >= figure->target * figure->healthy;
    case SIM_AT_MOST_TIMES:
        return figure->troubled > 0 && figure->troubled <= figure->target * figure->healthy;
    default:
        return true;
    }
}

static const char *target_of(const sim_figure *figure)
{
    static const char *const bounds[] = {"", "at least", "at most", "at least", "at most"};

    if (figure->bound == SIM_NO_TARGET)
        return "none";
    return sim_format("%s %g%s", bounds[figure->bound], figure->target,
                      figure->bound >= SIM_AT_LEAST_TIMES ? " times" : "");
}

void sim_figure_report(sim_figure figure)
{
    const char *ratio =
        figure.healthy > 0 ? sim_format("%.2f", figure.troubled / figure.healthy) : "-";

    printf("| %s | %.1f | %.1f | %s | %s%s |\n", figure.what, figure.healthy, figure.troubled,
           ratio, target_of(&figure), is_met(&figure) ? "" : ", **missed**");
    if (!is_met(&figure))
        sim_violate(&world.violations, "missed target", NULL, sim_moment_now(),
                    "%s: %.1f against a healthy %.1f; the target is %s", figure.what,
                    figure.troubled, figure.healthy, target_of(&figure));
}
