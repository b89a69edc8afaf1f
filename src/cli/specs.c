/* Every flag and command, and the help that is made from them. */
#include <stdio.h>

#include "cli.h"

const flag_spec flag_specs[FLAG_COUNT] = {
    [FLAG_ENDPOINT] = {"endpoint", "URL", "where to send requests (default: $AWS_ENDPOINT_URL)"},
    [FLAG_REGION] = {"region", "NAME", "use this region's endpoint (default: $AWS_REGION)"},
    [FLAG_PROFILE] = {"profile", "NAME", "use this AWS profile (default: $AWS_PROFILE)"},
    [FLAG_CATALOG] = {"catalog", "DOMAIN", "the domain that lists tables (default: sdbshard)"},
    [FLAG_TIMEOUT_MS] = {"timeout-ms", "N", "deadline for each operation (default: 60000)", 1,
                         UINT32_MAX},
    [FLAG_INSTANCE_ROLE] = {"instance-role", NULL,
                            "with no other keys, use the EC2 instance's role"},
    [FLAG_NO_HEDGING] = {"no-hedging", NULL, "do not send a read again when its reply is late"},
    [FLAG_VERBOSE] = {"verbose", NULL, "report each request, retry and change of layout"},
    [FLAG_STATS] = {"stats", NULL, "end with the requests, rows read and BoxUsage"},
    [FLAG_JSON] = {"json", NULL, "print JSON lines on a terminal too"},
    [FLAG_TEXT] = {"text", NULL, "print aligned tables in a pipe too", .excludes = {FLAG(JSON)}},
    [FLAG_HELP] = {"help", NULL, "show help"},
    [FLAG_VERSION] = {"version", NULL, "show the version"},

    [FLAG_DOMAINS] = {"domains", "N", "start with N domains (default: 1)", 1, SDBS_MAX_TAGS,
                      .excludes = {FLAG(REQUESTS_PER_HOUR)}},
    [FLAG_REQUESTS_PER_HOUR] = {"requests-per-hour", "N", "start with enough domains for this load",
                                1, UINT64_MAX},
    [FLAG_WRITES_PER_SECOND] = {"writes-per-second", "N",
                                "what that plan allows one domain (default: 25)", 1, UINT32_MAX},
    [FLAG_OWN_IDS] = {"own-ids", NULL, "you choose each item's number, not a counter"},
    [FLAG_RANDOM_IDS] = {"random-ids", NULL, "give items random numbers, which need no counter",
                         .excludes = {FLAG(OWN_IDS), FLAG(HASH)}},
    [FLAG_HASH] = {"hash", NULL, "place items by the hash of IDs that you choose",
                   .excludes = {FLAG(HASH_BY), FLAG(OWN_IDS)}},
    [FLAG_HASH_BY] = {"hash-by", "NAME", "place items by the hash of this attribute"},
    [FLAG_LOCATIONS] = {"locations", "A,B",
                        "AWS profiles that take the domains in turn; . is here"},
    [FLAG_CAPACITY] = {"capacity", "BYTES", "what a domain is taken to hold (default: 10 GB)", 1,
                       INT64_MAX},
    [FLAG_LEASE_MS] = {"lease-ms", "N", "how long clients trust the layout (default: 10000)", 2000,
                       UINT32_MAX},
    [FLAG_MARGIN_MS] = {"margin-ms", "N", "how late a write may still apply (default: 3000)", 1,
                        UINT32_MAX},
    [FLAG_IF_TABLE_ABSENT] = {"if-absent", NULL, "if the table exists, leave it and succeed"},

    [FLAG_ID] = {"id", "N", "the item's number, in a table with --own-ids", 0, UINT64_MAX},
    [FLAG_ADD] = {"add", NULL, "keep the values that the names already have"},
    [FLAG_IF] = {"if", "NAME=VALUE", "only if this is the one value of NAME",
                 .excludes = {FLAG(IF_ABSENT)}},
    [FLAG_IF_ABSENT] = {"if-absent", "NAME", "only if NAME has no value"},
    [FLAG_ATTRIBUTES] = {"attributes", NULL, "each NAME is an attribute, even if it is an ID too"},
    [FLAG_IF_EXISTS] = {"if-exists", NULL, "fail if the item is absent, and do not create it",
                        .excludes = {FLAG(IF), FLAG(IF_ABSENT)}},
    [FLAG_ENCODED] = {"encoded", NULL, "keep the number in the fixed-width form that sorts"},
    [FLAG_CODEC] = {"codec", "NAME=KIND", "NAME is stored as int, double, time or (long) text"},

    [FLAG_WHERE] = {"where", "CONDITION", "every item that matches this, in place of an ID",
                    .excludes = {FLAG(IF), FLAG(IF_ABSENT), FLAG(IF_EXISTS)}},
    [FLAG_ARG] = {"arg", "TEXT", "what the condition's next ? stands for", .needs_where = true},
    [FLAG_WHERE_YES] = {"yes", NULL, "confirm it; without this the matches are only counted",
                        .needs_where = true},
    [FLAG_RECHECK] = {"recheck", NULL, "write an item only if it matches at that moment",
                      .needs_where = true},
    [FLAG_GUARD] = {"guard", "NAME", "recheck by this attribute, if several are tested",
                    .needs_where = true},
    [FLAG_WHERE_PRINT_IDS] = {"print-ids", NULL, "print the ID of each match that is written",
                              .needs_where = true},
    [FLAG_WHERE_DRY_RUN] = {"dry-run", NULL, "go through the matches, and change nothing",
                            .needs_where = true},

    [FLAG_DROP] = {"drop", NULL, "take the index away; no item changes"},
    [FLAG_INDEX_DOMAINS] = {"domains", "N", "a power of two (default: a quarter of the table's)", 1,
                            SDBS_MAX_TAGS, .excludes = {FLAG(DROP)}},

    [FLAG_PAGE_SIZE] = {"page-size", "N", "print only N items, and the cursor for the rest", 1,
                        UINT32_MAX},
    [FLAG_CURSOR] = {"cursor", "TEXT", "go on from a cursor of the same select"},
    [FLAG_SINGLE_VALUED] = {"single-valued", NULL, "no item has two values of the sort attribute"},

    [FLAG_PRINT_IDS] = {"print-ids", NULL, "print each row's ID, in row order"},
    [FLAG_ID_COLUMN] = {"id-column", "NAME", "the numbers or IDs, for --own-ids or --hash"},
    [FLAG_KEEP_IDS] = {"keep-ids", NULL, "put exported rows back under their own IDs",
                       .excludes = {FLAG(ID_COLUMN)}},
    [FLAG_NAME_AS] = {"name-as", "NAME", "store a dump's item names as this attribute"},
    [FLAG_KEEP_GOING] = {"keep-going", NULL, "set bad rows aside in a file, and go on"},
    [FLAG_FORMAT] = {"format", "FORMAT", "jsonl, csv or dynamodb"},
    [FLAG_NO_FORMULA_GUARD] = {"no-formula-guard", NULL, "in CSV, put no ' before a formula"},
    [FLAG_KEY_COLUMN] = {"id-column", "NAME", "for dynamodb, the key's name (default: id)"},
    [FLAG_INPUT_FORMAT] = {"format", "csv|tsv|jsonl",
                           "the format (default: by the extension or text)"},
    [FLAG_ENCODING] = {"encoding", "NAME", "such as WINDOWS-1252 or UTF-16 (default: UTF-8)"},
    [FLAG_SKIP_LINES] = {"skip-lines", "N", "ignore the first N lines, such as a title", 0, 10000},
    [FLAG_COLUMNS] = {"columns", "A,B,C", "the names for a CSV that has no header"},
    [FLAG_EXPORTED] = {"exported", NULL, "export wrote this CSV, so undo its marks",
                       .excludes = {FLAG(LITERAL), FLAG(COLUMNS)}},
    [FLAG_LITERAL] = {"literal", NULL, "export did not write this CSV, however it looks"},
    [FLAG_DELIMITER] = {"delimiter", "CHAR", "what separates CSV cells: a character, or \"tab\""},
    [FLAG_NO_QUOTES] = {"no-quotes", NULL, "take quotes in cells as plain characters"},
    [FLAG_RAGGED] = {"ragged", NULL, "allow short rows, and store extra cells as column_N"},
    [FLAG_NUMBER_COLUMNS] = {"number-columns", NULL,
                             "name a repeated or unnamed column by its number"},
    [FLAG_RESUME] = {"resume", NULL, "finish a restore that was cut short"},
    [FLAG_NO_LOCATIONS] = {"no-locations", NULL, "put every domain at this endpoint"},
    [FLAG_REPAIR] = {"repair", NULL, "move misplaced items home, but overwrite nothing"},
    [FLAG_YES] = {"yes", NULL, "confirm that every item is to be deleted"},

    [FLAG_NEW_DOMAINS] = {"domains", "N", "how many it is to have; of a tagged table, active ones",
                          1, SDBS_MAX_TAGS},
    [FLAG_TO] = {"to", "LOCATION", "the AWS profile that takes the new domains; . is here"},
    [FLAG_REPLAY_MS] = {"replay-ms", "N", "copying allowed while writes are frozen (default: 1000)",
                        1, UINT32_MAX},
    [FLAG_ABORT] = {"abort", NULL, "end the split or migration under way, dead or alive",
                    .excludes = {FLAG(TO), FLAG(REPLAY_MS), FLAG(DRY_RUN)}},
    [FLAG_SPLIT_TAGS] = {"split-tags", NULL, "split full retired tags too"},
    [FLAG_MERGE] = {"merge", NULL, "merge sparse retired domains too"},
    [FLAG_WATCH] = {"watch", NULL, "keep running, until interrupted"},
    [FLAG_AUTO_GROW] = {"auto-grow", "MAX_DOMAINS", "grow while throttled, up to this; 0 is off", 0,
                        SDBS_MAX_TAGS},
    [FLAG_DRY_RUN] = {"dry-run", NULL, "say what would be done, and change nothing"},
    [FLAG_ACTIVE] = {"active", "A,C,D", "the active list, in its order"},
    [FLAG_NEXT_NUMBER] = {"next-number", "N", "the first number that has not been used", 1,
                          UINT64_MAX, .excludes = {FLAG(OWN_IDS), FLAG(RANDOM_IDS)}},
    [FLAG_FROM] = {"from", "DOMAIN,...", "adopted domains, in the order of MD5's low bits",
                   .excludes = {FLAG(ACTIVE), FLAG(NEXT_NUMBER), FLAG(HASH_BY)}},
    [FLAG_IGNORE] = {"ignore", "DOMAIN,...", "leave these domains out"},
    [FLAG_ALLOW_GAPS] = {"allow-gaps", NULL, "go on although a domain seems to be missing"},
    [FLAG_KEEP_DOMAINS] = {"keep-domains", NULL,
                           "forget the table, but keep its domains and items"},
    [FLAG_CHECK_LOCATIONS] = {"locations", "A,B", "AWS profiles to check in turn; . is here"},
    [FLAG_CHECK] = {"check", NULL, "fail, and say why, if the table needs attention"},
    [FLAG_ITEM] = {"item", "ITEM", "delete only this item, or some of its values"},
    [FLAG_FORCE] = {"force", NULL, "change even the catalog or a table's domain"},
};

