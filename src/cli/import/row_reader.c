#include "import/row_reader.h"

#include <string.h>

bool row_add(file_row *row, const input *in, sdbs_attr attr)
{
    if (row->attr_count >= SDBS_MAX_PAIRS)
        return input_fault(in, row->lines.first,
                           "the row has more values than the %d that an item can hold; spread "
                           "them over several lines",
                           SDBS_MAX_PAIRS);
    row->attrs[row->attr_count++] = attr;
    return true;
}

bool row_set_name(file_row *row, const input *in, const char *name, size_t length)
{
    row->name = name;
    return strlen(name) == length || input_fault(in, row->lines.first, "an ID cannot hold NUL");
}
