/* The simulator's command line. See docs/simulator.md. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "run.h"
#include "scenarios/scenarios.h"
#include "scenarios/stage.h"
#include "workload/campaign.h"

enum {
    DEFAULT_SEED_COUNT = 200,
    MAX_JOBS = 1024
};

static sim_verdict usage(void)
{
    fputs("usage: ./run sim [SCENARIO] [SEED [COUNT]] [FLAG]...\n"
          "\n"
          "  --trace       print every event\n"
          "  --log         add the library's debug log\n"
          "  --keep-going  go on after a seed fails\n"
          "  --jobs N      run this many seeds at once; by default, one for each core\n"
          "  --grace-ms N  in a scenario, servers take a request this long after its Expires\n"
          "\n"
          "Without a scenario, the seed chooses everything. The scenarios are:\n",
          stderr);
    for (const sim_scenario *scenario = sim_scenarios; scenario->name; scenario++)
        fprintf(stderr, "  %-15s %s\n", scenario->name, scenario->summary);
    return SIM_MISUSED;
}

static bool parse_number(uint64_t *out, const char *text)
{
    return sdbs__parse_u64(out, text, strlen(text));
}

static bool parse_options(sim_batch *batch, int argc, char **argv)
{
    static const struct option options[] = {
        {"trace", no_argument, NULL, 't'},          {"log", no_argument, NULL, 'l'},
        {"keep-going", no_argument, NULL, 'k'},     {"jobs", required_argument, NULL, 'j'},
        {"grace-ms", required_argument, NULL, 'g'}, {0},
    };
    uint64_t jobs = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);

    for (int letter; (letter = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (letter == '?' || (letter == 'j' && !parse_number(&jobs, optarg)) ||
            (letter == 'g' && !parse_number(&sim_stage_grace_ms, optarg)))
            return false;
        batch->traces |= letter == 't';
        batch->logs |= letter == 'l';
        batch->keeps_going |= letter == 'k';
    }
    batch->jobs = batch->traces ? 1 : (size_t)jobs;
    return jobs >= 1 && jobs <= MAX_JOBS;
}

static bool parse_operands(sim_batch *batch, char **operands)
{
    batch->seed_count = *operands ? 1 : DEFAULT_SEED_COUNT;
    for (const sim_scenario *scenario = sim_scenarios; *operands && scenario->name; scenario++) {
        if (strcmp(*operands, scenario->name) == 0) {
            batch->scenario_name = *operands++;
            batch->run = scenario->run;
            batch->prints_totals = scenario->prints_totals;
            break;
        }
    }
    if (*operands && !parse_number(&batch->first_seed, *operands++))
        return false;
    if (*operands && !parse_number(&batch->seed_count, *operands++))
        return false;
    return !*operands && batch->seed_count > 0;
}

/* A seed must give the same run whatever AWS files and variables its user has. */
static void clear_environment(void)
{
    clearenv();
    setenv("AWS_CONFIG_FILE", "/dev/null", 1);
    setenv("AWS_SHARED_CREDENTIALS_FILE", "/dev/null", 1);
}

int main(int argc, char **argv)
{
    sim_batch batch = {.run = sim_run_campaign, .first_seed = 1, .prints_totals = true};

    clear_environment();
    if (!parse_options(&batch, argc, argv) || !parse_operands(&batch, argv + optind))
        return (int)usage();
    return (int)sim_run_batch(&batch);
}
