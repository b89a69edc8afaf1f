/* The backup and restore commands. */
#include <inttypes.h>

#include "cli.h"
#include "import/byte_source.h"
#include "interrupt.h"
#include "output/duplicates.h"
#include "output/output.h"

static bool print_line(const char *line, size_t length, void *stream)
{
    (void)stream;
    output_json_text(line, length - 1);
    return output_ok();
}

static bool show_backup_progress(const sdbs_backup_progress *progress, void *started)
{
    *(bool *)started = true;
    if (progress->items_done > 0 && !is_terminal(STDOUT_FILENO))
        progress_count(progress->items_done, "items saved", 0, 0);
    return true;
}

static void report_left_out(const sdbs_finding *finding, void *data)
{
    (void)data;
    progress_clear();
    report("left out: %s", finding->message);
}

bool cmd_backup(invocation *cli)
{
    bool started = false;
    const sdbs_backup_options *options =
        SDBS_BACKUP_OPTIONS(.on_progress = show_backup_progress, .data = &started,
                            .on_finding = report_left_out);
    sdbs_error *error = NULL;
    uint64_t count;

    if (!open_client(cli))
        return false;

    sdbs_status status =
        sdbs_table_backup(&count, cli->client, cli->operands[0], print_line, NULL, options, &error);
    bool has_end = (status == SDBS_OK || status == SDBS_ERR_BAD_ID) && output_flush();
    bool ok = has_end && status == SDBS_OK;

    progress_clear();
    if (ok && is_terminal(STDERR_FILENO)) /* under cron, success is silent */
        report("saved %" PRIu64 " item%s", count, plural(count));
    if (!has_end && started)
        report("the backup is incomplete, and restore will refuse it");
    if (status < 0 && status != SDBS_ERR_CANCELLED) /* print_line() reports its own failure */
        report("%s", sdbs_error_message(error));
    sdbs_error_free(error);
    return ok;
}

typedef struct restorer {
    bool as_json;
    source file;
    sdbs_backup_progress progress; /* the latest */
    sdbs_status last_failure;      /* of a write, which has been reported */
} restorer;

static bool read_backup(size_t *count, char *buffer, size_t size, uint64_t offset, void *file)
{
    return (offset > 0 || source_rewind(file)) && source_read(file, buffer, size, count);
}

static bool show_restore_progress(const sdbs_backup_progress *progress, void *data)
{
    restorer *job = data;
    uint64_t done = progress->items_done;

    if (progress->step == SDBS_RESTORE_CHECKING && done > 0)
        progress_count(done, "items checked", job->file.bytes_read, job->file.size);
    else if (progress->step == SDBS_RESTORE_STORING && job->progress.step != progress->step)
        interrupt_catch();
    else if (progress->step == SDBS_RESTORE_STORING)
        progress_count(done, "items restored", done, progress->items_total);
    else if (progress->step == SDBS_RESTORE_INDEXING)
        progress_count(done, "items indexed", done, progress->items_total);
    job->progress = *progress;
    return !interrupted();
}

static void report_item_failure(const sdbs_restore_failure *failure, void *data)
{
    restorer *job = data;
    sdbs_status status = sdbs_error_status(failure->error);

    if (failure->left_out) {
        report("left out item %s: %s", failure->id, sdbs_error_message(failure->error));
    } else if (status != job->last_failure) {
        report("%s", sdbs_error_message(failure->error));
        job->last_failure = status;
    }
}

static void on_duplicate(const sdbs_duplicate *duplicate, void *data)
{
    const restorer *job = data;

    print_duplicate(duplicate, job->as_json);
}

/* Reports why a restore failed, and which flag would help. */
static void explain_failure(const invocation *cli, const restorer *job, const sdbs_error *error,
                            uint64_t stored)
{
    sdbs_status status = sdbs_error_status(error);
    sdbs_backup_step step = job->progress.step;

    if (step == SDBS_RESTORE_CREATING && status == SDBS_ERR_CONFIG &&
        !cli->flags[FLAG_NO_LOCATIONS].given)
        report("to put every domain at this endpoint, give --no-locations");
    if (step == SDBS_RESTORE_CHECKING && status == SDBS_ERR_EXISTS &&
        !cli->flags[FLAG_RESUME].given)
        report("table %s already exists; use another name or drop it, or if an earlier restore was "
               "cut short, give --resume",
               cli->operands[0]);
    else if (status != SDBS_ERR_CANCELLED && job->last_failure == SDBS_OK)
        report("%s", sdbs_error_message(error));
    if (step >= SDBS_RESTORE_STORING && status != SDBS_ERR_BAD_ID && status != SDBS_ERR_DUPLICATE)
        report("restored %s%" PRIu64 " of %" PRIu64 " items; before anything uses table %s, run "
               "this again with --resume",
               stored < job->progress.items_total ? "only " : "", stored, job->progress.items_total,
               cli->operands[0]);
}

static bool restore(const invocation *cli, restorer *job)
{
    const sdbs_restore_options *options =
        SDBS_RESTORE_OPTIONS(.input_name = job->file.name,
                             .ignore_locations = cli->flags[FLAG_NO_LOCATIONS].given,
                             .resume = cli->flags[FLAG_RESUME].given,
                             .on_progress = show_restore_progress,
                             .on_failure = report_item_failure, .data = job,
                             .domain_count = (size_t)cli->flags[FLAG_NEW_DOMAINS].number,
                             .on_duplicate = on_duplicate);
    sdbs_error *error = NULL;
    uint64_t count;
    bool ok = sdbs_table_restore(&count, cli->client, cli->operands[0], read_backup, &job->file,
                                 options, &error) == SDBS_OK;

    if (ok)
        report("restored %" PRIu64 " item%s", count, plural(count));
    else
        explain_failure(cli, job, error, count);
    sdbs_error_free(error);
    return ok;
}

bool cmd_restore(invocation *cli)
{
    restorer job = {cli->as_json};
    bool ok = source_open(&job.file, cli->operands[1], NULL) && open_client(cli) &&
              source_make_rewindable(&job.file) && restore(cli, &job);

    source_close(&job.file);
    return ok;
}
