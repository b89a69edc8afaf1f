/* The import command: rows from a reader go through the bulk writer, and into the ledger. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "args.h"
#include "interrupt.h"
#include "ledger.h"
#include "output.h"
#include "progress.h"
#include "row_id.h"
#include "text.h"

typedef struct importer {
    invocation *cli;
    const char *id_column;
    file_format format;
    csv_dialect dialect;
    bool keeps_ids;
    bool shows_progress;
    input in;
    sdbs_bulk *bulk;
    ledger *ledger;
} importer;

static bool may_go_on(const importer *job)
{
    return !interrupt_came() && !ledger_has_failure(job->ledger) && output_ok();
}

static void show_progress(const importer *job)
{
    const source *from = &job->in.source;

    if (job->shows_progress)
        progress_count(ledger_stored(job->ledger), "rows stored", from->bytes_read, from->size);
}

static void finish_writes(importer *job)
{
    sdbs_bulk_flush(job->bulk, NULL); /* each failure reaches the ledger */
    ledger_advance(job->ledger);
    output_flush();
}

/* The writer works only while it is called, so a quiet pipe must not leave rows waiting. */
static bool on_idle(void *data)
{
    importer *job = data;

    if (!interrupt_came())
        finish_writes(job);
    show_progress(job);
    return may_go_on(job);
}

static bool submit_row(importer *job, const file_row *row)
{
    sdbs_error *error = NULL;
    sdbs_status status;
    bool by_name = sdbs_table_kind_of(job->cli->table) == SDBS_TABLE_HASHED;
    sdbs_id id;

    if (job->keeps_ids && !row->exported_id)
        return input_fault(&job->in, row->lines.first,
                           "--keep-ids needs lines such as export writes, with an \"id\"");
    if (job->keeps_ids)
        status = sdbs_bulk_put(job->bulk, row->exported_id, row->attrs, row->attr_count, &error);
    else if (!sdbs_table_has_own_ids(job->cli->table))
        status = sdbs_bulk_insert(job->bulk, row->attrs, row->attr_count, &error);
    else if (by_name && row_name(&id, row, job->id_column, &job->in))
        status = sdbs_bulk_put(job->bulk, id.text, row->attrs, row->attr_count, &error);
    else if (!by_name && row_number(&id.number, row, job->id_column, &job->in))
        status =
            sdbs_bulk_insert_numbered(job->bulk, id.number, row->attrs, row->attr_count, &error);
    else
        return false;

    if (status < 0) {
        input_fault(&job->in, row->lines.first, "%s", sdbs_error_message(error));
        sdbs_error_free(error);
        return false;
    }
    ledger_add(job->ledger, row, &job->in);
    input_release(&job->in);
    ledger_advance(job->ledger);
    show_progress(job);
    if (ledger_is_full(job->ledger))
        finish_writes(job);
    return true;
}

static file_format format_of_extension(const char *path)
{
    static const struct {
        const char *extension;
        file_format format;
    } known[] = {{".csv", FORMAT_CSV},     {".tsv", FORMAT_TSV},      {".tab", FORMAT_TSV},
                 {".jsonl", FORMAT_JSONL}, {".ndjson", FORMAT_JSONL}, {".json", FORMAT_JSONL}};
    const char *extension = strrchr(path, '.');

    for (size_t i = 0; extension && i < sizeof(known) / sizeof(*known); i++) {
        if (strcasecmp(extension, known[i].extension) == 0)
            return known[i].format;
    }
    return FORMAT_UNKNOWN;
}

static bool settle_format(importer *job)
{
    char first;

    if (!input_begin(&job->in, &first))
        return false;
    if (first == '[' && (job->format == FORMAT_UNKNOWN || job->format == FORMAT_JSONL))
        return input_fault(&job->in, job->in.line_number + 1,
                           "this is a JSON array, not JSON Lines; convert it with \"jq -c '.[]'\", "
                           "or if it is CSV, give --format csv");
    if (job->format == FORMAT_UNKNOWN)
        job->format = first == '{' ? FORMAT_JSONL : FORMAT_CSV;
    job->dialect.prefers_tab = job->format == FORMAT_TSV;
    return true;
}

