#include "values/codecs.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "str.h"

#define DIGITS "0123456789"

enum {
    SHOWN_BYTES = 60, /* of a value in a message */
    MAX_SCALAR_BYTES = 400
};

static const struct {
    const char *name;
    const char *expects;
} kinds[] = {
    [CODEC_INT] = {"int", "a whole number that fits 64 bits, such as -42"},
    [CODEC_DOUBLE] = {"double", "a number such as 1234.5 or 1e-3, with no separator of thousands"},
    [CODEC_TIME] = {"time", "a time such as 2027-01-31 or 2027-01-31T09:30:00+01:00"},
    [CODEC_TEXT] = {"text"},
};

PRINTF_LIKE(2) static bool set_fault(codec_fault *fault, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(fault->text, sizeof(fault->text), format, args);
    va_end(args);
    return false;
}

static bool take_error(codec_fault *fault, sdbs_error *error)
{
    set_fault(fault, "%s", sdbs_error_message(error));
    sdbs_error_free(error);
    return false;
}

static int shown(size_t length)
{
    return length < SHOWN_BYTES ? (int)length : SHOWN_BYTES;
}

bool codec_parse(codec *out, const char *word)
{
    const char *equals = strrchr(word, '=');

    for (codec_kind kind = CODEC_INT; equals && equals > word && kind <= CODEC_TEXT; kind++) {
        if (strcmp(equals + 1, kinds[kind].name) == 0) {
            *out = (codec){word, (size_t)(equals - word), kind};
            return true;
        }
    }
    return false;
}

codec_kind codec_of(const codec_list *list, const char *name, size_t length)
{
    for (const codec *one = list->codecs; one && one < list->codecs + list->count; one++) {
        if (str_compare(one->name, one->name_length, name, length) == 0)
            return one->kind;
    }
    return CODEC_NONE;
}

/* Data frames write 12 as 12.0 if its column has a gap. */
static bool encode_int(sdbs_encoded *out, const char *written)
{
    size_t length = strcspn(written, ".");
    char text[MAX_SCALAR_BYTES];
    uint64_t large;
    int64_t small;

    if (written[length] && written[length + 1 + strspn(written + length + 1, "0")])
        return false;
    snprintf(text, sizeof(text), "%.*s", (int)length, written);
    if (str_to_integer(&small, text))
        sdbs_encode_int64(out, small);
    else if (str_to_number(&large, text, strlen(text)))
        sdbs_encode_uint64(out, large);
    else
        return false;
    return true;
}

static bool encode_double(sdbs_encoded *out, const char *text)
{
    char *end;
    double value = strtod(text, &end);

    return end > text && !*end && !text[strspn(text, DIGITS "+-.eE")] && value >= -DBL_MAX &&
           value <= DBL_MAX && sdbs_encode_double(out, value, NULL) == SDBS_OK;
}

/* Reads Z, +01, +0100 or +01:00 as minutes east. A time with no zone is in UTC. */
static bool parse_zone(int64_t *minutes, const char *text)
{
    size_t length = strlen(text);
    uint64_t hour, minute = 0;

    *minutes = 0;
    if (length == 0 || strcmp(text, "Z") == 0 || strcmp(text, "UTC") == 0)
        return true;
    if (!str_is_one_of(*text, "+-") ||
        !(length == 3 || length == 5 || (length == 6 && text[3] == ':')) ||
        !str_to_number(&hour, text + 1, 2) ||
        (length > 3 && !str_to_number(&minute, text + length - 2, 2)))
        return false;
    *minutes = (*text == '-' ? -1 : 1) * (int64_t)(hour * 60 + minute);
    return hour < 24 && minute < 60;
}