#define WHERE_FLAGS                                                                             \
    FLAG(WHERE), FLAG(ARG), FLAG(WHERE_YES), FLAG(RECHECK), FLAG(GUARD), FLAG(WHERE_PRINT_IDS), \
        FLAG(WHERE_DRY_RUN)

static const command_spec put_where = {
    "put", cmd_put_matching, "TABLE --where CONDITION [--arg TEXT]... --yes NAME=VALUE...", 2,
    SIZE_MAX};
static const command_spec delete_where = {"delete", cmd_delete_matching,
                                          "TABLE --where CONDITION [--arg TEXT]... --yes", 1, 1};

#define EXPORT_FLAGS FLAG(FORMAT), FLAG(NO_FORMULA_GUARD), FLAG(KEY_COLUMN), FLAG(CODEC)

static const command_spec domain_actions[] = {
    {"list", cmd_domain_list, "", 0, 0},
    {"create", cmd_domain_create, "DOMAIN", 1, 1, {FLAG(FORCE)}},
    {"delete",
     cmd_domain_delete,
     "DOMAIN [--item ITEM [NAME[=VALUE]...]] --yes",
     1,
     SIZE_MAX,
     {FLAG(ITEM), FLAG(YES), FLAG(DRY_RUN), FLAG(FORCE), FLAG(CODEC)}},
    {"metadata", cmd_domain_metadata, "DOMAIN", 1, 1},
    {"get", cmd_domain_get, "DOMAIN ITEM [NAME...]", 2, SIZE_MAX, {FLAG(CODEC)}},
    {"put",
     cmd_domain_put,
     "DOMAIN ITEM NAME=VALUE...",
     3,
     SIZE_MAX,
     {FLAG(ADD), FLAG(FORCE), FLAG(CODEC)}},
    {"select", cmd_domain_select, "EXPRESSION [ARGUMENT...]", 1, SIZE_MAX, {FLAG(CODEC)}},
    {"export", cmd_domain_export, "DOMAIN", 1, 1, {EXPORT_FLAGS}},
    {NULL},
};

