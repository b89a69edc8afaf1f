/* Which reader a file needs. */
#ifndef CLI_FORMAT_H
#define CLI_FORMAT_H

#include "import/input.h"

typedef enum file_format {
    FORMAT_UNKNOWN,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_JSONL,
    FORMAT_JSON_DUMP,
    FORMAT_XML
} file_format;

/* The format that --format calls by this name, or FORMAT_UNKNOWN. */
file_format format_named(const char *name);

/* With its dot. */
const char *format_extension(file_format format);

/*
 * Begins the input, and settles a format that is unknown by the extension and then the text. The
 * text alone tells a dump from JSON Lines, and XML from anything. Reports a failure to read.
 */
bool format_detect(file_format *format, input *in);

#endif