/* Lays the text over the stored form, so that the library's decoder checks the calendar. */
static bool encode_time(sdbs_encoded *out, const char *text)
{
    const size_t date = strlen("2027-01-31"), minute = strlen("2027-01-31T09:30"),
                 second = strlen("2027-01-31T09:30:00");
    char full[] = "0000-00-00T00:00:00.000000Z";
    size_t length = strlen(text);
    int64_t unix_us, minutes;

    if (length > date && str_is_one_of(text[date], "T "))
        length = date + 1 + strspn(text + date + 1, DIGITS ":.");
    if (length != date && length != minute && (length < second || length >= strlen(full)))
        return false;
    memcpy(full, text, length);
    full[date] = 'T';
    if (full[4] == '/' && full[7] == '/')
        full[4] = full[7] = '-';
    return parse_zone(&minutes, text + length + (text[length] == ' ')) &&
           sdbs_decode_time(&unix_us, full, strlen(full), NULL) == SDBS_OK &&
           sdbs_encode_time(out, unix_us - minutes * 60 * 1000000, NULL) == SDBS_OK;
}

bool encode_scalar(sdbs_encoded *out, codec_kind kind, const sdbs_attr *attr, codec_fault *fault)
{
    static bool (*const encoders[])(sdbs_encoded *, const char *) = {
        [CODEC_INT] = encode_int, [CODEC_DOUBLE] = encode_double, [CODEC_TIME] = encode_time};
    size_t start = str_span(attr->value, attr->value_length, " \t"), end = attr->value_length;
    char text[MAX_SCALAR_BYTES];

    if (kind == CODEC_TEXT)
        return set_fault(fault,
                         "\"%.*s\" is long text, which is stored in pieces, so its value cannot be "
                         "compared; use another attribute",
                         (int)attr->name_length, attr->name);
    while (end > start && str_is_one_of(attr->value[end - 1], " \t"))
        end--;
    snprintf(text, sizeof(text), "%.*s", (int)(end - start), attr->value + start);
    return (strlen(text) == end - start && encoders[kind](out, text)) ||
           set_fault(fault, "\"%.*s\" is \"%.*s\", but the codec %s takes %s",
                     (int)attr->name_length, attr->name, shown(attr->value_length), attr->value,
                     kinds[kind].name, kinds[kind].expects);
}

static bool check_length(const sdbs_attr *attr, codec_fault *fault)
{
    return attr->value_length <= SDBS_MAX_TEXT_BYTES ||
           set_fault(fault,
                     "the value of \"%.*s\" is %zu bytes, over SimpleDB's limit of %d; shorten it, "
                     "or store it in pieces with --codec %.*s=text",
                     shown(attr->name_length), attr->name, attr->value_length, SDBS_MAX_TEXT_BYTES,
                     shown(attr->name_length), attr->name);
}

static bool add_pieces(coded_attrs *out, const sdbs_attr *attr, codec_fault *fault)
{
    char *name = duplicate(attr->name, attr->name_length);
    sdbs_item *longer = NULL;
    sdbs_error *error = NULL;
    bool ok = !(out->pieces && sdbs_item_find(out->pieces, name, NULL)) ||
              set_fault(fault, "\"%s\" has several values, but long text has one; join them", name);

    ok = ok && (sdbs_pieces_cut(&longer, name, attr->value, attr->value_length, out->attrs,
                                out->count, &error) == SDBS_OK ||
                take_error(fault, error));
    free(name);
    if (!ok)
        return false;
    sdbs_item_free(out->pieces);
    out->pieces = longer;
    out->attrs = sdbs_item_attrs(longer);
    out->count = sdbs_item_attr_count(longer);
    return true;
}

static codec_kind codec_of_value(const codec_list *list, const sdbs_attr *attr)
{
    return attr->value ? codec_of(list, attr->name, attr->name_length) : CODEC_NONE;
}

static void make_room(coded_attrs *out, size_t count)
{
    *out = (coded_attrs){.array = allocate(count * sizeof(*out->array)),
                         .scalars = allocate(count * sizeof(*out->scalars))};
    out->attrs = out->array;
}

static void add_attr(coded_attrs *out, const sdbs_attr *attr, const char *value, size_t length)
{
    out->array[out->count++] =
        (sdbs_attr){attr->name, attr->name_length, value, length, attr->mode};
}

