/*
 * Parsing the command line. getopt_long() does not fit: it takes abbreviations, which a new flag
 * could make ambiguous, and the flags depend on the command.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"
#include "str.h"

bool usage_error(invocation *cli, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vreport("", format, args);
    va_end(args);
    if (cli->command)
        fprintf(stderr, "Try \"sdbshard %s --help\".\n", cli->command->name);
    else
        fputs("Try \"sdbshard --help\".\n", stderr);
    cli->bad_usage = true;
    return false;
}

bool args_number(uint64_t *out, invocation *cli, const char *what, const char *text, uint64_t min,
                 uint64_t max)
{
    if (str_to_number(out, text, strlen(text)) && *out >= min && *out <= max)
        return true;
    return usage_error(cli, "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
                       what, min, max, text);
}

void report_failure(invocation *cli)
{
    report_and_free(cli->error);
    cli->error = NULL;
}

const char *catalog_name(const invocation *cli)
{
    return cli->flags[FLAG_CATALOG].given ? cli->flags[FLAG_CATALOG].text : "sdbshard";
}

const command_spec *args_form(const invocation *cli)
{
    if (cli->action)
        return cli->action;
    return cli->flags[FLAG_WHERE].given ? cli->command->with_where : cli->command;
}

bool args_query(sdbs_query *out, invocation *cli)
{
    binding *query = &cli->query;

    if (!binding_make(query, BIND_FOR_TABLE, &cli->codecs, cli->operands[0], cli->operands + 1,
                      cli->operand_count - 1))
        return false;
    *out = *SDBS_QUERY(query->expression, query->arguments, query->argument_count,
                       .resume = cli->flags[FLAG_CURSOR].text,
                       .page_size = (size_t)cli->flags[FLAG_PAGE_SIZE].number,
                       .single_valued = cli->flags[FLAG_SINGLE_VALUED].given);
    return true;
}

/* The global flag, or one of `set` or with no set any, that a word such as "--name=value" spells.
 */
static flag_id find_flag(const char *word, const flag_set *set)
{
    if (strncmp(word, "--", 2) != 0)
        return FLAG_COUNT;
    for (flag_id id = 0; id < FLAG_COUNT; id++) {
        const char *name = flag_specs[id].name;

        if ((!set || set->has[id] || flag_is_global(id)) &&
            str_compare(word + 2, strcspn(word + 2, "="), name, strlen(name)) == 0)
            return id;
    }
    return FLAG_COUNT;
}

static bool refuse_flag(invocation *cli, const char *word)
{
    int length = (int)strcspn(word, "="); /* its value might be a secret */

    if (find_flag(word, NULL) == FLAG_COUNT)
        return usage_error(cli, "unknown flag %.*s%s", length, word,
                           word[1] == '-' ? "" : "; if it is an argument, put -- before it");
    if (cli->command)
        return usage_error(cli, "%.*s does not apply to %s", length, word, cli->command->name);
    return usage_error(cli, "%.*s must come after its command", length, word);
}

static bool add_codec(invocation *cli, const char *text)
{
    codec added;

    if (!codec_parse(&added, text))
        return usage_error(
            cli, "--codec takes NAME=int, NAME=double, NAME=time or NAME=text, not \"%s\"", text);
    if (codec_of(&cli->codecs, added.name, added.name_length) != CODEC_NONE)
        return usage_error(cli, "\"%.*s\" is given two codecs", (int)added.name_length, text);
    cli->codecs.codecs[cli->codecs.count++] = added;
    return true;
}

static bool set_flag(invocation *cli, flag_id id, const char *text)
{
    const flag_spec *flag = &flag_specs[id];
    flag_value *value = &cli->flags[id];
    char spelling[32];

    snprintf(spelling, sizeof(spelling), "--%s", flag->name);
    if (id == FLAG_CODEC && text && !add_codec(cli, text))
        return false;
    if (id == FLAG_ARG)
        cli->arguments[cli->argument_count++] = text;
    else if (value->given && text && id != FLAG_CODEC)
        return usage_error(cli, "%s is given twice", spelling);
    *value = (flag_value){.given = true, .text = text};
    return !text || flag->max == 0 ||
           args_number(&value->number, cli, spelling, text, flag->min, flag->max);
}

