/* The import command: it reads rows, gives them to the bulk writer and tracks their results. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "cli.h"
#include "import/row_results.h"
#include "interrupt.h"
#include "output/output.h"
#include "str.h"

typedef enum file_format {
    FORMAT_UNKNOWN,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_JSONL
} file_format;

typedef struct importer {
    invocation *cli;
    const char *id_column;
    file_format format;
    csv_dialect dialect;
    bool keeps_ids;
    bool shows_progress;
    input in;
    sdbs_bulk *bulk;
    reject_files rejects;
    row_results results;
} importer;

static bool should_continue(const importer *job)
{
    return !interrupted() && job->results.last_failure == SDBS_OK && output_ok();
}

static void show_progress(const importer *job)
{
    const source *from = &job->in.source;

    if (job->shows_progress)
        progress_count(job->results.stored, "rows stored", from->bytes_read, from->size);
}

static void finish_writes(importer *job)
{
    sdbs_bulk_flush(job->bulk, NULL); /* each failure reaches row_results_record() */
    row_results_advance(&job->results);
    output_flush();
}

/* The bulk writer has no thread, so flush it while a pipe is quiet, or rows would wait. */
static bool on_idle(void *data)
{
    importer *job = data;

    if (!interrupted())
        finish_writes(job);
    show_progress(job);
    return should_continue(job);
}

static bool is_named(const sdbs_attr *attr, const char *name)
{
    return str_compare(attr->name, attr->name_length, name, strlen(name)) == 0;
}

/* "--id-column id" means an attribute of that name, if the row has one. */
static bool uses_exported_id(const file_row *row, const char *column)
{
    for (size_t i = 0; column && i < row->attr_count; i++) {
        if (is_named(&row->attrs[i], column))
            return false;
    }
    return row->exported_id && (!column || strcmp(column, "id") == 0);
}

/* Finds the value of --id-column. */
static bool find_id_cell(sdbs_attr *out, const importer *job, const file_row *row)
{
    size_t count = 0;

    if (!job->id_column)
        return input_fault(&job->in, row->lines.first,
                           "the table was created with --own-ids or --hash; name the column "
                           "that holds its numbers or IDs with --id-column");
    for (size_t i = 0; i < row->attr_count; i++) {
        if (is_named(&row->attrs[i], job->id_column)) {
            *out = row->attrs[i];
            count++;
        }
    }
    return count == 1 ||
           input_fault(&job->in, row->lines.first,
                       "the row has %zu values named \"%s\", but --id-column needs one%s", count,
                       job->id_column, count == 0 ? "; case and spaces count in a name" : "");
}

/* Reports the library's reason for refusing a row, frees it and returns false. */
static bool refuse_row(const importer *job, const file_row *row, sdbs_error *error)
{
    input_fault(&job->in, row->lines.first, "%s", sdbs_error_message(error));
    sdbs_error_free(error);
    return false;
}

/* For a table with --own-ids: sets `out->number`. */
static bool find_number(sdbs_id *out, const importer *job, const file_row *row)
{
    sdbs_error *error = NULL;
    sdbs_attr cell = SDBS_ATTR_BYTES(NULL, "", 0);

    if (uses_exported_id(row, job->id_column))
        return sdbs_id_parse(out, row->exported_id, &error) == SDBS_OK ||
               refuse_row(job, row, error);
    return find_id_cell(&cell, job, row) &&
           (str_to_number(&out->number, cell.value, cell.value_length) ||
            input_fault(&job->in, row->lines.first,
                        "\"%s\" is \"%.*s\", but --id-column needs digits that fit 64 bits",
                        job->id_column, (int)cell.value_length, cell.value));
}

/* For a table with --hash: sets `out->text`. */
static bool find_name(sdbs_id *out, const importer *job, const file_row *row)
{
    sdbs_attr cell = SDBS_ATTR_BYTES(NULL, "", 0);

    if (uses_exported_id(row, job->id_column))
        cell = (sdbs_attr)SDBS_ATTR_BYTES(NULL, row->exported_id, strlen(row->exported_id));
    else if (!find_id_cell(&cell, job, row))
        return false;
    if (cell.value_length >= sizeof(out->text) || memchr(cell.value, '\0', cell.value_length))
        return input_fault(&job->in, row->lines.first, "an ID holds at most %d bytes, and no NUL",
                           SDBS_MAX_TEXT_BYTES);
    memcpy(out->text, cell.value, cell.value_length);
    out->text[cell.value_length] = '\0';
    return true;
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
    else if (by_name && find_name(&id, job, row))
        status = sdbs_bulk_put(job->bulk, id.text, row->attrs, row->attr_count, &error);
    else if (!by_name && find_number(&id, job, row))
        status =
            sdbs_bulk_insert_numbered(job->bulk, id.number, row->attrs, row->attr_count, &error);
    else
        return false;
    return status == SDBS_OK || refuse_row(job, row, error);
}

/* A dump made without this release may hold an updated item's version, which no write takes. */
static bool submit_without_version(importer *job, const file_row *row)
{
    file_row bare; /* not zeroed, since most of it goes unused */

    bare.lines = row->lines;
    bare.exported_id = row->exported_id;
    bare.attr_count = 0;
    for (size_t i = 0; i < row->attr_count; i++) {
        if (!is_named(&row->attrs[i], SDBS_VERSION_ATTR))
            bare.attrs[bare.attr_count++] = row->attrs[i];
    }
    return submit_row(job, &bare);
}

