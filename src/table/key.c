#include "table/key.h"

#include <string.h>

#include "base/item.h"
#include "base/text.h"
#include "route/id.h"

static sdbs_status add_key(sdbs__write *write, const char *key, sdbs_error *error)
{
    const char *value = sdbs_id_key(&write->id);
    size_t count = write->pairs->attr_count;
    sdbs_attr attrs[SDBS_MAX_PAIRS];

    if (count == SDBS_MAX_PAIRS)
        return SDBS__FAIL(error, SDBS_ERR_TOO_MANY_PAIRS,
                          "with its key, the item would be over SimpleDB's limit of %d name-value "
                          "pairs; spread them over several items",
                          SDBS_MAX_PAIRS);
    memcpy(attrs, write->pairs->attrs, count * sizeof(*attrs));
    attrs[count] = (sdbs_attr){key, strlen(key), value, strlen(value), SDBS_PUT_REPLACE};

    sdbs_item *pairs = sdbs__item_new("", 0, attrs, count + 1);
    if (!pairs)
        return SDBS__NO_MEMORY(error);
    sdbs_item_free(write->pairs);
    write->pairs = pairs;
    return SDBS_OK;
}

sdbs_status sdbs__key_enforce(sdbs__write *write, const char *key, sdbs_error *error)
{
    const sdbs_attr *given = write->pairs ? sdbs_item_find(write->pairs, key, NULL) : NULL;
    bool single = given && !sdbs_item_find(write->pairs, key, given);

    if (write->kind == SDBS__INSERT && single)
        return sdbs__id_key_check(given->value, given->value_length, error);
    if (write->kind == SDBS__INSERT)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the table is hashed by \"%s\", so give each item exactly one value of "
                          "that; case and spaces count in a name",
                          sdbs__excerpt(key, SDBS_NUL_TERMINATED).text);
    if (!given)
        return write->pairs && write->kind == SDBS__PUT ? add_key(write, key, error) : SDBS_OK;

    const char *value = sdbs_id_key(&write->id);
    if (write->kind == SDBS__PUT && single &&
        sdbs__text_equal(given->value, given->value_length, value, strlen(value)))
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_INVALID,
                      "\"%s\" is the table's key and part of the ID, so it cannot change or go; "
                      "insert a new item and delete this one",
                      sdbs__excerpt(key, SDBS_NUL_TERMINATED).text);
}
