/*
 * Rows from a JSON array of items, or from the AWS CLI's {"Items": [...]}. Jansson parses one item
 * at a time, and this walks the punctuation between them. Several documents may follow each other.
 */
#include <string.h>

#include "import/json_row.h"
#include "str.h"

typedef struct dump_reader {
    input *in;
    row_fn *on_row;
    void *data;
    size_t lent;         /* how many of the unread bytes Jansson has been given */
    bool failed;         /* to read, which is reported */
    bool has_items;      /* one has been recognised */
    bool is_continued;   /* the latest document has a token for more */
    uint64_t first_line; /* of that document */
} dump_reader;

static uint64_t current_line(const dump_reader *self)
{
    return self->in->line_number + 1;
}

/* Passes any of these bytes and gives the next, or NUL at the end or after a failure. */
static char peek_past(dump_reader *self, const char *skipped)
{
    input *in = self->in;

    while (!self->failed) {
        self->failed = !input_fill(in, 1);
        if (self->failed || in->start == in->end)
            break;
        if (!str_is_one_of(in->buffer[in->start], skipped))
            return in->buffer[in->start];
        input_take(in, 1);
    }
    return '\0';
}

static bool accept(dump_reader *self, char wanted)
{
    if (peek_past(self, BLANKS) != wanted)
        return false;
    input_take(self->in, 1);
    return true;
}

static bool refuse_syntax(const dump_reader *self, const char *expected)
{
    if (self->failed)
        return false;
    if (self->in->start == self->in->end)
        return input_fault(self->in, current_line(self),
                           "the JSON ends early, so the dump was cut short; get it again");
    return input_fault(self->in, current_line(self), "%s was expected here; mend the JSON",
                       expected);
}

static size_t lend_bytes(void *out, size_t size, void *data)
{
    dump_reader *self = data;
    input *in = self->in;

    self->failed = self->failed || !input_fill(in, self->lent + 1);
    if (self->failed)
        return (size_t)-1;
    if (size > in->end - in->start - self->lent)
        size = in->end - in->start - self->lent;
    memcpy(out, in->buffer + in->start + self->lent, size);
    self->lent += size;
    return size;
}

/* Parses and takes the next value, or returns NULL after a report. */
static json_t *read_value(dump_reader *self)
{
    json_error_t error;

    self->lent = 0;

    json_t *value = json_load_callback(
        lend_bytes, self, JSON_DECODING | JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
    if (value)
        input_take(self->in, (size_t)error.position);
    else if (!self->failed)
        input_fault(self->in, current_line(self) + (error.line > 1 ? (uint64_t)error.line - 1 : 0),
                    "%s; %s", error.text,
                    json_error_code(&error) == json_error_invalid_utf8
                        ? "this is not UTF-8, so name its encoding, as with --encoding WINDOWS-1252"
                        : "mend the JSON, or if the dump was cut short, get it again");
    return value;
}

static bool refuse_shape(const dump_reader *self, bool is_wrapped)
{
    if (is_wrapped)
        return input_fault(self->in, self->first_line,
                           "these \"Items\" are not as \"aws sdb select\" writes them for "
                           "\"select *\"; if they are flat objects, convert them with "
                           "\"jq -c '.Items[]'\"");
    return input_fault(
        self->in, self->first_line,
        "this is a JSON array, but of no dump that import knows; if it holds flat "
        "objects, convert it with \"jq -c '.[]'\", or if it is CSV, give --format csv");
}

static bool pass_item(dump_reader *self, json_t *object, uint64_t first_line)
{
    const input *in = self->in;
    file_row row;

    row_start(&row, (line_range){first_line, current_line(self)});
    if (json_is_known_item(object))
        row.is_bad = !json_fill_row(&row, in, object, in->buffer + in->held);
    else
        row.is_bad = !input_fault(in, first_line, "this is no item like those before it; mend it");
    row.is_from_dump = row.is_from_dump || json_object_get(object, ITEM_NAME);
    return self->on_row(&row, self->data);
}

/* After the opening bracket. A reject file may have spare commas, so they are not counted. */
static bool read_items(dump_reader *self, bool is_wrapped)
{
    input *in = self->in;

    if (!in->preamble) {
        input_end_preamble(in);
        in->separator = ",";
        in->postamble = is_wrapped ? "]}" : "]";
    }
    for (char next; (next = peek_past(self, BLANKS ",")) != ']';) {
        uint64_t first_line = current_line(self);

        if (next != '{' && next != '\0' && !self->has_items)
            return refuse_shape(self, is_wrapped);
        if (next == '\0')
            return refuse_syntax(self, "an item");
        input_release(in);

        json_t *object = read_value(self);
        bool ok =
            object &&
            (self->has_items || json_is_known_item(object) || refuse_shape(self, is_wrapped)) &&
            pass_item(self, object, first_line);

        json_decref(object);
        if (!ok)
            return false;
        self->has_items = true;
    }
    return accept(self, ']');
}

static bool refuse_object(const dump_reader *self)
{
    return input_fault(self->in, self->first_line,
                       "this JSON object spans several lines, but lacks the list \"Items\" that is "
                       "expected of a dump; if it is a row, put each on one line with \"jq -c .\"; "
                       "if its member NAME lists the rows, use \"jq -c '.NAME[]'\"");
}

static bool read_member(dump_reader *self, const char *key, bool *has_list)
{
    bool is_token = strcmp(key, "NextToken") == 0 || strcmp(key, "LastEvaluatedKey") == 0;

    if (!accept(self, ':'))
        return refuse_syntax(self, "a colon");
    if (strcmp(key, "Items") == 0 && accept(self, '[')) {
        *has_list = true;
        return read_items(self, true);
    }
    if (!*has_list && !is_token && str_is_one_of(peek_past(self, BLANKS), "[{"))
        return !self->failed && refuse_object(self);

    json_t *value = read_value(self);
    bool ok = value != NULL;

    self->is_continued = self->is_continued || (ok && is_token && !json_is_null(value));
    json_decref(value);
    return ok;
}

/* After the opening brace. */
static bool read_wrapper(dump_reader *self)
{
    bool has_list = false;

    while (peek_past(self, BLANKS ",") == '"') {
        json_t *key = read_value(self);
        bool ok = key && read_member(self, json_string_value(key), &has_list);

        json_decref(key);
        if (!ok)
            return false;
    }
    return (accept(self, '}') || refuse_syntax(self, "a name or \"}\"")) &&
           (has_list || refuse_object(self));
}

bool read_json_dump_rows(input *in, row_fn *on_row, void *data)
{
    dump_reader self = {in, on_row, data};

    /* Files that were concatenated may each start with a byte-order mark. */
    while (peek_past(&self, BLANKS BYTE_ORDER_MARK) || (!self.failed && in->start < in->end)) {
        self.first_line = current_line(&self);
        self.is_continued = false;
        if (!(accept(&self, '[')   ? read_items(&self, false)
              : accept(&self, '{') ? read_wrapper(&self)
                                   : refuse_syntax(&self, "the end of the file")))
            return false;
    }
    if (self.is_continued)
        report("warning: %s ends with a token for more items, so it is only a part of the dump; "
               "import the later pages too, or dump again without --max-items or --no-paginate",
               in->source.name);
    return !self.failed;
}
