#include "import/json_row.h"

#include <stdlib.h>
#include <string.h>

#include <openssl/evp.h>

#include "str.h"

typedef struct filler {
    file_row *row;
    const input *in;
} filler;

/* The next number in the text as it was written, since a double would turn 1.10 into 1.1. */
static json_t *next_number(const char **text)
{
    const char *at = *text;

    for (bool quoted = false; quoted || !str_is_one_of(*at, "-0123456789"); at++) {
        if (*at == '\\')
            at++;
        else if (*at == '"')
            quoted = !quoted;
    }
    *text = at + strspn(at, "+-.0123456789Ee");
    return json_stringn(at, (size_t)(*text - at));
}

/* Turns each number into its text. Jansson has checked the syntax, and keeps the values' order. */
static void spell_numbers(json_t *parent, const char **text)
{
    for (size_t i = 0; i < json_array_size(parent); i++) {
        if (json_is_number(json_array_get(parent, i)))
            json_array_set_new(parent, i, next_number(text));
        else
            spell_numbers(json_array_get(parent, i), text);
    }
    for (void *at = json_object_iter(parent); at; at = json_object_iter_next(parent, at)) {
        if (json_is_number(json_object_iter_value(at)))
            json_object_iter_set_new(parent, at, next_number(text));
        else
            spell_numbers(json_object_iter_value(at), text);
    }
}

static bool add_value(const filler *self, const char *name, size_t length, const json_t *value)
{
    const char *flag = json_is_true(value) ? "true" : "false";

    if (json_is_null(value))
        return true;
    if (json_is_object(value) || json_is_array(value))
        return input_fault(self->in, self->row->lines.first,
                           "\"%s\" holds nested JSON, but an attribute is text; flatten it, or "
                           "make it a string, as with jq's tojson; or if it lists the rows, take "
                           "them out with: jq -c '.[\"%s\"][]'",
                           name, name);
    if (!json_is_string(value))
        return row_add(self->row, self->in, (sdbs_attr){name, length, flag, strlen(flag)});
    return row_add(self->row, self->in,
                   (sdbs_attr){name, length, json_string_value(value), json_string_length(value)});
}

static bool add_values(const filler *self, const char *name, size_t length, const json_t *values)
{
    if (!json_is_array(values))
        return add_value(self, name, length, values);
    for (size_t i = 0; i < json_array_size(values); i++) {
        if (!add_value(self, name, length, json_array_get(values, i)))
            return false;
    }
    return true;
}

static bool add_members(const filler *self, json_t *object)
{
    const char *name;
    size_t length;
    json_t *values;

    json_object_keylen_foreach (object, name, length, values) {
        if (!add_values(self, name, length, values))
            return false;
    }
    return true;
}

static bool set_name(const filler *self, const json_t *name, bool is_from_dump)
{
    self->row->is_from_dump = is_from_dump;
    return !name ||
           row_set_name(self->row, self->in, json_string_value(name), json_string_length(name));
}

static bool has_string(const json_t *object, const char *key)
{
    return json_is_string(json_object_get(object, key));
}

/* Adds a list of objects that each have an attribute's name and its values. */
static bool add_listed(const filler *self, const json_t *list, const char *name_key,
                       const char *values_key)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *name = json_object_get(json_array_get(list, i), name_key);
        const json_t *values = json_object_get(json_array_get(list, i), values_key);

        if (!json_is_string(name) || !values)
            return input_fault(self->in, self->row->lines.first,
                               "attribute %zu of the item lacks \"%s\" or \"%s\"; add it", i + 1,
                               name_key, values_key);
        if (!add_values(self, json_string_value(name), json_string_length(name), values))
            return false;
    }
    return true;
}

/* Our own: {"id": ID, "attributes": {NAME: [VALUE]}}. */
static bool is_exported(json_t *object)
{
    return json_is_object(json_object_get(object, "attributes")) &&
           json_object_size(object) == (has_string(object, "id") ? 2 : 1);
}

