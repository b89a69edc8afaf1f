/* The commands and flags, and what a command is given to run. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <sdbshard/sdbshard.h>

#include "report.h"

typedef enum flag_id {
    FLAG_ENDPOINT,
    FLAG_REGION,
    FLAG_PROFILE,
    FLAG_CATALOG,
    FLAG_TIMEOUT_MS,
    FLAG_JSON,
    FLAG_TEXT,
    FLAG_HELP,
    FLAG_VERSION,
    /* The flags above are global; each of the rest belongs to the commands that list it. */
    FLAG_DOMAINS,
    FLAG_REQUESTS_PER_HOUR,
    FLAG_WRITES_PER_SECOND,
    FLAG_OWN_IDS,
    FLAG_HASH,
    FLAG_HASH_BY,
    FLAG_LOCATIONS,
    FLAG_CAPACITY,
    FLAG_LEASE_MS,
    FLAG_MARGIN_MS,
    FLAG_IF_TABLE_ABSENT,
    FLAG_ID,
    FLAG_ADD,
    FLAG_IF,
    FLAG_IF_ABSENT,
    FLAG_PAGE_SIZE,
    FLAG_CURSOR,
    FLAG_PRINT_IDS,
    FLAG_ID_COLUMN,
    FLAG_KEEP_IDS,
    FLAG_FORMAT,
    FLAG_INPUT_FORMAT,
    FLAG_ENCODING,
    FLAG_SKIP_LINES,
    FLAG_DELIMITER,
    FLAG_NO_QUOTES,
    FLAG_RAGGED,
    FLAG_NUMBER_COLUMNS,
    FLAG_RESUME,
    FLAG_NO_LOCATIONS,
    FLAG_YES,
    FLAG_TO,
    FLAG_REPLAY_MS,
    FLAG_ABORT,
    FLAG_SPLIT_TAGS,
    FLAG_DRY_RUN,
    FLAG_ACTIVE,
    FLAG_NEXT_NUMBER,
    FLAG_COUNT
} flag_id;

typedef uint64_t flag_set;

#define FLAG(name) ((flag_set)1 << FLAG_##name)
#define GLOBAL_FLAGS (FLAG(DOMAINS) - 1)

static inline bool flag_set_has(flag_set set, flag_id id)
{
    return (set >> id) & 1;
}

typedef struct flag_spec {
    const char *name;
    const char *value_name; /* NULL if it takes no value */
    const char *help;
    uint64_t least, most; /* the range of a number; `most` is 0 for text */
    flag_set excludes;
} flag_spec;

typedef struct invocation invocation;
typedef exit_code command_fn(invocation *cli);

typedef struct command_spec {
    const char *name;
    command_fn *run;
    const char *operands;
    size_t least_operands, most_operands;
    flag_set flags;
    const char *summary;
    const char *details;
    const char *example;
} command_spec;

extern const flag_spec flag_specs[FLAG_COUNT];
extern const command_spec command_specs[]; /* ends with a NULL name */

typedef struct flag_value {
    bool given;
    const char *text;
    uint64_t number;
} flag_value;

/* One run of the tool. main() releases all that it holds. */
struct invocation {
    const command_spec *command;
    flag_value flags[FLAG_COUNT];
    const char **operands;
    size_t operand_count;

    sdbs_client *client;
    sdbs_table *table;
    sdbs_error *error; /* main() reports one that a command leaves here */
};

command_fn cmd_split, cmd_maintain, cmd_verify, cmd_set;
command_fn cmd_create, cmd_adopt, cmd_tables, cmd_rotate, cmd_grow, cmd_drop;
command_fn cmd_insert, cmd_get, cmd_put, cmd_delete, cmd_decode, cmd_locate;
command_fn cmd_select, cmd_status, cmd_import, cmd_export, cmd_backup, cmd_restore;

/*
 * Each fills in its namesake field, or else `error`. The table is the one that the first operand
 * names. Commands check their arguments first, so that a usage error needs no server.
 */
bool open_client(invocation *cli);
bool open_table(invocation *cli, const sdbs_table_options *options);

#endif