bool encode_attrs(coded_attrs *out, const codec_list *list, const sdbs_attr *attrs, size_t count,
                  codec_fault *fault)
{
    make_room(out, count);
    for (size_t i = 0; i < count; i++) {
        codec_kind kind = codec_of_value(list, &attrs[i]);
        sdbs_encoded *scalar = &out->scalars[i];

        if (kind == CODEC_TEXT)
            continue;
        if (kind == CODEC_NONE && check_length(&attrs[i], fault))
            add_attr(out, &attrs[i], attrs[i].value, attrs[i].value_length);
        else if (kind != CODEC_NONE && encode_scalar(scalar, kind, &attrs[i], fault))
            add_attr(out, &attrs[i], scalar->text, strlen(scalar->text));
        else
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (codec_of_value(list, &attrs[i]) == CODEC_TEXT && !add_pieces(out, &attrs[i], fault))
            return false;
    }
    return true;
}

/* The fewest digits that read back as the same double. */
static void format_double(sdbs_encoded *out, double value)
{
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(out->text, sizeof(out->text), "%.*g", digits, value);

        double read_back = strtod(out->text, NULL);
        if (read_back >= value && read_back <= value)
            return;
    }
}

static bool decode_scalar(sdbs_encoded *out, codec_kind kind, const sdbs_attr *attr)
{
    const char *text = attr->value;
    size_t length = attr->value_length;
    uint64_t large;
    int64_t small;
    double real;

    if (kind == CODEC_INT && sdbs_decode_uint64(&large, text, length, NULL) == SDBS_OK)
        snprintf(out->text, sizeof(out->text), "%" PRIu64, large);
    else if (kind == CODEC_INT && sdbs_decode_int64(&small, text, length, NULL) == SDBS_OK)
        snprintf(out->text, sizeof(out->text), "%" PRId64, small);
    else if (kind == CODEC_DOUBLE && sdbs_decode_double(&real, text, length, NULL) == SDBS_OK)
        format_double(out, real);
    else if (kind == CODEC_TIME && sdbs_decode_time(&small, text, length, NULL) == SDBS_OK)
        sdbs_encode_time(out, small, NULL);
    else
        return false;
    return true;
}

/* Rows may have been stored plainly before a long value called for the codec. */
static bool has_pieces(const sdbs_item *item, const char *name)
{
    int matched = 0;

    for (const sdbs_attr *attr = NULL; !matched && (attr = sdbs_item_find(item, name, attr));)
        (void)sscanf(attr->value, "%*3[0-9]/%*3[0-9]:%*16[0-9a-f]:%n", &matched);
    return matched > 0;
}

bool decode_item(coded_attrs *out, const codec_list *list, const sdbs_item *item,
                 codec_fault *fault)
{
    const sdbs_attr *attrs = sdbs_item_attrs(item);
    size_t count = sdbs_item_attr_count(item);

    *out = (coded_attrs){attrs, count};
    if (list->count == 0)
        return true;
    make_room(out, count);

    char **text = out->texts = allocate((list->count + 1) * sizeof(*out->texts));
    for (size_t i = 0; i < count; i++) {
        const sdbs_attr *attr = &attrs[i];
        codec_kind kind = codec_of_value(list, attr);
        sdbs_error *error = NULL;
        size_t length;

        if (kind == CODEC_NONE || (kind == CODEC_TEXT && !has_pieces(item, attr->name))) {
            add_attr(out, attr, attr->value, attr->value_length);
        } else if (kind != CODEC_TEXT) {
            if (!decode_scalar(&out->scalars[i], kind, attr))
                return set_fault(fault, "\"%s\" is \"%.*s\", which the codec %s did not write",
                                 attr->name, shown(attr->value_length), attr->value,
                                 kinds[kind].name);
            add_attr(out, attr, out->scalars[i].text, strlen(out->scalars[i].text));
        } else if (attr == sdbs_item_find(item, attr->name, NULL)) {
            if (sdbs_pieces_join(text, &length, item, attr->name, &error) < 0)
                return take_error(fault, error);
            add_attr(out, attr, *text++, length);
        }
    }
    return true;
}

void coded_attrs_free(coded_attrs *self)
{
    for (char **text = self->texts; text && *text; text++)
        free(*text);
    free(self->texts);
    sdbs_item_free(self->pieces);
    free(self->scalars);
    free(self->array);
}
