/* The backup command. */
#include <inttypes.h>

#include "backup_file.h"
#include "cli.h"
#include "output.h"
#include "progress.h"

static bool print_saved_items(uint64_t *count, invocation *cli)
{
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item;
    sdbs_status status = sdbs_table_scan(&cursor, cli->table, NULL, &cli->error);

    while (status == SDBS_OK && output_ok() &&
           (status = sdbs_cursor_next(&item, cursor, &cli->error)) == SDBS_OK) {
        json_t *line = backup_item(item);

        if (!line)
            break;
        output_json(line);
        ++*count;
        if (!output_is_terminal())
            progress_count(*count, "items saved", 0, 0);
    }
    sdbs_cursor_close(cursor);
    return status == SDBS_DONE;
}

/* The shape is read again at the end, for the numbers, tags and splits that came meanwhile. */
static bool print_backup(uint64_t *count, invocation *cli)
{
    sdbs_table_shape *shape = NULL;

    if (sdbs_table_shape_of(&shape, cli->table, NULL, &cli->error) < 0)
        return false;
    output_json(backup_header(cli->operands[0], shape));
    sdbs_table_shape_free(shape);

    if (!print_saved_items(count, cli) ||
        sdbs_table_shape_of(&shape, cli->table, NULL, &cli->error) < 0)
        return false;
    output_json(backup_end(*count, shape));
    sdbs_table_shape_free(shape);
    return output_flush();
}

exit_code cmd_backup(invocation *cli)
{
    uint64_t count = 0;

    if (!open_table(cli, NULL))
        return CLI_FAILED;
    if (!print_backup(&count, cli)) {
        report("the backup is incomplete, and restore will refuse it");
        return CLI_FAILED;
    }
    progress_clear();
    if (progress_is_shown()) /* under cron, success is silent */
        report("saved %" PRIu64 " item%s", count, plural(count));
    return CLI_OK;
}
