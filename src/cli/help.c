#include "help.h"

#include <stdio.h>

static void print_flags(const char *title, flag_set set)
{
    printf("\n%s:\n", title);
    for (flag_id id = 0; id < FLAG_COUNT; id++) {
        const flag_spec *flag = &flag_specs[id];
        char usage[64];

        if (!flag_set_has(set, id))
            continue;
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
        printf("  %-10s%s\n", command->name, command->summary);
    print_flags("Global flags", GLOBAL_FLAGS);
    puts("\nKeys come from AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN,\n"
         "or else from the AWS profile.\n"
         "The exit code is 0 for success, 1 for failure and 2 for a usage error.\n"
         "\"sdbshard COMMAND --help\" explains a command, with an example.");
}

static void print_command(const command_spec *command)
{
    printf("Usage: sdbshard %s%s%s [FLAG...]\n\n%s.\n%s\n", command->name,
           *command->operands ? " " : "", command->operands, command->summary, command->details);
    if (command->flags)
        print_flags("Flags", command->flags);
    print_flags("Global flags", GLOBAL_FLAGS);
    printf("\nExample:\n  sdbshard %s\n", command->example);
}

void help_print(const command_spec *command)
{
    if (command)
        print_command(command);
    else
        print_overview();
}
