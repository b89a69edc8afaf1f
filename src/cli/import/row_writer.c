#include "import/row_writer.h"

#include <inttypes.h>
#include <string.h>

#include <sdbshard/update.h>

#include "import/json_row.h"
#include "str.h"

static bool is_named(const sdbs_attr *attr, const char *name)
{
    return str_compare(attr->name, attr->name_length, name, strlen(name)) == 0;
}

/* Counts the values of a name, and gives the last. */
static size_t find_values(sdbs_attr *out, const file_row *row, const char *name)
{
    size_t count = 0;

    for (size_t i = 0; i < row->attr_count; i++) {
        if (is_named(&row->attrs[i], name)) {
            *out = row->attrs[i];
            count++;
        }
    }
    return count;
}

static bool is_hashed(const row_writer *self)
{
    return sdbs_table_kind_of(self->table) == SDBS_TABLE_HASHED;
}

/* Whether a column named itemName() is wanted as the row's name, and not as an attribute. */
static bool takes_name_column(const row_writer *self, const file_row *row)
{
    return !row->name && (row->is_from_dump || self->keeps_ids || self->name_as ||
                          (is_hashed(self) && !self->id_column));
}

/* An empty cell is no number or time, but the lack of one. */
static bool lacks_value(row_writer *self, const sdbs_attr *attr)
{
    for (size_t i = 0; i < self->codecs->count; i++) {
        const codec *one = &self->codecs->codecs[i];

        if (str_compare(one->name, one->name_length, attr->name, attr->name_length) == 0) {
            self->codec_was_used[i] = true;
            return one->kind != CODEC_TEXT &&
                   str_span(attr->value, attr->value_length, " \t") == attr->value_length;
        }
    }
    return false;
}

/* Takes out what is not to be stored. A dump may hold an updated item's version, which no write
 * takes. */
static bool tidy(row_writer *self, file_row *row)
{
    sdbs_attr name;
    bool has_name = takes_name_column(self, row) && find_values(&name, row, ITEM_NAME) == 1;
    size_t kept = 0;

    for (size_t i = 0; i < row->attr_count; i++) {
        const sdbs_attr *attr = &row->attrs[i];

        if (!is_named(attr, SDBS_VERSION_ATTR) && !(has_name && is_named(attr, ITEM_NAME)) &&
            !lacks_value(self, attr))
            row->attrs[kept++] = *attr;
    }
    row->attr_count = kept;
    return !has_name || row_set_name(row, self->in, name.value, name.value_length);
}

static bool store_name(const row_writer *self, file_row *row)
{
    sdbs_attr other;

    if (!self->name_as)
        return true;
    if (find_values(&other, row, self->name_as) > 0)
        return input_fault(self->in, row->lines.first,
                           "the item already has an attribute \"%s\"; give --name-as another name",
                           self->name_as);
    return row_add(row, self->in,
                   (sdbs_attr){self->name_as, strlen(self->name_as), row->name, strlen(row->name)});
}

/* "--id-column id" means an attribute of that name, if the row has one. */
static bool uses_name(const row_writer *self, const file_row *row)
{
    sdbs_attr ignored;

    if (!row->name || (row->is_from_dump && !is_hashed(self)))
        return false;
    return !self->id_column ||
           (strcmp(self->id_column, "id") == 0 && find_values(&ignored, row, "id") == 0);
}

/* Whether the table and the flags suit rows of this kind. */
static bool check_flags(const row_writer *self, const file_row *row)
{
    bool has_own_ids = sdbs_table_has_own_ids(self->table);

    if (!row->name && (self->keeps_ids || self->name_as))
        return input_fault(self->in, row->lines.first,
                           "--%s needs rows such as export writes, with an \"id\", or a dump's, "
                           "or a column named " ITEM_NAME,
                           self->keeps_ids ? "keep-ids" : "name-as");
    if (self->keeps_ids)
        return true;
    if (row->is_from_dump && !is_hashed(self) && !self->name_as && !self->id_column)
        return input_fault(
            self->in, row->lines.first,
            "table %s cannot keep the names of this dump's items, since it makes "
            "its own IDs; import into a table made with \"sdbshard create TABLE "
            "--hash\"; or to store each name as an attribute, give --name-as NAME%s; "
            "or if the names are IDs of this very table, give --keep-ids",
            self->table_name, has_own_ids ? " and --id-column" : "");
    if (has_own_ids && !self->id_column && !uses_name(self, row))
        return input_fault(self->in, row->lines.first,
                           "the table was created with --own-ids or --hash; name the column "
                           "that holds its numbers or IDs with --id-column, and if a CSV has no "
                           "header, name its columns with --columns");
    return true;
}

