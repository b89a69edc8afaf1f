/* NAME=VALUE on the command line. The pairs borrow the arguments' text. */
#ifndef CLI_PAIRS_H
#define CLI_PAIRS_H

#include "cli.h"

/* Splits NAME=VALUE, or reports a usage error. A bare NAME gets a NULL value. */
bool parse_pair(sdbs_attr *out, invocation *cli, const char *word, bool needs_value);

/* The same for the operands from `first` on. Free the array even on failure. */
bool parse_pairs(sdbs_attr **out, invocation *cli, size_t first, bool needs_values);

#endif
