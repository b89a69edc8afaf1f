/* The restore command. It reads the file twice, so that a bad one changes nothing. */
#include <inttypes.h>
#include <string.h>

#include "backup_file.h"
#include "cli.h"
#include "interrupt.h"
#include "progress.h"
#include "text.h"

typedef struct restorer {
    invocation *cli;
    input in;
    backup_reader checked; /* after the first reading; it has the shape and the count */
    sdbs_bulk *bulk;
    uint64_t stored;
    uint64_t left_out;
    sdbs_status failure;
} restorer;

/* Other code may have written an item that the counter had not reached, so this looks at each. */
static bool check_file(restorer *job)
{
    sdbs_table_shape *shape = &job->checked.shape;
    uint64_t highest = 0;
    read_result result;
    saved_item item;
    sdbs_id id;

    job->checked.in = &job->in;
    while ((result = backup_read(&job->checked, &item)) == READ_OK) {
        if (sdbs_id_parse(&id, item.id, NULL) == SDBS_OK && id.number > highest &&
            id.number < UINT64_MAX)
            highest = id.number;
        progress_count(job->checked.item_count, "items checked", job->in.source.bytes_read,
                       job->in.source.size);
    }
    if (shape->next_number > 0 && shape->next_number <= highest)
        shape->next_number = highest + 1;
    return result == READ_END;
}

/*
 * Whether the backup's items can go in this table. A restore never moves the counter: under a lower
 * one later inserts would write over them, and a higher one shows items that they could write over.
 */
static bool check_resumable(restorer *job)
{
    invocation *cli = job->cli;
    const sdbs_table_shape *saved = &job->checked.shape;
    sdbs_table_shape *now = NULL;

    if (sdbs_table_shape_of(&now, cli->table, NULL, &cli->error) < 0)
        return false;

    bool fits = strcmp(now->kind, saved->kind) == 0 && strcmp(now->key, saved->key) == 0 &&
                now->next_number == saved->next_number;
    if (!fits)
        report("table %s was not made from this backup, or has had inserts since; restore under "
               "another name, or drop it",
               cli->operands[0]);
    sdbs_table_shape_free(now);
    return fits;
}

static bool make_table(restorer *job)
{
    invocation *cli = job->cli;
    const char *name = cli->operands[0];
    const sdbs_shape_options *options =
        SDBS_SHAPE_OPTIONS(.ignore_locations = cli->flags[FLAG_NO_LOCATIONS].given);

    if (sdbs_table_open(&cli->table, cli->client, name, NULL, NULL) == SDBS_OK) {
        if (cli->flags[FLAG_RESUME].given)
            return check_resumable(job);
        report("table %s already exists; use another name or drop it, or if an earlier restore was "
               "cut short, give --resume",
               name);
        return false;
    }

    sdbs_status status =
        sdbs_table_create_shaped(cli->client, name, &job->checked.shape, options, &cli->error);
    if (status == SDBS_ERR_CONFIG && !options->ignore_locations)
        report("to put every domain at this endpoint, give --no-locations");
    return status == SDBS_OK &&
           sdbs_table_open(&cli->table, cli->client, name, NULL, &cli->error) == SDBS_OK;
}

static void leave_out(restorer *job, const char *id, const char *reason)
{
    report("left out item %s: %s", id, reason);
    job->left_out++;
}

static void on_result(const sdbs_bulk_result *result, void *data)
{
    restorer *job = data;

    if (result->status == SDBS_OK) {
        job->stored++;
    } else if (result->status == SDBS_ERR_NO_SUCH_TAG || result->status == SDBS_ERR_BAD_ID) {
        leave_out(job, result->id->text, sdbs_error_message(result->error));
    } else if (result->status != job->failure) {
        report("%s", sdbs_error_message(result->error));
        job->failure = result->status;
    }
}

/* A put would read "6d" as "6D", and stop at a NUL: either could write over another item. */
static bool is_respelled(const restorer *job, const saved_item *item)
{
    sdbs_id id;

    return strlen(item->id) != item->id_length ||
           (sdbs_table_kind_of(job->cli->table) == SDBS_TABLE_TAGGED &&
            sdbs_id_parse(&id, item->id, NULL) == SDBS_OK && strcmp(id.text, item->id) != 0);
}

/* Other code may have stored items that the table cannot address. They do not stop the rest. */
static void submit_item(restorer *job, const saved_item *item)
{
    sdbs_error *error = NULL;

    if (is_respelled(job, item))
        leave_out(job, item->id, "its name is not an ID of this table");
    else if (sdbs_bulk_put(job->bulk, item->id, item->attrs, item->attr_count, &error) < 0)
        leave_out(job, item->id, sdbs_error_message(error));
    sdbs_error_free(error);
}

static void store_items(restorer *job)
{
    backup_reader reader = {.in = &job->in};
    saved_item item;

    if (!input_rewind(&job->in) ||
        sdbs_bulk_open(&job->bulk, job->cli->table,
                       SDBS_BULK_OPTIONS(.on_result = on_result, .data = job),
                       &job->cli->error) < 0)
        return;
    while (!interrupt_came() && job->failure == SDBS_OK && backup_read(&reader, &item) == READ_OK) {
        submit_item(job, &item);
        progress_count(job->stored, "items restored", job->stored, job->checked.item_count);
    }
    sdbs_bulk_flush(job->bulk, NULL); /* each failure reaches on_result() */
    sdbs_bulk_close(job->bulk);
    backup_reader_close(&reader);
}

static bool report_outcome(const restorer *job)
{
    uint64_t total = job->checked.item_count;

    if (job->stored == total)
        report("restored %" PRIu64 " item%s", total, plural(total));
    else if (job->stored + job->left_out == total)
        report("restored %" PRIu64 " of %" PRIu64 " items; the table cannot hold the others, which "
               "are still in the backup",
               job->stored, total);
    else
        report("restored only %" PRIu64 " of %" PRIu64 " items; before anything uses table %s, run "
               "this again with --resume",
               job->stored, total, job->cli->operands[0]);
    return job->stored == total;
}

exit_code cmd_restore(invocation *cli)
{
    restorer job = {.cli = cli};
    bool ok = input_open(&job.in, cli->operands[1], &(input_options){0}) && open_client(cli) &&
              source_make_rewindable(&job.in.source) && check_file(&job) && make_table(&job);

    if (ok) {
        interrupt_catch();
        store_items(&job);
        ok = report_outcome(&job);
    }
    backup_reader_close(&job.checked);
    input_close(&job.in);
    return ok ? CLI_OK : CLI_FAILED;
}