const command_spec command_specs[] = {
    {"create",
     cmd_create,
     "TABLE",
     1,
     1,
     {FLAG(DOMAINS), FLAG(REQUESTS_PER_HOUR), FLAG(WRITES_PER_SECOND), FLAG(OWN_IDS),
      FLAG(RANDOM_IDS), FLAG(HASH), FLAG(HASH_BY), FLAG(LOCATIONS), FLAG(CAPACITY), FLAG(LEASE_MS),
      FLAG(MARGIN_MS), FLAG(IF_TABLE_ABSENT)},
     .summary = "Create a table",
     .details = "Its domains are TABLE_A, TABLE_B and so on. It fails if the table exists.",
     .example = "create users --requests-per-hour 270000"},

    {"insert",
     cmd_insert,
     "TABLE NAME=VALUE...",
     2,
     SIZE_MAX,
     {FLAG(ID), FLAG(CODEC)},
     .summary = "Store a new item and print its ID",
     .details = "A pair splits at its first \"=\". Repeat a name to give it several values.",
     .example = "insert users name=Ada language=en language=fr"},

    {"get",
     cmd_get,
     "TABLE ID [NAME...]",
     2,
     SIZE_MAX,
     {FLAG(CODEC)},
     .summary = "Print an item",
     .details = "With names, it prints only those attributes. An absent item is a failure.",
     .example = "get users 6D name"},

    {"put",
     cmd_put,
     "TABLE ID NAME=VALUE...",
     3,
     SIZE_MAX,
     {FLAG(ADD), FLAG(IF), FLAG(IF_ABSENT), FLAG(IF_EXISTS), FLAG(CODEC), WHERE_FLAGS},
     .summary = "Change an item, or every item that matches",
     .details = "It replaces the values of the given names, and leaves other names alone.\n"
                "With --where, an item that is deleted meanwhile may come back, unless you\n"
                "give --recheck, which takes a request for each item.",
     .example = "put users 6D city=Paris version=2 --if version=1",
     .with_where = &put_where},

    {"delete",
     cmd_delete,
     "TABLE ID [NAME[=VALUE]...]",
     2,
     SIZE_MAX,
     {FLAG(IF), FLAG(IF_ABSENT), FLAG(ATTRIBUTES), FLAG(CODEC), WHERE_FLAGS},
     .summary = "Delete an item, some of its values, or every item that matches",
     .details = "NAME deletes all the values of that name, and NAME=VALUE just one.\n"
                "With neither, the whole item goes. It takes one ID.\n"
                "With --where, an item that stops matching meanwhile may still go, unless you\n"
                "give --recheck, which takes a request for each item.",
     .example = "delete users 6D language=fr",
     .with_where = &delete_where},

    {"increment",
     cmd_increment,
     "TABLE ID NAME [BY]",
     3,
     4,
     {FLAG(IF_EXISTS), FLAG(ENCODED)},
     .summary = "Add to a number exactly once, and print the new value",
     .details = "BY is 1 by default, and may be negative. An absent NAME counts as 0.\n"
                "Do not put to an attribute while others increment it: the put can be lost.",
     .example = "increment photos 6D views"},

    {"decode", cmd_decode, "ID", 1, 1, .summary = "Print the number and the tag or key of an ID",
     .details = "It works offline, with no endpoint or keys.", .example = "decode 6D"},

    {"locate", cmd_locate, "TABLE ID", 2, 2, .summary = "Print the domain that owns an ID",
     .details = "The item need not exist.", .example = "locate users 6D"},

    {"select",
     cmd_select,
     "EXPRESSION [ARGUMENT...]",
     1,
     SIZE_MAX,
     {FLAG(PAGE_SIZE), FLAG(CURSOR), FLAG(SINGLE_VALUED), FLAG(CODEC)},
     .summary = "Query all the domains of a table as one",
     .details =
         "It takes SimpleDB's language, with the table after \"from\". \"limit\" is a total.\n"
         "Each ? stands for the next argument, which is text whatever it holds.",
     .example = "select \"select name from users where city = ? limit 10\" Paris"},

    {"explain",
     cmd_explain,
     "EXPRESSION [ARGUMENT...]",
     1,
     SIZE_MAX,
     {FLAG(PAGE_SIZE), FLAG(CURSOR), FLAG(SINGLE_VALUED), FLAG(CODEC)},
     .summary = "Show which domains a select would ask what",
     .details = "It also says whether an index would serve. It reads no item.",
     .example = "explain \"select * from users where email = ?\" ada@example.com"},

    {"index",
     cmd_index,
     "TABLE NAME",
     2,
     2,
     {FLAG(DROP), FLAG(INDEX_DOMAINS), FLAG(DRY_RUN)},
     .summary = "Make an attribute unique, and quick to look up",
     .details =
         "The table stays in use, and no item changes. If items share a value, it lists them\n"
         "and fails: change them, and run it again. Release 0.1 cannot use the table.",
     .example = "index users email"},

    {"import",
     cmd_import,
     "TABLE FILE...",
     2,
     SIZE_MAX,
     {FLAG(PRINT_IDS), FLAG(ID_COLUMN), FLAG(KEEP_IDS), FLAG(NAME_AS), FLAG(KEEP_GOING),
      FLAG(CODEC), FLAG(INPUT_FORMAT), FLAG(ENCODING), FLAG(SKIP_LINES), FLAG(COLUMNS),
      FLAG(EXPORTED), FLAG(LITERAL), FLAG(DELIMITER), FLAG(NO_QUOTES), FLAG(RAGGED),
      FLAG(NUMBER_COLUMNS)},
     .summary = "Store each row of a file, or each item of a dump",
     .details = "FILE is CSV, TSV or JSON Lines, or a dump by SimpleDB's export to S3, the AWS\n"
                "CLI, sdbadmin, SdbNavigator or DynamoDB; \"-\" is standard input. A dump keeps\n"
                "its item names in a table made with --hash.\n"
                "After a bad row, a failed write or Ctrl-C, it says which rows were stored,\n"
                "and leaves the others in a file to import. It goes on past a row that an index\n"
                "refuses as a duplicate, which it reports and leaves there too.",
     .example = "import users users.csv --print-ids > ids.txt"},

    {"export",
     cmd_export,
     "TABLE",
     1,
     1,
     {EXPORT_FLAGS},
     .summary = "Print every item",
     .details = "In a pipe it prints JSON Lines, which import reads back, as it does CSV.\n"
                "--format dynamodb writes the JSON that DynamoDB imports from S3.",
     .example = "export users > users.jsonl"},

    {"backup", cmd_backup, "TABLE", 1, 1, .summary = "Print a table in the form that restore reads",
     .details = "The table may stay in use. An item written meanwhile may or may not be saved.",
     .example = "backup users > users.backup"},

    {"restore",
     cmd_restore,
     "TABLE FILE",
     2,
     2,
     {FLAG(NEW_DOMAINS), FLAG(RESUME), FLAG(NO_LOCATIONS)},
     .summary = "Create a table from a backup, with the same IDs",
     .details = "It checks the whole file first; \"-\" is standard input.\n"
                "The name need not be that of the table that was saved.",
     .example = "restore users users.backup"},

    {"status",
     cmd_status,
     "TABLE",
     1,
     1,
     {FLAG(CHECK)},
     .summary = "Show a table's domains and indexes, and how full they are",
     .details = "New items go to the active domains. Retired ones stay readable and writable.\n"
                "--check is for monitoring: it fails if a domain is missing or nearly full, a\n"
                "migration is dead, or an index or a restore is unfinished.",
     .example = "status users"},

    {"tables", cmd_tables, "", 0, 0, .summary = "List the tables",
     .details = "These are the tables of one catalog; --catalog picks another.",
     .example = "tables"},

    {"grow", cmd_grow, "TABLE [N]", 1, 2, .summary = "Add active domains",
     .details = "It adds N of them, or one. No item moves.", .example = "grow users 2"},

    {"rotate", cmd_rotate, "TABLE TAG", 2, 2, .summary = "Retire a domain and add a new one",
     .details = "Its items stay where they are. A domain that fills up is rotated by itself.",
     .example = "rotate users B"},

    {"split",
     cmd_split,
     "TABLE [DOMAIN]",
     1,
     2,
     {FLAG(TO), FLAG(REPLAY_MS), FLAG(ABORT), FLAG(DRY_RUN)},
     .summary = "Move half of a domain's items to a new domain",
     .details = "IDs stay the same, and the table stays in use. Ctrl-C aborts it.\n"
                "After a tag is split, all code that uses the table must use this library.",
     .example = "split photos photos_A"},

    {"reshard",
     cmd_reshard,
     "TABLE",
     1,
     1,
     {FLAG(NEW_DOMAINS), FLAG(TO), FLAG(REPLAY_MS), FLAG(DRY_RUN)},
     .summary = "Spread a table over more domains, or fewer",
     .details = "A hashed table's items are copied to new domains. IDs stay the same, and the\n"
                "table stays in use. Ctrl-C aborts it. A tagged table only gains or retires tags.",
     .example = "reshard users --domains 8 --dry-run"},

    {"merge",
     cmd_merge,
     "TABLE DOMAIN DOMAIN...",
     3,
     SIZE_MAX,
     {FLAG(TO), FLAG(REPLAY_MS), FLAG(DRY_RUN)},
     .summary = "Merge domains into one new domain",
     .details = "IDs stay the same, and the table stays in use. Ctrl-C aborts it.\n"
                "Afterwards, all code that uses the table must use this library.",
     .example = "merge users users_A users_B"},

    {"move",
     cmd_move,
     "TABLE [DOMAIN...]",
     1,
     SIZE_MAX,
     {FLAG(TO), FLAG(REPLAY_MS), FLAG(DRY_RUN)},
     .summary = "Move a table, or some of its domains, to another location",
     .details = "IDs stay the same, and the table stays in use. Ctrl-C aborts it.\n"
                "The catalog stays where it is.",
     .example = "move users --to eu"},

    {"maintain",
     cmd_maintain,
     "TABLE",
     1,
     1,
     {FLAG(SPLIT_TAGS), FLAG(MERGE), FLAG(WATCH), FLAG(DRY_RUN)},
     .summary = "Retire or split the domains that are nearly full, and tidy up",
     .details = "It makes one pass, and is safe to run from cron on several hosts at once.\n"
                "With --watch it makes one every minute, and reshards a hashed table that has\n"
                "--auto-grow as soon as it stays throttled. Release 0.1 cannot use a table\n"
                "that has been merged or resharded.",
     .example = "maintain users --dry-run"},

    {"verify",
     cmd_verify,
     "TABLE",
     1,
     1,
     {FLAG(REPAIR), FLAG(DRY_RUN)},
     .summary = "Check that every item, domain and index is in order",
     .details = "It reads every ID, and fails if a fault remains. Only --repair changes anything.",
     .example = "verify users"},

    {"check",
     cmd_check,
     "[TABLE]",
     0,
     1,
     {FLAG(CHECK_LOCATIONS)},
     .summary = "Try the endpoint for each thing that the library assumes",
     .details = "It makes and deletes one scratch domain, and fails unless everything holds.\n"
                "TABLE only starts that domain's name, so that the table's IAM policy covers it.",
     .example = "check users"},

    {"set",
     cmd_set,
     "TABLE",
     1,
     1,
     {FLAG(CAPACITY), FLAG(LEASE_MS), FLAG(MARGIN_MS), FLAG(AUTO_GROW)},
     .summary = "Change a table's settings",
     .details =
         "A setting that you leave out keeps its value; the defaults are create's.\n"
         "It then waits for other clients' leases to end: 13 seconds, by default.\n"
         "A long lease rides out an outage of the catalog, but release 0.1 cannot use the table.\n"
         "With --auto-grow, a tagged table's writers add domains; a hashed one needs maintain "
         "--watch.",
     .example = "set users --margin-ms 5000"},

    {"adopt",
     cmd_adopt,
     "TABLE",
     1,
     1,
     {FLAG(HASH), FLAG(FROM), FLAG(DRY_RUN), FLAG(ACTIVE), FLAG(NEXT_NUMBER), FLAG(OWN_IDS),
      FLAG(RANDOM_IDS), FLAG(LOCATIONS), FLAG(CAPACITY), FLAG(LEASE_MS), FLAG(MARGIN_MS)},
     .summary = "Make a table of domains that other code has written",
     .details = "With --hash, any one domain, or 2, 4, 8... that share items out by MD5.\n"
                "With --active, the tagged domains TABLE_A, TABLE_B and so on: stop the other\n"
                "code's inserts first. It reads every name, and changes no item.",
     .example = "adopt users --hash --from customers"},

    {"recover",
     cmd_recover,
     "TABLE",
     1,
     1,
     {FLAG(HASH), FLAG(HASH_BY), FLAG(FROM), FLAG(IGNORE), FLAG(ALLOW_GAPS), FLAG(DRY_RUN),
      FLAG(ACTIVE), FLAG(NEXT_NUMBER), FLAG(OWN_IDS), FLAG(RANDOM_IDS), FLAG(LOCATIONS),
      FLAG(CAPACITY), FLAG(LEASE_MS), FLAG(MARGIN_MS)},
     .summary = "Rebuild a lost or damaged layout and counter from the items",
     .details = "Give the flags that the table was created with, and all its locations.\n"
                "It waits for old clients' leases to end, reads every name, and changes no item.",
     .example = "recover users --dry-run"},

    {"drop",
     cmd_drop,
     "TABLE",
     1,
     1,
     {FLAG(YES), FLAG(KEEP_DOMAINS)},
     .summary = "Delete a table, with all its items and indexes",
     .details = "It first waits for other clients' leases to end: 13 seconds, by default.\n"
                "If it is cut short, run it again. Indexes are deleted even with --keep-domains.",
     .example = "drop users --yes"},

    {"domain",
     NULL,
     "list|create|delete|metadata|get|put|select|export ...",
     1,
     SIZE_MAX,
     {FLAG(ADD), FLAG(ITEM), FLAG(YES), FLAG(DRY_RUN), FLAG(FORCE), EXPORT_FLAGS},
     .summary = "Work with plain SimpleDB domains",
     .details = "list also says how many the account holds. Reads are consistent, put replaces,\n"
                "and \"limit\" is a total, as for tables. Only --force changes the catalog or a\n"
                "table's domain. For a domain at a table's location, give its --profile.",
     .example = "domain select \"select * from orders where size = ?\" M",
     .actions = domain_actions},

    {NULL},
};

