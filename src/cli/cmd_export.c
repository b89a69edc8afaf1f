/* The export command. */
#include "args.h"
#include "item_printer.h"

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

    item_format as = format == FORMAT_JSONL || wants_json(cli) ? ITEMS_AS_JSON : ITEMS_AS_TABLE;
    bool ok = print_cursor(cursor, format == FORMAT_CSV ? ITEMS_AS_CSV : as, &cli->error);
    sdbs_cursor_close(cursor);
    if (!ok)
        report("the export is incomplete");
    return ok ? CLI_OK : CLI_FAILED;
}