static bool on_row(const file_row *row, void *data)
{
    importer *job = data;

    /* Ctrl-C may cut off a pipe's writer in mid-row, so check for it after the row is read. */
    if (!should_continue(job) || !submit_without_version(job, row))
        return false;

    bool has_room = row_results_add(&job->results, row, &job->in);
    input_release(&job->in);
    show_progress(job);
    if (!has_room)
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

static bool detect_format(importer *job)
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

/* Reports what was stored, and returns whether that is everything. */
static bool finish_import(importer *job, bool read_everything)
{
    const row_results *results = &job->results;
    bool any_failed = results->last_failure < 0 || results->duplicates > 0;
    /* If nothing was stored, the input can be imported again, unless rows from a pipe failed. */
    bool needs_rejects =
        results->stored > 0 || results->any_unsure || (any_failed && !job->in.source.is_file);

    row_results_close(&job->results, read_everything);
    if (needs_rejects && !read_everything) {
        output_end(); /* the pipe's writer may be waiting for IDs */
        reject_unread(&job->rejects);
    }
    reject_files_close(&job->rejects, needs_rejects);
    return read_everything && !any_failed;
}

static bool run_import(importer *job)
{
    static const char *const extensions[] = {
        [FORMAT_CSV] = ".csv", [FORMAT_TSV] = ".tsv", [FORMAT_JSONL] = ".jsonl"};
    invocation *cli = job->cli;
    bool prints_ids = cli->flags[FLAG_PRINT_IDS].given;

    if (job->id_column && !sdbs_table_has_own_ids(cli->table))
        return FAIL("table %s numbers its items itself; leave out --id-column", cli->operands[0]);
    if (!detect_format(job))
        return FAIL("nothing was stored");

    job->rejects = (reject_files){&job->in, cli->operands[0], extensions[job->format]};
    row_results_init(&job->results, prints_ids, &job->rejects);
    job->shows_progress = !(prints_ids && is_terminal(STDOUT_FILENO));
    job->in.source.on_idle = on_idle;
    job->in.source.idle_data = job;

    const sdbs_bulk_options *options =
        SDBS_BULK_OPTIONS(.on_result = row_results_record, .data = &job->results);
    bool read_everything = false;

    if (sdbs_bulk_open(&job->bulk, cli->table, options, &cli->error) == SDBS_OK) {
        interrupt_catch();
        read_everything = job->format == FORMAT_JSONL
                              ? read_jsonl_rows(&job->in, on_row, job)
                              : read_csv_rows(&job->in, &job->dialect, on_row, job);
        if (interrupted() && !job->in.source.is_file) /* the pipe's writer may have been cut off */
            read_everything = false;
        if (interrupted())
            report("interrupted; finishing the writes under way");
        finish_writes(job);
        sdbs_bulk_close(job->bulk);
    }
    return finish_import(job, read_everything);
}

static bool parse_format(importer *job)
{
    static const char *const names[] = {
        [FORMAT_CSV] = "csv", [FORMAT_TSV] = "tsv", [FORMAT_JSONL] = "jsonl"};
    const char *name = job->cli->flags[FLAG_INPUT_FORMAT].text;

    for (file_format format = FORMAT_CSV; name && format <= FORMAT_JSONL; format++) {
        if (strcmp(name, names[format]) == 0)
            job->format = format;
    }
    return !name || job->format != FORMAT_UNKNOWN ||
           usage_error(job->cli,
                       "--format must be csv, tsv or jsonl, not \"%s\"; a dump needs none", name);
}

/* A delimiter also says that the file is CSV. */
static bool parse_delimiter(importer *job)
{
    const char *text = job->cli->flags[FLAG_DELIMITER].text;

    if (!text)
        return true;
    if (job->format == FORMAT_JSONL)
        return usage_error(job->cli, "give --delimiter or --format jsonl, not both");
    if (strcmp(text, "tab") == 0 || strcmp(text, "\\t") == 0)
        text = "\t";
    if (strlen(text) != 1 || !isascii(text[0]) || str_is_one_of(text[0], "\"\r\n"))
        return usage_error(job->cli,
                           "--delimiter must be \"tab\" or one ASCII character other than a "
                           "quote or a line break, not \"%s\"",
                           text);
    job->dialect.delimiter = text[0];
    job->format = FORMAT_CSV;
    return true;
}

bool cmd_import(invocation *cli)
{
    const char *path = cli->operands[1];
    const flag_value *flags = cli->flags;
    importer job = {.cli = cli,
                    .id_column = flags[FLAG_ID_COLUMN].text,
                    .keeps_ids = flags[FLAG_KEEP_IDS].given,
                    .dialect = {.no_quotes = flags[FLAG_NO_QUOTES].given,
                                .ragged = flags[FLAG_RAGGED].given,
                                .number_columns = flags[FLAG_NUMBER_COLUMNS].given}};

    if (!parse_format(&job) || !parse_delimiter(&job))
        return false;
    if (job.format == FORMAT_UNKNOWN)
        job.format = format_of_extension(path);

    bool ok = input_open(&job.in, path, flags[FLAG_ENCODING].text, flags[FLAG_SKIP_LINES].number) &&
              open_table(cli, NULL) && run_import(&job);
    input_close(&job.in);
    return ok;
}