/* Prints nothing if the set is empty. With no set, it prints the global flags. */
static void print_flags(const char *title, const flag_set *set)
{
    for (flag_id id = 0; id < FLAG_COUNT; id++) {
        const flag_spec *flag = &flag_specs[id];
        char usage[64];

        if (set ? !set->has[id] : !flag_is_global(id))
            continue;
        if (title)
            printf("\n%s:\n", title);
        title = NULL;
        snprintf(usage, sizeof(usage), "--%s %s", flag->name,
                 flag->value_name ? flag->value_name : "");
        printf("  %-23s%s\n", usage, flag->help);
    }
}

static void print_overview(void)
{
    puts("Usage: sdbshard COMMAND [ARGUMENT...] [FLAG...]\n\n"
         "Use many Amazon SimpleDB domains as one table.\n\n"
         "Commands:");
    for (const command_spec *command = command_specs; command->name; command++)
        printf("  %-11s%s\n", command->name, command->summary);
    print_flags("Global flags", NULL);
    puts("\nKeys come from AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN,\n"
         "or else from the AWS profile.\n"
         "The exit code is 0 for success, 1 for failure and 2 for a usage error.\n"
         "\"sdbshard COMMAND --help\" explains a command, with an example.");
}

void help_print(const command_spec *command)
{
    if (!command) {
        print_overview();
        return;
    }
    printf("Usage: sdbshard %s%s%s [FLAG...]\n", command->name, *command->operands ? " " : "",
           command->operands);
    if (command->with_where)
        printf("   or: sdbshard %s %s\n", command->name, command->with_where->operands);
    for (const command_spec *action = command->actions; action && action->name; action++)
        printf("       sdbshard %s %s%s%s\n", command->name, action->name,
               *action->operands ? " " : "", action->operands);
    printf("\n%s.\n%s\n", command->summary, command->details);
    print_flags("Flags", &command->flags);
    print_flags("Global flags", NULL);
    printf("\nExample:\n  sdbshard %s\n", command->example);
}
