/* Reading the command line. */
#ifndef CLI_ARGS_H
#define CLI_ARGS_H

#include "cli.h"

typedef enum file_format {
    FORMAT_UNKNOWN,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_JSONL
} file_format;

/* Fills in the command, flags and operands. With --help or --version there may be no command. */
exit_code args_parse(invocation *cli, int argc, char **argv);

/* Reads a number for the flag or operand called `what`, or reports a usage error. */
bool args_number(uint64_t *out, const invocation *cli, const char *what, const char *text,
                 uint64_t least, uint64_t most);

/* Reads --format, which is FORMAT_UNKNOWN if absent, or reports a usage error. */
bool args_format(file_format *out, const invocation *cli);

/* Whether results are to be JSON lines rather than tables. */
bool wants_json(const invocation *cli);

/* Reports a mistake in the command line, and where to find help. */
void usage_error(const invocation *cli, const char *format, ...) PRINTF_LIKE(2);

#endif
