/* The import command: it reads rows, gives them to the bulk writer and tracks their results. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "import/exported_csv.h"
#include "import/format.h"
#include "import/row_results.h"
#include "import/row_writer.h"
#include "interrupt.h"
#include "output/output.h"
#include "str.h"

/* The import of one file. */
typedef struct importer {
    invocation *cli;
    row_writer *writer;
    file_format format;
    csv_dialect dialect;
    bool is_exported;       /* the file is export's CSV */
    bool watches_for_marks; /* it is read as plain CSV, though nobody has said that it is */
    bool shows_progress;
    bool is_complete; /* every row was stored, or else was at fault itself */
    input in;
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
    sdbs_bulk_flush(job->writer->bulk, NULL); /* each failure reaches row_results_record() */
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

static void warn_of_marks(importer *job, const file_row *row)
{
    if (!job->watches_for_marks || row->is_bad || !csv_row_has_marks(row))
        return;
    input_fault(
        &job->in, row->lines.first,
        "warning: a cell looks like a guarded formula or a list of export's CSV, but is "
        "stored as it is; if export wrote the file, give --exported, and if not, --literal");
    job->watches_for_marks = false;
}

static bool on_row(file_row *row, void *data)
{
    importer *job = data;
    coded_attrs written;

    /* Ctrl-C may cut off a pipe's writer in mid-row, so check for it after the row is read. */
    if (!should_continue(job))
        return false;
    warn_of_marks(job, row);

    write_result result = write_row(&written, job->writer, row);
    bool goes_on =
        result == WRITE_ACCEPTED || (result == WRITE_BAD_ROW && job->results.keeps_going);

    if (goes_on) {
        bool has_room = row_results_add(&job->results, row->lines,
                                        result == WRITE_ACCEPTED ? &written : NULL, &job->in);

        input_release(&job->in);
        show_progress(job);
        if (!has_room)
            finish_writes(job);
    }
    coded_attrs_free(&written);
    return goes_on;
}

/* Decides whether a CSV is export's own. In doubt it is plain, with a warning. */
static bool find_origin(importer *job)
{
    const flag_value *flags = job->cli->flags;
    const row_writer *writer = job->writer;
    bool needs_ids = writer->keeps_ids || writer->name_as ||
                     (sdbs_table_has_own_ids(writer->table) && !writer->id_column);
    csv_origin origin;

    job->is_exported = flags[FLAG_EXPORTED].given;
    job->watches_for_marks = !job->is_exported && !flags[FLAG_LITERAL].given;
    if (!job->watches_for_marks || !csv_starts_like_export(&job->in) || job->dialect.columns ||
        job->dialect.no_quotes || flags[FLAG_ENCODING].given)
        return true;
    if (!csv_find_origin(&origin, &job->in))
        return false;
    job->is_exported = origin == CSV_MARKED || (origin == CSV_UNMARKED && needs_ids);
    job->watches_for_marks = !job->is_exported;
    job->dialect.keeps_id_column = !needs_ids; /* since the guess may be wrong */
    if (job->is_exported)
        report("%s is read as export's CSV; to store its cells as they are, give --literal",
               job->in.source.name);
    else if (origin == CSV_UNMARKED)
        report("warning: %s is read as plain CSV, so column id is an attribute and each empty cell "
               "a value; if export wrote it, give --exported, and if not, --literal",
               job->in.source.name);
    return true;
}

static bool choose_reader(importer *job)
{
    static const flag_id csv_flags[] = {FLAG_COLUMNS, FLAG_EXPORTED};

    if (!format_detect(&job->format, &job->in))
        return false;
    job->dialect.prefers_tab = job->format == FORMAT_TSV;
    if (job->format == FORMAT_CSV || job->format == FORMAT_TSV)
        return find_origin(job);
    for (size_t i = 0; i < sizeof(csv_flags) / sizeof(*csv_flags); i++) {
        if (job->cli->flags[csv_flags[i]].given)
            return FAIL("--%s is for CSV, but %s is read as %s; leave the flag out",
                        flag_specs[csv_flags[i]].name, job->in.source.name,
                        job->format == FORMAT_XML ? "XML" : "JSON");
    }
    return true;
}

static bool read_rows(importer *job)
{
    switch (job->format) {
    case FORMAT_JSONL:
        return read_jsonl_rows(&job->in, on_row, job);
    case FORMAT_JSON_DUMP:
        return read_json_dump_rows(&job->in, on_row, job);
    case FORMAT_XML:
        return read_xml_rows(&job->in, on_row, job);
    default:
        return (job->is_exported ? read_exported_csv_rows : read_csv_rows)(&job->in, &job->dialect,
                                                                           on_row, job);
    }
}

/* Reports what was stored, and returns whether that is everything. */
static bool finish_import(importer *job, bool read_everything)
{
    const row_results *results = &job->results;
    bool any_failed =
        results->last_failure < 0 || results->duplicates > 0 || results->set_aside > 0;
    /* If nothing was stored, the input can be imported again, unless rows from a pipe failed. */
    bool needs_rejects =
        results->stored > 0 || results->any_unsure || (any_failed && !job->in.source.is_file);

    row_results_close(&job->results, read_everything);
    if (needs_rejects && !read_everything) {
        output_end(); /* the pipe's writer may be waiting for IDs */
        reject_unread(&job->rejects);
    }
    reject_files_close(&job->rejects, needs_rejects);
    job->is_complete = read_everything && results->last_failure == SDBS_OK;
    return read_everything && !any_failed;
}

static bool run_import(importer *job)
{
    invocation *cli = job->cli;
    row_writer *writer = job->writer;
    bool prints_ids = cli->flags[FLAG_PRINT_IDS].given;

    if (!choose_reader(job))
        return FAIL("nothing was stored");
    /* That column is the row's own ID, and not the attribute that export has renamed. */
    if (job->is_exported && writer->id_column && strcmp(writer->id_column, "id") == 0)
        writer->id_column = NULL;

    job->rejects = (reject_files){
        &job->in, cli->operands[0], format_extension(job->format),
        job->is_exported && !cli->flags[FLAG_EXPORTED].given ? " and --exported" : ""};
    row_results_init(&job->results, prints_ids, cli->flags[FLAG_KEEP_GOING].given, &job->rejects);
    job->shows_progress = !(prints_ids && is_terminal(STDOUT_FILENO));
    job->in.source.on_idle = on_idle;
    job->in.source.idle_data = job;

    const sdbs_bulk_options *options =
        SDBS_BULK_OPTIONS(.on_result = row_results_record, .data = &job->results);
    bool read_everything = false;

    if (sdbs_bulk_open(&writer->bulk, cli->table, options, &cli->error) == SDBS_OK) {
        interrupt_catch();
        read_everything = read_rows(job);
        if (interrupted() && !job->in.source.is_file) /* the pipe's writer may have been cut off */
            read_everything = false;
        if (interrupted())
            report("interrupted; finishing the writes under way");
        finish_writes(job);
        sdbs_bulk_close(writer->bulk);
    }
    return finish_import(job, read_everything);
}

static bool open_destination(invocation *cli)
{
    return open_table(cli, NULL) &&
           (!cli->flags[FLAG_ID_COLUMN].given || sdbs_table_has_own_ids(cli->table) ||
            FAIL("table %s numbers its items itself; leave out --id-column, or use a table made "
                 "with \"sdbshard create TABLE --hash\"",
                 cli->operands[0]));
}

/* `file` is the place of its path among the operands. */
static bool import_file(importer *job, size_t file)
{
    invocation *cli = job->cli;
    row_writer *writer = job->writer;
    bool ok = input_open(&job->in, cli->operands[file], cli->flags[FLAG_ENCODING].text,
                         cli->flags[FLAG_SKIP_LINES].number) &&
              (cli->table || open_destination(cli));

    writer->table = cli->table;
    writer->id_column = cli->flags[FLAG_ID_COLUMN].text;
    writer->file = file;
    writer->in = &job->in;
    if (ok && cli->operand_count > 2)
        report("importing %s", job->in.source.name);
    ok = ok && run_import(job);
    input_close(&job->in);
    writer->in = NULL;
    return ok;
}

/* What only all the rows together can show. */
static void warn_of_rows(const invocation *cli, row_writer *writer, bool is_complete)
{
    repeat_counter *counter = &writer->repeats;

    if (!repeats_finish(counter))
        report("warning: repeated IDs could not be counted");
    else if (counter->repeats > 0)
        report("warning: %" PRIu64 " row%s the ID of an earlier row, first on line %" PRIu64
               " of %s; "
               "such a row makes no new item, but replaces the values of its names",
               counter->repeats, counter->repeats == 1 ? " repeats" : "s repeat",
               counter->first.line, cli->operands[counter->first.file]);
    if (writer->has_dropped_members)
        report("warning: some items have members beside their names and attributes, which were "
               "left out");
    if (writer->has_dropped_ids)
        report("warning: the exported items have new IDs; to keep IDs, use backup and restore, or "
               "a table made with --hash");
    for (size_t i = 0; is_complete && i < cli->codecs.count; i++) {
        if (!writer->codec_was_used[i])
            report("warning: no row has \"%.*s\", which --codec names; case and spaces count",
                   (int)cli->codecs.codecs[i].name_length, cli->codecs.codecs[i].name);
    }
}

static bool parse_format(importer *job)
{
    const char *name = job->cli->flags[FLAG_INPUT_FORMAT].text;

    job->format = name ? format_named(name) : FORMAT_UNKNOWN;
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
    const flag_value *flags = cli->flags;
    row_writer writer = {.table_name = cli->operands[0],
                         .name_as = flags[FLAG_NAME_AS].text,
                         .keeps_ids = flags[FLAG_KEEP_IDS].given,
                         .codecs = &cli->codecs};
    importer settings = {cli, &writer,
                         .dialect = {.no_quotes = flags[FLAG_NO_QUOTES].given,
                                     .ragged = flags[FLAG_RAGGED].given,
                                     .number_columns = flags[FLAG_NUMBER_COLUMNS].given,
                                     .columns = flags[FLAG_COLUMNS].text,
                                     .codecs = &cli->codecs}};
    bool ok = true, is_complete = true;

    if (!parse_format(&settings) || !parse_delimiter(&settings))
        return false;
    writer.codec_was_used = allocate(cli->codecs.count * sizeof(*writer.codec_was_used));
    for (size_t file = 1; file < cli->operand_count; file++) {
        importer job = settings;

        if (is_complete) {
            ok = import_file(&job, file) && ok;
            is_complete = job.is_complete;
        } else {
            report("not read: %s", cli->operands[file]);
        }
    }
    warn_of_rows(cli, &writer, is_complete);
    free(writer.codec_was_used);
    return ok;
}
