/* Reading export's CSV back: its column of IDs, its marks and its heading for an attribute "id". */
#include "import/exported_csv.h"

#include <string.h>

#include "str.h"
#include "values/csv_marks.h"

typedef struct unmarker {
    const input *in;
    row_fn *on_row;
    void *data;
    bool keeps_id_column;
    size_t renamed_length; /* of the heading id_, id__, ... that stands for id; 0 if none does */
} unmarker;

/* The header is the preamble. Export takes the first of id_, id__, ... that no other name has. */
static size_t find_renamed_id(const input *in)
{
    const char *end = in->preamble + in->preamble_length;
    size_t longest = 0;

    for (size_t wanted = 1; longest + 1 == wanted; wanted++) {
        for (const char *at = in->preamble; at < end; at++) {
            const char *name = *at == ',' ? at + 1 + (at[1] == '"') : "";

            if (strncmp(name, "id", 2) == 0 && strspn(name + 2, "_") == wanted &&
                strchr("\",\r\n", name[2 + wanted]))
                longest = wanted;
        }
    }
    return longest ? strlen("id") + longest : 0;
}

static bool is_id_column(const sdbs_attr *attr)
{
    return str_compare(attr->name, attr->name_length, "id", 2) == 0;
}

static void unguard(const char **text, size_t *length)
{
    if (csv_has_guard(*text, *length)) {
        ++*text;
        --*length;
    }
}

/* Keeps any list in `lists`, since the row borrows from it. */
static bool add_cell(const unmarker *self, file_row *row, sdbs_attr cell, json_t *lists)
{
    json_t *list = csv_list(cell.value, cell.value_length);
    bool ok = true;

    unguard(&cell.name, &cell.name_length);
    if (cell.name_length == self->renamed_length && strncmp(cell.name, "id", 2) == 0 &&
        strspn(cell.name + 2, "_") == cell.name_length - 2)
        cell.name_length = strlen("id");
    if (!list) {
        unguard(&cell.value, &cell.value_length);
        return row_add(row, self->in, cell);
    }
    json_array_append_new(lists, list);
    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        cell.value = json_string_value(json_array_get(list, i));
        cell.value_length = json_string_length(json_array_get(list, i));
        ok = row_add(row, self->in, cell);
    }
    return ok;
}

static bool set_id(const unmarker *self, file_row *row, const file_row *cells)
{
    if (cells->attr_count == 0 || !is_id_column(cells->attrs))
        return input_fault(self->in, row->lines.first,
                           "the row does not start with an ID in column id, as export's rows do; "
                           "add one, or leave out --exported");

    sdbs_attr id = cells->attrs[0];
    unguard(&id.value, &id.value_length);
    return row_set_name(row, self->in, id.value, id.value_length);
}

static bool unmark(file_row *cells, void *data)
{
    unmarker *self = data;
    json_t *lists = json_array();
    file_row row;

    if (self->renamed_length == SIZE_MAX && (self->renamed_length = find_renamed_id(self->in)))
        report("warning: column id%.*s is stored as the attribute id, as export renames that; if "
               "the name was the attribute's own, export as JSON Lines",
               (int)self->renamed_length - 2, "________________");
    row_start(&row, cells->lines);
    row.is_bad = cells->is_bad || !set_id(self, &row, cells);
    for (size_t i = self->keeps_id_column && !self->renamed_length ? 0 : 1;
         !row.is_bad && i < cells->attr_count; i++)
        row.is_bad = !add_cell(self, &row, cells->attrs[i], lists);

    bool goes_on = self->on_row(&row, self->data);
    json_decref(lists);
    return goes_on;
}

bool read_exported_csv_rows(input *in, const csv_dialect *dialect, row_fn *on_row, void *data)
{
    csv_dialect exported = *dialect;

    exported.exported = true;
    return read_csv_rows(in, &exported, unmark,
                         &(unmarker){in, on_row, data, dialect->keeps_id_column, SIZE_MAX});
}

static int compare_strings(const json_t *a, const json_t *b)
{
    return str_compare(json_string_value(a), json_string_length(a), json_string_value(b),
                       json_string_length(b));
}

/* Export's lists are sorted, and have no repeats. */
static bool is_marked(const char *text, size_t length)
{
    json_t *list = csv_list(text, length);
    bool is_list = list != NULL;

    for (size_t i = 1; is_list && i < json_array_size(list); i++)
        is_list = compare_strings(json_array_get(list, i - 1), json_array_get(list, i)) < 0;
    json_decref(list);
    return is_list || csv_has_guard(text, length);
}

bool csv_row_has_marks(const file_row *row)
{
    for (size_t i = 0; i < row->attr_count && is_id_column(row->attrs); i++) {
        const sdbs_attr *cell = &row->attrs[i];

        if (is_marked(cell->value, cell->value_length) ||
            csv_has_guard(cell->name, cell->name_length))
            return true;
    }
    return false;
}

typedef struct survey {
    input *in;
    bool has_marks;
} survey;

static bool fits_export(file_row *row, void *data)
{
    survey *self = data;

    if (row->is_bad || !row->is_all_quoted || row->attr_count == 0 || !is_id_column(row->attrs))
        return false;
    for (size_t i = 0; i < row->attr_count; i++) {
        const sdbs_attr *cell = &row->attrs[i];

        if (csv_needs_guard(cell->value, cell->value_length) &&
            !is_marked(cell->value, cell->value_length))
            return false;
    }
    self->has_marks = self->has_marks || csv_row_has_marks(row);
    return true;
}

bool csv_starts_like_export(const input *in)
{
    return in->end - in->start >= strlen("\"id\",") &&
           memcmp(in->buffer + in->start, "\"id\",", strlen("\"id\",")) == 0;
}

bool csv_find_origin(csv_origin *out, input *in)
{
    const csv_dialect dialect = {',', .exported = true, .codecs = &(codec_list){0}};
    survey found = {in};

    /* A pipe may have no end, and its writer may be waiting for IDs. */
    *out = CSV_UNMARKED;
    if (!in->source.is_file)
        return true;
    in->is_quiet = true; /* the real reading reports any fault */
    *out = CSV_FOREIGN;
    if (read_csv_rows(in, &dialect, fits_export, &found) && in->preamble)
        *out = found.has_marks || find_renamed_id(in) ? CSV_MARKED : CSV_UNMARKED;
    in->is_quiet = false;
    return input_rewind(in);
}