static bool fill_exported(const filler *self, json_t *object)
{
    return set_name(self, json_object_get(object, "id"), false) &&
           add_members(self, json_object_get(object, "attributes"));
}

/* boto's sdbadmin: {"name": ID, "attributes": {NAME: VALUE or [VALUE]}}. */
static bool is_sdbadmin(json_t *object)
{
    return has_string(object, "name") && json_is_object(json_object_get(object, "attributes")) &&
           json_object_size(object) == 2;
}

static bool fill_sdbadmin(const filler *self, json_t *object)
{
    return set_name(self, json_object_get(object, "name"), true) &&
           add_members(self, json_object_get(object, "attributes"));
}

/* SimpleDB's export to S3: {"itemName": ID, "attributes": [{"name": NAME, "values": [VALUE]}]}. */
static bool is_s3(json_t *object)
{
    return has_string(object, "itemName") &&
           json_is_object(json_array_get(json_object_get(object, "attributes"), 0));
}

static bool fill_s3(const filler *self, json_t *object)
{
    self->row->has_other_members = json_object_size(object) > 2;
    return set_name(self, json_object_get(object, "itemName"), true) &&
           add_listed(self, json_object_get(object, "attributes"), "name", "values");
}

/* The AWS CLI: {"Name": ID, "Attributes": [{"Name": NAME, "Value": VALUE}]}. */
static bool is_aws_cli(json_t *object)
{
    return has_string(object, "Name") &&
           json_is_object(json_array_get(json_object_get(object, "Attributes"), 0));
}

/* Decodes a member in place, if the member `marker` says that it is encoded. */
static bool decode_member(const filler *self, json_t *object, const char *key, const char *marker)
{
    const char *encoding = json_string_value(json_object_get(object, marker));
    json_t *member = json_object_get(object, key);

    if (!encoding || !*encoding || !json_is_string(member))
        return true;

    const unsigned char *text = (const unsigned char *)json_string_value(member);
    size_t length = json_string_length(member);
    unsigned char *bytes = allocate(length);
    EVP_ENCODE_CTX *context = or_exit(EVP_ENCODE_CTX_new());
    int count = 0, rest = 0;

    EVP_DecodeInit(context);
    bool ok = strcmp(encoding, "base64") == 0 && !memchr(text, '-', length) &&
              EVP_DecodeUpdate(context, bytes, &count, text, (int)length) >= 0 &&
              EVP_DecodeFinal(context, bytes + count, &rest) > 0 &&
              json_string_setn(member, (char *)bytes, (size_t)count + (size_t)rest) == 0;
    EVP_ENCODE_CTX_free(context);
    free(bytes);
    return ok || input_fault(self->in, self->row->lines.first,
                             "a \"%s\" has the %s \"%s\", but is not UTF-8 text in base64; to "
                             "store it as it is, remove that marker",
                             key, marker, encoding);
}

static bool fill_aws_cli(const filler *self, json_t *object)
{
    const json_t *list = json_object_get(object, "Attributes");
    bool ok = decode_member(self, object, "Name", "AlternateNameEncoding");

    self->row->has_other_members =
        json_object_size(object) > (has_string(object, "AlternateNameEncoding") ? 3 : 2);
    for (size_t i = 0; ok && i < json_array_size(list); i++)
        ok = decode_member(self, json_array_get(list, i), "Name", "AlternateNameEncoding") &&
             decode_member(self, json_array_get(list, i), "Value", "AlternateValueEncoding");
    return ok && set_name(self, json_object_get(object, "Name"), true) &&
           add_listed(self, list, "Name", "Value");
}

/* The type of a value such as {"N": "3"}, or "". */
static const char *type_of(json_t *typed)
{
    static const char *const types[] = {"S", "N", "B", "BOOL", "NULL", "SS", "NS", "BS", "L", "M"};

    for (size_t i = 0; json_object_size(typed) == 1 && i < sizeof(types) / sizeof(*types); i++) {
        if (json_object_get(typed, types[i]))
            return types[i];
    }
    return "";
}

