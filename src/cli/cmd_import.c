/* The import command: rows from a reader go through the bulk writer, and into the ledger. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "args.h"
#include "interrupt.h"
#include "ledger.h"
#include "output.h"
#include "row_id.h"
#include "text.h"

typedef struct importer {
    invocation *cli;
    const char *id_column;
    file_format format;
    char delimiter;
    input in;
    sdbs_bulk *bulk;
    ledger *ledger;
} importer;

static bool may_go_on(const importer *job)
{
    return !interrupt_came() && !ledger_has_failure(job->ledger) && output_ok();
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
    return may_go_on(job);
}

static bool submit_row(importer *job, const file_row *row)
{
    sdbs_error *error = NULL;
    sdbs_status status;
    bool by_name = sdbs_table_kind_of(job->cli->table) == SDBS_TABLE_HASHED;
    sdbs_id id;

    if (!sdbs_table_has_own_ids(job->cli->table))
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
    ledger_add(job->ledger, row->lines);
    ledger_advance(job->ledger);
    if (ledger_is_full(job->ledger))
        finish_writes(job);
    return true;
}

static file_format format_of_extension(const char *path)
{
    static const struct {
        const char *extension;
        file_format format;
    } known[] = {{".csv", FORMAT_CSV},
                 {".tsv", FORMAT_CSV},
                 {".jsonl", FORMAT_JSONL},
                 {".ndjson", FORMAT_JSONL},
                 {".json", FORMAT_JSONL}};
    const char *extension = strrchr(path, '.');

    for (size_t i = 0; extension && i < sizeof(known) / sizeof(*known); i++) {
        if (strcasecmp(extension, known[i].extension) == 0)
            return known[i].format;
    }
    return FORMAT_UNKNOWN;
}

static row_reader *open_reader(importer *job)
{
    char first;

    if (!input_begin(&job->in, &first))
        return NULL;
    if (job->format != FORMAT_CSV && first == '[') {
        input_fault(&job->in, 1,
                    "this is a JSON array, not JSON Lines; convert it with \"jq -c '.[]'\", "
                    "or if it is CSV, give --format csv");
        return NULL;
    }
    if (job->format == FORMAT_JSONL || (job->format == FORMAT_UNKNOWN && first == '{'))
        return jsonl_reader_open(&job->in);
    return csv_reader_open(&job->in, job->delimiter);
}

/* Returns whether the writer accepted every row of the input. */
static bool submit_rows(importer *job)
{
    row_reader *reader = open_reader(job);
    read_result result;
    file_row row;

    if (!reader)
        return false;
    /* Ctrl-C may also cut off the pipe's writer in mid-row, so check after reading. */
    do
        result = reader->next(reader, &row);
    while (result == READ_OK && may_go_on(job) && submit_row(job, &row));
    reader->close(reader);
    return result == READ_END && !interrupt_came();
}

static bool run_import(importer *job)
{
    invocation *cli = job->cli;

    if (job->id_column && !sdbs_table_has_own_ids(cli->table)) {
        report("table %s numbers its items itself; leave out --id-column", cli->operands[0]);
        return false;
    }
    job->ledger = ledger_new(cli->flags[FLAG_PRINT_IDS].given);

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
    ledger_close(job->ledger, read_everything);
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
    job->delimiter = text[0];
    job->format = FORMAT_CSV;
    return true;
}

exit_code cmd_import(invocation *cli)
{
    const char *path = cli->operands[1];
    importer job = {.cli = cli, .id_column = cli->flags[FLAG_ID_COLUMN].text};

    if (!args_format(&job.format, cli) || !parse_delimiter(&job))
        return CLI_USAGE;
    if (job.format == FORMAT_UNKNOWN)
        job.format = format_of_extension(path);

    bool ok = input_open(&job.in, path, on_idle, &job) && open_table(cli, NULL) && run_import(&job);
    input_close(&job.in);
    return ok ? CLI_OK : CLI_FAILED;
}