/* Parses the flag at `argv[*at]`, and moves on to its value if that is the next word. */
static bool parse_flag(invocation *cli, char *const *argv, int *at)
{
    const char *word = strcmp(argv[*at], "-h") == 0 ? "--help" : argv[*at];
    const char *equals = strchr(word, '=');
    flag_id id = find_flag(word, cli->command ? &cli->command->flags : &(flag_set){0});

    if (id == FLAG_COUNT)
        return refuse_flag(cli, word);

    const flag_spec *flag = &flag_specs[id];
    if (!flag->value_name)
        return equals ? usage_error(cli, "--%s takes no value", flag->name)
                      : set_flag(cli, id, NULL);

    const char *value = equals ? equals + 1 : argv[++*at]; /* argv ends with NULL */
    if (!value || (*value == '\0' && id != FLAG_ARG))
        return usage_error(cli, "--%s needs a value: %s", flag->name, flag->value_name);
    return set_flag(cli, id, value);
}

static const command_spec *find_command(const command_spec *commands, const char *name)
{
    while (commands->name && strcmp(commands->name, name) != 0)
        commands++;
    return commands->name ? commands : NULL;
}

/* The first word that is not a flag is the command. Any action follows, and then the operands. */
static bool parse_word(invocation *cli, const char *word)
{
    if (cli->command && cli->command->actions && !cli->action) {
        cli->action = find_command(cli->command->actions, word);
        return cli->action || usage_error(cli, "%s has no action \"%s\"", cli->command->name, word);
    }
    if (cli->command) {
        cli->operands[cli->operand_count++] = word;
        return true;
    }
    if (strcmp(word, "help") == 0)
        return set_flag(cli, FLAG_HELP, NULL);
    cli->command = find_command(command_specs, word);
    return cli->command || usage_error(cli, "unknown command \"%s\"", word);
}

static bool check_exclusions(invocation *cli)
{
    for (flag_id id = 0; id < FLAG_COUNT; id++) {
        for (flag_id other = 0; other < FLAG_COUNT; other++) {
            if (cli->flags[id].given && cli->flags[other].given &&
                flag_specs[id].excludes.has[other])
                return usage_error(cli, "give --%s or --%s, not both", flag_specs[id].name,
                                   flag_specs[other].name);
        }
    }
    return true;
}

static bool check_where(invocation *cli)
{
    for (flag_id id = 0; id < FLAG_COUNT; id++) {
        if (cli->flags[id].given && flag_specs[id].needs_where && !cli->flags[FLAG_WHERE].given)
            return usage_error(cli, "--%s goes with --where", flag_specs[id].name);
    }
    return true;
}

/* A command takes the flags of all its actions, since they may come before the action. */
static bool check_action(invocation *cli)
{
    for (flag_id id = 0; cli->action && id < FLAG_COUNT; id++) {
        if (cli->flags[id].given && !flag_is_global(id) && !cli->action->flags.has[id])
            return usage_error(cli, "--%s does not apply to %s %s", flag_specs[id].name,
                               cli->command->name, cli->action->name);
    }
    return true;
}

static bool check_operands(invocation *cli)
{
    const command_spec *command = args_form(cli);

    if (!command)
        return usage_error(cli, "no command is given");
    if (cli->operand_count < command->min_operands)
        return usage_error(cli, "too few arguments: %s takes %s", command->name, command->operands);
    if (cli->operand_count > command->max_operands)
        return usage_error(cli, "unexpected argument \"%s\"", cli->operands[command->max_operands]);
    return true;
}

/* A dash alone is an operand, and so is a negative number. */
static bool looks_like_flag(const char *word)
{
    return word[0] == '-' && word[1 + strspn(word + 1, "0123456789")] != '\0';
}

bool args_parse(invocation *cli, int argc, char **argv)
{
    bool flags_ended = false;

    cli->operands = allocate((size_t)argc * sizeof(*cli->operands));
    cli->arguments = allocate((size_t)argc * sizeof(*cli->arguments));
    cli->codecs.codecs = allocate((size_t)argc * sizeof(*cli->codecs.codecs));
    for (int at = 1; at < argc; at++) {
        bool is_flag = !flags_ended && looks_like_flag(argv[at]);

        if (is_flag && strcmp(argv[at], "--") == 0)
            flags_ended = true;
        else if (!(is_flag ? parse_flag(cli, argv, &at) : parse_word(cli, argv[at])))
            return false;
    }
    cli->as_json =
        cli->flags[FLAG_JSON].given || !(cli->flags[FLAG_TEXT].given || is_terminal(STDOUT_FILENO));
    return cli->flags[FLAG_HELP].given || cli->flags[FLAG_VERSION].given ||
           (check_where(cli) && check_action(cli) && check_operands(cli) && check_exclusions(cli));
}
