#include "output/dynamodb.h"

#include <stdlib.h>

#include "report.h"
#include "str.h"

static bool fits_a_number(const char *text)
{
    double value = strtod(text, NULL), size = value < 0 ? -value : value;

    return size <= 0 || (size >= 1e-130 && size < 1e126);
}

/* Several values are a set, since they have no order and no repeats. NULL if one does not fit. */
static json_t *typed_value(const sdbs_attr *values, size_t count, bool is_number)
{
    json_t *set = json_array(), *typed = NULL;

    for (size_t i = 0; i < count && (!is_number || fits_a_number(values[i].value)); i++)
        json_array_append_new(set, json_stringn(values[i].value, values[i].value_length));
    if (json_array_size(set) == count)
        typed = count > 1 ? json_pack("{s:O}", is_number ? "NS" : "SS", set)
                          : json_pack("{s:O}", is_number ? "N" : "S", json_array_get(set, 0));
    json_decref(set);
    return typed;
}

static bool add_values(json_t *item, const sdbs_attr *key, const sdbs_attr *values, size_t count,
                       const codec_list *codecs)
{
    codec_kind kind = codec_of(codecs, values->name, values->name_length);

    if (str_compare(values->name, values->name_length, key->name, key->name_length) == 0)
        return (count == 1 && str_compare(values->value, values->value_length, key->value,
                                          key->value_length) == 0) ||
               FAIL("item %s has an attribute named %s, which is also the key's name; give the key "
                    "another with --id-column NAME",
                    key->value, key->name);

    json_t *typed = typed_value(values, count, kind == CODEC_INT || kind == CODEC_DOUBLE);
    if (!typed)
        return FAIL("\"%s\" of item %s is outside the range of DynamoDB's numbers; change it, or "
                    "leave out its --codec",
                    values->name, key->value);
    json_object_setn_new(item, values->name, values->name_length, typed);
    return true;
}

json_t *dynamodb_item(const sdbs_attr *key, const sdbs_attr *attrs, size_t count,
                      const codec_list *codecs)
{
    json_t *item = json_object();

    json_object_setn_new(item, key->name, key->name_length, typed_value(key, 1, false));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && str_compare(attrs[first].name, attrs[first].name_length,
                                          attrs[end].name, attrs[end].name_length) == 0)
            end++;
        if (!add_values(item, key, attrs + first, end - first, codecs)) {
            json_decref(item);
            return NULL;
        }
    }
    return json_pack("{s:o}", "Item", item);
}