/* Returns whether the writer accepted every row of the input. */
static bool submit_rows(importer *job)
{
    row_reader *reader = job->format == FORMAT_JSONL ? jsonl_reader_open(&job->in)
                                                     : csv_reader_open(&job->in, &job->dialect);
    read_result result;
    file_row row;

    /* Ctrl-C may also cut off the pipe's writer in mid-row, so check after reading. */
    do
        result = reader->next(reader, &row);
    while (result == READ_OK && may_go_on(job) && submit_row(job, &row));
    reader->close(reader);
    return result == READ_END && (job->in.source.is_file || !interrupt_came());
}

/* If nothing was stored, a file is its own rest, and so is a pipe that gave no row. */
static void close_account(importer *job, rest *leftovers, bool read_everything)
{
    bool needs_rest = ledger_may_have_stored(job->ledger) ||
                      (ledger_has_failure(job->ledger) && !job->in.source.is_file);

    ledger_close(job->ledger, read_everything);
    if (!needs_rest) {
        rest_discard(leftovers);
        return;
    }
    if (!read_everything) {
        output_end(); /* the pipe's writer may be waiting for IDs */
        rest_add_unread(leftovers);
    }
    rest_keep(leftovers);
}

static bool run_import(importer *job)
{
    static const char *const extensions[] = {
        [FORMAT_CSV] = ".csv", [FORMAT_TSV] = ".tsv", [FORMAT_JSONL] = ".jsonl"};
    invocation *cli = job->cli;
    bool prints_ids = cli->flags[FLAG_PRINT_IDS].given;

    if (job->id_column && !sdbs_table_has_own_ids(cli->table)) {
        report("table %s numbers its items itself; leave out --id-column", cli->operands[0]);
        return false;
    }
    if (!settle_format(job)) {
        report("nothing was stored");
        return false;
    }

    rest *leftovers = rest_new(&job->in, cli->operands[0], extensions[job->format]);
    job->ledger = ledger_new(prints_ids, leftovers);
    job->shows_progress = !(prints_ids && output_is_terminal());
    job->in.source.on_idle = on_idle;
    job->in.source.idle_data = job;

    const sdbs_bulk_options *options =
        SDBS_BULK_OPTIONS(.on_result = ledger_record, .data = job->ledger);
    bool read_everything = false;

    if (sdbs_bulk_open(&job->bulk, cli->table, options, &cli->error) == SDBS_OK) {
        interrupt_catch();
        read_everything = submit_rows(job);
        if (interrupt_came())
            report("interrupted; finishing the writes under way");
        finish_writes(job);
        sdbs_bulk_close(job->bulk);
    }

    bool ok = read_everything && !ledger_has_failure(job->ledger);
    close_account(job, leftovers, read_everything);
    return ok;
}

/* A delimiter also says that the file is CSV. */
static bool parse_delimiter(importer *job)
{
    const char *text = job->cli->flags[FLAG_DELIMITER].text;

    if (!text)
        return true;
    if (job->format == FORMAT_JSONL) {
        usage_error(job->cli, "give --delimiter or --format jsonl, not both");
        return false;
    }
    if (strcmp(text, "tab") == 0 || strcmp(text, "\\t") == 0)
        text = "\t";
    if (strlen(text) != 1 || !isascii(text[0]) || text_is_one_of(text[0], "\"\r\n")) {
        usage_error(job->cli,
                    "--delimiter must be \"tab\" or one ASCII character other than a quote or a "
                    "line break, not \"%s\"",
                    text);
        return false;
    }
    job->dialect.delimiter = text[0];
    job->format = FORMAT_CSV;
    return true;
}

exit_code cmd_import(invocation *cli)
{
    const char *path = cli->operands[1];
    const flag_value *flags = cli->flags;
    const input_options reading = {flags[FLAG_ENCODING].text, flags[FLAG_SKIP_LINES].number};
    importer job = {.cli = cli,
                    .id_column = flags[FLAG_ID_COLUMN].text,
                    .keeps_ids = flags[FLAG_KEEP_IDS].given,
                    .dialect = {.no_quotes = flags[FLAG_NO_QUOTES].given,
                                .ragged = flags[FLAG_RAGGED].given,
                                .number_columns = flags[FLAG_NUMBER_COLUMNS].given}};

    if (!args_format(&job.format, cli) || !parse_delimiter(&job))
        return CLI_USAGE;
    if (job.format == FORMAT_UNKNOWN)
        job.format = format_of_extension(path);

    bool ok = input_open(&job.in, path, &reading) && open_table(cli, NULL) && run_import(&job);
    input_close(&job.in);
    return ok ? CLI_OK : CLI_FAILED;
}
