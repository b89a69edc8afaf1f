/* Taking a row's number or ID from the row itself. Each function reports its own failure. */
#ifndef CLI_ROW_ID_H
#define CLI_ROW_ID_H

#include <sdbshard/id.h>

#include "reader.h"

/* From `column` or, if that is NULL, from the ID on an exported line. */
bool row_number(uint64_t *out, const file_row *row, const char *column, const input *in);
bool row_name(sdbs_id *out, const file_row *row, const char *column, const input *in);

#endif
