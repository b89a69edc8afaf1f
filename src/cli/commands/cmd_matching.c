/* delete --where and put --where: writes to every item that matches a condition. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands/pairs.h"
#include "interrupt.h"
#include "output/output.h"

typedef struct matching_job {
    invocation *cli;
    const sdbs_attr *attrs; /* NULL for a delete */
    size_t attr_count;
    bool is_dry_run;
    bool is_unconfirmed;
    bool prints_ids;
    bool has_counted;
} matching_job;

static const char *verb(const matching_job *job)
{
    if (job->is_dry_run || job->is_unconfirmed)
        return job->attrs ? "would change" : "would delete";
    return job->attrs ? "changed" : "deleted";
}

static bool on_progress(const sdbs_matching_totals *totals, void *data)
{
    matching_job *job = data;
    uint64_t done = totals->written + totals->spared + totals->refused;
    bool is_first = !job->has_counted;

    job->has_counted = true;
    if (job->is_unconfirmed)
        return false;
    if (is_first) {
        interrupt_catch();
        report("%" PRIu64 " item%s", totals->counted,
               totals->counted == 1 ? " matches" : "s match");
    }
    if (!(job->prints_ids && is_terminal(STDOUT_FILENO)))
        progress_count(done, "items", done, totals->counted);
    return !interrupted() && output_ok();
}

static void print_id(const char *id, void *data)
{
    (void)data;
    output_id(id);
}

static void print_totals(const matching_job *job, const sdbs_matching_totals *totals)
{
    char line[192];
    int used = snprintf(line, sizeof(line), "%s %" PRIu64 " item%s", verb(job), totals->written,
                        plural(totals->written));

    if (totals->spared > 0)
        snprintf(line + used, sizeof(line) - (size_t)used,
                 ", and left %" PRIu64 " that no longer matched", totals->spared);
    progress_clear();
    if (job->prints_ids)
        report("%s", line);
    else if (!job->cli->as_json)
        puts(line);
    else
        output_json(json_pack("{s:o, s:o, s:o, s:o}", "counted", number_to_json(totals->counted),
                              "written", number_to_json(totals->written), "spared",
                              number_to_json(totals->spared), "refused",
                              number_to_json(totals->refused)));
    output_flush();
}

/* Reports `cli->error`, and what it leaves to do. Returns false. */
static bool explain_failure(const matching_job *job)
{
    invocation *cli = job->cli;
    sdbs_status status = sdbs_error_status(cli->error);
    bool is_cut_short = sdbs_error_may_have_applied(cli->error) && status != SDBS_ERR_CANCELLED &&
                        status != SDBS_ERR_CONDITION && status != SDBS_ERR_DUPLICATE;

    report_failure(cli);
    if (is_cut_short)
        report("more items may have been %s; run the command again to do the rest", verb(job));
    return false;
}

static bool write_matches(matching_job *job)
{
    invocation *cli = job->cli;
    const flag_value *flags = cli->flags;
    /* It settles, since a lost attempt could otherwise apply after the user's next command. */
    const sdbs_matching *matching = SDBS_MATCHING(
        cli->query.expression, cli->query.arguments, cli->query.argument_count,
        .recheck = flags[FLAG_RECHECK].given, .guard = flags[FLAG_GUARD].text,
        .dry_run = job->is_dry_run, .settle = true,
        .mode = flags[FLAG_ADD].given ? SDBS_PUT_ADD : SDBS_PUT_DEFAULT, .on_progress = on_progress,
        .on_written = job->prints_ids ? print_id : NULL, .data = job);
    sdbs_matching_totals totals;
    sdbs_status status =
        job->attrs ? sdbs_table_put_matching(&totals, cli->table, matching, job->attrs,
                                             job->attr_count, &cli->error)
                   : sdbs_table_delete_matching(&totals, cli->table, matching, &cli->error);

    if (job->is_unconfirmed && status == SDBS_ERR_CANCELLED) {
        sdbs_error_free(cli->error);
        cli->error = NULL;
        return usage_error(cli, "this %s %" PRIu64 " item%s of table %s; add --yes to confirm",
                           verb(job), totals.counted, plural(totals.counted), cli->operands[0]);
    }
    if (job->has_counted)
        print_totals(job, &totals);
    if (status < 0)
        return explain_failure(job);
    if (job->is_dry_run)
        report("this was a dry run, which changed nothing");
    return true;
}

/* With a misspelt codec, a plain number would be compared with encoded ones. */
static bool check_codecs(const matching_job *job)
{
    const codec_list *codecs = &job->cli->codecs;
    bool is_used = codecs->count == 0 || job->cli->query.uses_codec;

    for (size_t i = 0; !is_used && i < job->attr_count; i++)
        is_used = codec_of(codecs, job->attrs[i].name, job->attrs[i].name_length) != CODEC_NONE;
    return is_used || usage_error(job->cli,
                                  "--codec names \"%.*s\", which this command neither compares nor "
                                  "sets, so nothing was changed; mend the name, or leave it out",
                                  (int)codecs->codecs[0].name_length, codecs->codecs[0].name);
}

static bool run_matching(invocation *cli, const sdbs_attr *attrs, size_t attr_count)
{
    bool is_dry_run = cli->flags[FLAG_WHERE_DRY_RUN].given;
    matching_job job = {cli,
                        attrs,
                        attr_count,
                        is_dry_run,
                        .is_unconfirmed = !is_dry_run && !cli->flags[FLAG_WHERE_YES].given,
                        .prints_ids = cli->flags[FLAG_WHERE_PRINT_IDS].given};

    return binding_make(&cli->query, BIND_FOR_TABLE, &cli->codecs, cli->flags[FLAG_WHERE].text,
                        cli->arguments, cli->argument_count) &&
           check_codecs(&job) && open_table(cli, NULL) && write_matches(&job);
}

bool cmd_put_matching(invocation *cli)
{
    coded_attrs pairs;
    bool ok = parse_pairs(&pairs, cli, 1, true) && run_matching(cli, pairs.attrs, pairs.count);

    coded_attrs_free(&pairs);
    return ok;
}

bool cmd_delete_matching(invocation *cli)
{
    return run_matching(cli, NULL, 0);
}
