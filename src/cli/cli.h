/* The commands and flags, and what a command is given to run. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <sdbshard/sdbshard.h>

#include "report.h"
#include "values/binding.h"

typedef enum flag_id {
    FLAG_ENDPOINT,
    FLAG_REGION,
    FLAG_PROFILE,
    FLAG_CATALOG,
    FLAG_TIMEOUT_MS,
    FLAG_INSTANCE_ROLE,
    FLAG_NO_HEDGING,
    FLAG_VERBOSE,
    FLAG_STATS,
    FLAG_JSON,
    FLAG_TEXT,
    FLAG_HELP,
    FLAG_VERSION,
    /* The flags above are global; each of the rest belongs to the commands that list it. */
    FLAG_DOMAINS,
    FLAG_REQUESTS_PER_HOUR,
    FLAG_WRITES_PER_SECOND,
    FLAG_OWN_IDS,
    FLAG_RANDOM_IDS,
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
    FLAG_IF_EXISTS,
    FLAG_ATTRIBUTES,
    FLAG_ENCODED,
    FLAG_CODEC,
    FLAG_WHERE,
    FLAG_ARG,
    FLAG_WHERE_YES,
    FLAG_RECHECK,
    FLAG_GUARD,
    FLAG_WHERE_PRINT_IDS,
    FLAG_WHERE_DRY_RUN,
    FLAG_DROP,
    FLAG_INDEX_DOMAINS,
    FLAG_PAGE_SIZE,
    FLAG_CURSOR,
    FLAG_SINGLE_VALUED,
    FLAG_PRINT_IDS,
    FLAG_ID_COLUMN,
    FLAG_KEEP_IDS,
    FLAG_NAME_AS,
    FLAG_KEEP_GOING,
    FLAG_FORMAT,
    FLAG_NO_FORMULA_GUARD,
    FLAG_KEY_COLUMN,
    FLAG_INPUT_FORMAT,
    FLAG_ENCODING,
    FLAG_SKIP_LINES,
    FLAG_COLUMNS,
    FLAG_EXPORTED,
    FLAG_LITERAL,
    FLAG_DELIMITER,
    FLAG_NO_QUOTES,
    FLAG_RAGGED,
    FLAG_NUMBER_COLUMNS,
    FLAG_RESUME,
    FLAG_NO_LOCATIONS,
    FLAG_REPAIR,
    FLAG_YES,
    FLAG_NEW_DOMAINS,
    FLAG_TO,
    FLAG_REPLAY_MS,
    FLAG_ABORT,
    FLAG_SPLIT_TAGS,
    FLAG_MERGE,
    FLAG_WATCH,
    FLAG_AUTO_GROW,
    FLAG_DRY_RUN,
    FLAG_ACTIVE,
    FLAG_NEXT_NUMBER,
    FLAG_FROM,
    FLAG_IGNORE,
    FLAG_ALLOW_GAPS,
    FLAG_KEEP_DOMAINS,
    FLAG_CHECK_LOCATIONS,
    FLAG_CHECK,
    FLAG_ITEM,
    FLAG_FORCE,
    FLAG_COUNT
} flag_id;

/* Written as {FLAG(HASH), FLAG(YES)}. */
typedef struct flag_set {
    bool has[FLAG_COUNT];
} flag_set;

#define FLAG(name) .has[FLAG_##name] = true

static inline bool flag_is_global(flag_id id)
{
    return id < FLAG_DOMAINS;
}

typedef struct flag_spec {
    const char *name;
    const char *value_name; /* NULL if it takes no value */
    const char *help;
    uint64_t min, max; /* the range of a number; `max` is 0 for text */
    flag_set excludes;
    bool needs_where;
} flag_spec;

typedef struct invocation invocation;

/* Returns whether it succeeded. It reports a failure, or else leaves it in `cli->error`. */
typedef bool command_fn(invocation *cli);

typedef struct command_spec {
    const char *name;
    command_fn *run;
    const char *operands;
    size_t min_operands, max_operands;
    flag_set flags;
    const char *summary;
    const char *details;
    const char *example;
    const struct command_spec *with_where; /* what --where makes of it: only `run` and operands */
    const struct command_spec *actions;    /* of which the first operand picks one; ends as below */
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
    const command_spec *action;
    flag_value flags[FLAG_COUNT];
    const char **operands;
    size_t operand_count;
    const char **arguments; /* of each --arg */
    size_t argument_count;
    codec_list codecs; /* of each --codec, the other flag that may be repeated */
    bool as_json;      /* results are to be JSON lines rather than tables */
    bool bad_usage;    /* the failure is a usage error */

    binding query; /* the select or the condition, once it is read */
    sdbs_client *client;
    sdbs_table *table;
    unsigned format;   /* of the table, before the command */
    sdbs_error *error; /* for main() to report */
};

command_fn cmd_split, cmd_reshard, cmd_merge, cmd_move;
command_fn cmd_maintain, cmd_verify, cmd_check, cmd_set;
command_fn cmd_create, cmd_adopt, cmd_recover, cmd_tables, cmd_rotate, cmd_grow, cmd_drop;
command_fn cmd_insert, cmd_get, cmd_put, cmd_delete, cmd_decode, cmd_locate;
command_fn cmd_increment, cmd_put_matching, cmd_delete_matching, cmd_index, cmd_explain;
command_fn cmd_select, cmd_status, cmd_import, cmd_export, cmd_backup, cmd_restore;
command_fn cmd_domain_list, cmd_domain_create, cmd_domain_delete, cmd_domain_metadata;
command_fn cmd_domain_get, cmd_domain_put, cmd_domain_select, cmd_domain_export;

/* Redraws one line on a terminal, or else logs a line for each step. Stops after Ctrl-C. */
sdbs_split_fn show_migration_progress;

/* The same for a reading of every item. With no terminal it logs only waits and long readings. */
sdbs_census_fn show_census_progress;

/* Reports what the client, if there is one, has asked of the service. */
void report_stats(const invocation *cli);

/* Fills in the command, flags and operands. With --help or --version there may be no command. */
bool args_parse(invocation *cli, int argc, char **argv);

/* The form of the command that the flags ask for. */
const command_spec *args_form(const invocation *cli);

/* The select that the operands and flags spell. Reports a value that its codec refuses. */
bool args_query(sdbs_query *out, invocation *cli);

/* Reads a number for the flag or operand called `what`, or reports a usage error. */
bool args_number(uint64_t *out, invocation *cli, const char *what, const char *text, uint64_t min,
                 uint64_t max);

/* Reports a mistake in the command line, and where to find help. Returns false. */
bool usage_error(invocation *cli, const char *format, ...) PRINTF_LIKE(2);

/* Reports `cli->error` now, so that advice can follow it, and clears it. */
void report_failure(invocation *cli);

const char *catalog_name(const invocation *cli);

/* Prints help for one command or, with NULL, for the whole tool. */
void help_print(const command_spec *command);

/*
 * These set `client` and `table`, or else `error`. The first operand names the table.
 * Commands check their arguments first, so that a usage error needs no server.
 */
bool open_client(invocation *cli);
bool open_table(invocation *cli, const sdbs_table_options *options);

/* The same for the table that a query names. It checks the query first. */
bool open_table_of(invocation *cli, const sdbs_query *query);

#endif
