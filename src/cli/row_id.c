#include "row_id.h"

#include <string.h>

#include "text.h"

static bool is_named(const sdbs_attr *attr, const char *name)
{
    return text_compare(attr->name, attr->name_length, name, strlen(name)) == 0;
}

/* "--id-column id" means an attribute of that name, if the row has one. */
static bool uses_exported_id(const file_row *row, const char *column)
{
    for (size_t i = 0; column && i < row->attr_count; i++) {
        if (is_named(&row->attrs[i], column))
            return false;
    }
    return row->exported_id && (!column || strcmp(column, "id") == 0);
}

static const sdbs_attr *find_cell(const file_row *row, const char *column, const input *in)
{
    const sdbs_attr *found = NULL;
    size_t count = 0;

    if (!column) {
        input_fault(in, row->lines.first,
                    "the table was created with --own-ids or --hash; name the column that holds "
                    "its numbers or IDs with --id-column");
        return NULL;
    }
    for (const sdbs_attr *attr = row->attrs; attr < row->attrs + row->attr_count; attr++) {
        if (is_named(attr, column)) {
            found = attr;
            count++;
        }
    }
    if (count == 1)
        return found;
    input_fault(in, row->lines.first,
                "the row has %zu values named \"%s\", but --id-column needs one%s", count, column,
                count == 0 ? "; case and spaces count in a name" : "");
    return NULL;
}

bool row_number(uint64_t *out, const file_row *row, const char *column, const input *in)
{
    if (uses_exported_id(row, column)) {
        sdbs_error *error = NULL;
        sdbs_id id;
        bool valid = sdbs_id_parse(&id, row->exported_id, &error) == SDBS_OK ||
                     input_fault(in, row->lines.first, "%s", sdbs_error_message(error));

        sdbs_error_free(error);
        *out = id.number;
        return valid;
    }

    const sdbs_attr *cell = find_cell(row, column, in);
    return cell && (text_to_number(out, cell->value, cell->value_length) ||
                    input_fault(in, row->lines.first,
                                "\"%s\" is \"%.*s\", but --id-column needs digits that fit 64 bits",
                                column, (int)cell->value_length, cell->value));
}

bool row_name(sdbs_id *out, const file_row *row, const char *column, const input *in)
{
    const sdbs_attr exported = {.value = row->exported_id,
                                .value_length = row->exported_id ? strlen(row->exported_id) : 0};
    const sdbs_attr *cell = uses_exported_id(row, column) ? &exported : find_cell(row, column, in);

    if (!cell || !cell->value)
        return false;
    if (cell->value_length >= sizeof(out->text) || memchr(cell->value, '\0', cell->value_length))
        return input_fault(in, row->lines.first, "an ID holds at most %d bytes, and no NUL",
                           SDBS_MAX_TEXT_BYTES);
    memcpy(out->text, cell->value, cell->value_length);
    out->text[cell->value_length] = '\0';
    return true;
}
