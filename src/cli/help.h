/* The text of --help. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli.h"

/* Prints help for one command or, with NULL, for the whole tool. */
void help_print(const command_spec *command);

#endif
