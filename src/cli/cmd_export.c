/* The export command. */
#include "args.h"
#include "csv_writer.h"
#include "item_json.h"
#include "item_printer.h"

static bool spool_items(invocation *cli, sdbs_cursor *cursor, csv_writer *csv)
{
    const sdbs_item *item;
    sdbs_status status;

    while ((status = sdbs_cursor_next(&item, cursor, &cli->error)) == SDBS_OK) {
        json_t *json = item_to_json(item);

        if (!json || !csv_writer_add(csv, json))
            return false;
    }
    return status == SDBS_DONE;
}

static bool export_csv(invocation *cli, sdbs_cursor *cursor)
{
    csv_writer csv;
    bool ok = csv_writer_open(&csv) && spool_items(cli, cursor, &csv) && csv_writer_print(&csv);

    csv_writer_close(&csv);
    return ok;
}

exit_code cmd_export(invocation *cli)
{
    sdbs_cursor *cursor = NULL;
    file_format format;

    if (!args_format(&format, cli))
        return CLI_USAGE;
    if (format == FORMAT_CSV && cli->flags[FLAG_JSON].given) {
        usage_error(cli, "give --json or --format csv, not both");
        return CLI_USAGE;
    }
    if (!open_table(cli, NULL) || sdbs_table_scan(&cursor, cli->table, NULL, &cli->error) < 0)
        return CLI_FAILED;

    bool ok = format == FORMAT_CSV
                  ? export_csv(cli, cursor)
                  : print_items(cli, cursor, format == FORMAT_JSONL || wants_json(cli));
    sdbs_cursor_close(cursor);
    if (!ok)
        report("the export is incomplete");
    return ok ? CLI_OK : CLI_FAILED;
}
