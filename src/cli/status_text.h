/* A table's status, for people to read. */
#ifndef CLI_STATUS_TEXT_H
#define CLI_STATUS_TEXT_H

#include <sdbshard/admin.h>

typedef struct status_totals {
    uint64_t items;
    uint64_t bytes;
} status_totals;

status_totals status_add_up(const sdbs_table_info *info);

const char *shard_state(const sdbs_shard_info *shard);

void status_print_text(const sdbs_table_info *info);

#endif
