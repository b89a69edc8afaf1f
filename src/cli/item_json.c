#include "item_json.h"

#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "text.h"

static int compare_attrs(const void *left, const void *right)
{
    const sdbs_attr *a = left;
    const sdbs_attr *b = right;
    int order = text_compare(a->name, a->name_length, b->name, b->name_length);

    return order ? order : text_compare(a->value, a->value_length, b->value, b->value_length);
}

static bool add_pair(json_t *attributes, const sdbs_attr *attr)
{
    json_t *values = json_object_getn(attributes, attr->name, attr->name_length);

    if (!values) {
        values = json_array();
        if (json_object_setn_new(attributes, attr->name, attr->name_length, values) < 0)
            return false;
    }
    return json_array_append_new(values, json_stringn(attr->value, attr->value_length)) == 0;
}

/* SimpleDB promises no order, so sorting makes equal items print alike. */
static bool add_sorted_pairs(json_t *attributes, const sdbs_attr *attrs, size_t count)
{
    sdbs_attr *sorted = allocate(count * sizeof(*sorted));
    bool ok = true;

    memcpy(sorted, attrs, count * sizeof(*sorted));
    qsort(sorted, count, sizeof(*sorted), compare_attrs);
    for (size_t i = 0; ok && i < count; i++)
        ok = add_pair(attributes, &sorted[i]);
    free(sorted);
    return ok;
}

json_t *attrs_to_json(const char *id, size_t id_length, const sdbs_attr *attrs, size_t count)
{
    json_t *object = json_pack("{s:s%, s:{}}", "id", id, id_length, "attributes");

    if (object && add_sorted_pairs(json_object_get(object, "attributes"), attrs, count))
        return object;
    json_decref(object);
    return NULL;
}

json_t *item_to_json(const sdbs_item *item)
{
    json_t *object = attrs_to_json(sdbs_item_name(item), sdbs_item_name_length(item),
                                   sdbs_item_attrs(item), sdbs_item_attr_count(item));

    if (!object)
        report("item %s holds text that is not UTF-8, so it cannot be printed",
               sdbs_item_name(item));
    return object;
}