static bool find_id_cell(sdbs_attr *out, const row_writer *self, const file_row *row)
{
    size_t count = find_values(out, row, self->id_column);

    return count == 1 ||
           input_fault(self->in, row->lines.first,
                       "the row has %zu values named \"%s\", but --id-column needs one%s", count,
                       self->id_column, count == 0 ? "; case and spaces count in a name" : "");
}

/* Reports the library's reason for refusing a row, frees it and returns false. */
static bool refuse_row(const row_writer *self, const file_row *row, sdbs_error *error)
{
    input_fault(self->in, row->lines.first, "%s", sdbs_error_message(error));
    sdbs_error_free(error);
    return false;
}

/* For a table with --own-ids: sets the number, and the text to its digits. */
static bool find_number(sdbs_id *out, const row_writer *self, const file_row *row)
{
    sdbs_error *error = NULL;
    sdbs_attr cell = SDBS_ATTR_BYTES(NULL, "", 0);

    if (uses_name(self, row)) {
        if (sdbs_id_parse(out, row->name, &error) < 0)
            return refuse_row(self, row, error);
    } else if (!find_id_cell(&cell, self, row)) {
        return false;
    } else if (!str_to_number(&out->number, cell.value, cell.value_length)) {
        return input_fault(self->in, row->lines.first,
                           "\"%s\" is \"%.*s\", but --id-column needs digits that fit 64 bits",
                           self->id_column, (int)cell.value_length, cell.value);
    }
    snprintf(out->text, sizeof(out->text), "%" PRIu64, out->number);
    return true;
}

/* For a put: sets the text. */
static bool find_text(sdbs_id *out, const row_writer *self, const file_row *row)
{
    sdbs_attr cell = SDBS_ATTR_BYTES(NULL, "", 0);

    if (self->keeps_ids || uses_name(self, row))
        cell = (sdbs_attr)SDBS_ATTR_BYTES(NULL, row->name, strlen(row->name));
    else if (!find_id_cell(&cell, self, row))
        return false;
    if (cell.value_length >= sizeof(out->text) || memchr(cell.value, '\0', cell.value_length))
        return input_fault(self->in, row->lines.first, "an ID holds at most %d bytes, and no NUL",
                           SDBS_MAX_TEXT_BYTES);
    memcpy(out->text, cell.value, cell.value_length);
    out->text[cell.value_length] = '\0';
    return true;
}

static write_result submit(row_writer *self, const file_row *row, const coded_attrs *pairs)
{
    bool is_put = self->keeps_ids || is_hashed(self);
    bool has_id = is_put || sdbs_table_has_own_ids(self->table);
    sdbs_error *error = NULL;
    sdbs_status status;
    sdbs_id id;

    if (!has_id)
        status = sdbs_bulk_insert(self->bulk, pairs->attrs, pairs->count, &error);
    else if (is_put && find_text(&id, self, row))
        status = sdbs_bulk_put(self->bulk, id.text, pairs->attrs, pairs->count, &error);
    else if (!is_put && find_number(&id, self, row))
        status =
            sdbs_bulk_insert_numbered(self->bulk, id.number, pairs->attrs, pairs->count, &error);
    else
        return WRITE_BAD_ROW;

    if (status < 0) {
        refuse_row(self, row, error);
        return status == SDBS_ERR_INVALID || status == SDBS_ERR_BAD_ID ||
                       status == SDBS_ERR_TOO_LONG || status == SDBS_ERR_BAD_UTF8 ||
                       status == SDBS_ERR_TOO_MANY_PAIRS
                   ? WRITE_BAD_ROW
                   : WRITE_STOPPED;
    }
    if (has_id)
        repeats_add(&self->repeats, id.text, (row_place){self->file, row->lines.first});
    else if (row->name && !self->name_as)
        self->has_dropped_ids = true;
    self->has_dropped_members = self->has_dropped_members || row->has_other_members;
    return WRITE_ACCEPTED;
}

write_result write_row(coded_attrs *written, row_writer *self, file_row *row)
{
    codec_fault fault;

    *written = (coded_attrs){0};
    if (row->is_bad || !tidy(self, row))
        return WRITE_BAD_ROW;
    if (!check_flags(self, row))
        return WRITE_STOPPED;
    if (!store_name(self, row))
        return WRITE_BAD_ROW;
    if (encode_attrs(written, self->codecs, row->attrs, row->attr_count, &fault))
        return submit(self, row, written);
    input_fault(self->in, row->lines.first, "%s", fault.text);
    return WRITE_BAD_ROW;
}