static bool is_all_typed(json_t *object)
{
    const char *name;
    json_t *typed;

    json_object_foreach (object, name, typed) {
        if (!*type_of(typed))
            return false;
    }
    return json_object_size(object) > 0;
}

/* DynamoDB: {NAME: {TYPE: VALUE}}, which its export puts under "Item". NULL for anything else. */
static json_t *dynamodb_members(json_t *object)
{
    json_t *item = json_object_get(object, "Item");

    if (json_object_size(object) == 1 && is_all_typed(item))
        return item;
    return is_all_typed(object) ? object : NULL;
}

static bool is_dynamodb(json_t *object)
{
    return dynamodb_members(object) != NULL;
}

/* Writes a value as plain JSON. Jansson cannot, since a number may have 38 digits. */
static void write_plain(FILE *out, json_t *typed)
{
    const char *type = type_of(typed), *name, *separator = "";
    json_t *value = *type ? json_object_get(typed, type) : typed, *member;

    if (strcmp(type, "NULL") == 0) {
        fputs("null", out);
    } else if (strcmp(type, "N") == 0 && json_is_string(value)) {
        fputs(json_string_value(value), out);
    } else if (json_is_array(value)) {
        fputc('[', out);
        for (size_t i = 0; i < json_array_size(value); i++, separator = ",") {
            member = json_array_get(value, i);
            fputs(separator, out);
            if (strcmp(type, "NS") == 0 && json_is_string(member))
                fputs(json_string_value(member), out);
            else
                write_plain(out, member);
        }
        fputc(']', out);
    } else if (strcmp(type, "M") == 0 && json_is_object(value)) {
        fputc('{', out);
        json_object_foreach (value, name, member) {
            json_t *key = json_string(name);

            fputs(separator, out);
            json_dumpf(key, out, JSON_ENCODE_ANY);
            fputc(':', out);
            write_plain(out, member);
            json_decref(key);
            separator = ",";
        }
        fputc('}', out);
    } else {
        json_dumpf(value, out, JSON_ENCODE_ANY | JSON_COMPACT);
    }
}

/* A list or a map becomes the text of its JSON, since an attribute's values have no order. */
static json_t *untyped(json_t *typed)
{
    const char *type = type_of(typed);
    char *text = NULL;
    size_t length;

    if (strcmp(type, "NULL") == 0)
        return json_null();
    if (strcmp(type, "L") != 0 && strcmp(type, "M") != 0)
        return json_incref(json_object_get(typed, type));

    FILE *out = or_exit(open_memstream(&text, &length));
    write_plain(out, typed);
    close_memstream(out);

    json_t *plain = json_stringn(text, length);
    free(text);
    return plain;
}

static bool fill_dynamodb(const filler *self, json_t *object)
{
    json_t *members = dynamodb_members(object);

    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at))
        json_object_iter_set_new(members, at, untyped(json_object_iter_value(at)));
    return add_members(self, members);
}

/* SdbNavigator: a flat object. The importer takes the name from among its attributes. */
static bool is_navigator(json_t *object)
{
    return has_string(object, ITEM_NAME);
}

static const struct shape {
    bool (*matches)(json_t *object);
    bool (*fill)(const filler *self, json_t *object);
} shapes[] = {
    {is_exported, fill_exported}, {is_sdbadmin, fill_sdbadmin}, {is_s3, fill_s3},
    {is_aws_cli, fill_aws_cli},   {is_dynamodb, fill_dynamodb}, {is_navigator, add_members},
};

static const struct shape *shape_of(json_t *object)
{
    for (size_t i = 0; i < sizeof(shapes) / sizeof(*shapes); i++) {
        if (shapes[i].matches(object))
            return &shapes[i];
    }
    return NULL;
}

bool json_is_known_item(json_t *object)
{
    return shape_of(object) != NULL;
}

bool json_fill_row(file_row *row, const input *in, json_t *object, const char *text)
{
    spell_numbers(object, &text);

    const struct shape *shape = shape_of(object);
    return (shape ? shape->fill : add_members)(&(filler){row, in}, object);
}
