/* Telling export's CSV from any other. */
#ifndef CLI_EXPORTED_CSV_H
#define CLI_EXPORTED_CSV_H

#include "import/row_reader.h"

typedef enum csv_origin {
    CSV_FOREIGN,  /* export would not have written it */
    CSV_UNMARKED, /* it has export's form, but so may any file that quotes every cell */
    CSV_MARKED    /* it has that form throughout, and marks that only export makes */
} csv_origin;

/* Whether the input, which has begun, starts with export's header. */
bool csv_starts_like_export(const input *in);

/* Reads a file as far as need be and begins it again, or reports why not. A pipe is unmarked. */
bool csv_find_origin(csv_origin *out, input *in);

/* Whether a row that was read as plain CSV has export's first column, and one of its marks. */
bool csv_row_has_marks(const file_row *row);

#endif
