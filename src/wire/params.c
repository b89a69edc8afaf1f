#include "wire/params.h"

#include <stdio.h>
#include <string.h>

#include "base/item.h"

enum {
    NAME_SIZE = 96
};

static void add_field(sdbs__form *form, char name[NAME_SIZE], size_t stem, const char *field,
                      const char *value, size_t length)
{
    memcpy(name + stem, field, strlen(field) + 1);
    sdbs__form_add(form, name, value, length);
}

static void add_pairs(sdbs__form *form, const char *prefix, const sdbs_item *pairs)
{
    for (size_t i = 0; pairs && i < pairs->attr_count; i++) {
        const sdbs_attr *attr = &pairs->attrs[i];
        char name[NAME_SIZE];
        size_t stem = (size_t)snprintf(name, sizeof(name), "%sAttribute.%zu.", prefix, i + 1);

        add_field(form, name, stem, "Name", attr->name, attr->name_length);
        if (attr->mode == SDBS_PUT_REPLACE)
            add_field(form, name, stem, "Replace", "true", SDBS_NUL_TERMINATED);
        if (attr->value)
            add_field(form, name, stem, "Value", attr->value, attr->value_length);
    }
}

void sdbs__params_item(sdbs__form *form, const char *name, size_t name_length,
                       const sdbs_item *pairs)
{
    sdbs__form_add(form, "ItemName", name, name_length);
    add_pairs(form, "", pairs);
}

void sdbs__params_batch_item(sdbs__form *form, size_t index, const char *name, size_t name_length,
                             const sdbs_item *pairs)
{
    char prefix[NAME_SIZE];
    size_t stem = (size_t)snprintf(prefix, sizeof(prefix), "Item.%zu.", index + 1);

    add_pairs(form, prefix, pairs);
    add_field(form, prefix, stem, "ItemName", name, name_length);
}

size_t sdbs__params_batch_item_bound(size_t name_length, const sdbs_item *pairs)
{
    const size_t longest_name = strlen("&Item.25.Attribute.256.Replace=true");
    const size_t worst_encoding = 3;
    size_t bound = longest_name + worst_encoding * name_length;

    for (size_t i = 0; pairs && i < pairs->attr_count; i++)
        bound += 3 * longest_name +
                 worst_encoding * (pairs->attrs[i].name_length + pairs->attrs[i].value_length);
    return bound;
}

void sdbs__params_condition(sdbs__form *form, const sdbs_attr *condition)
{
    sdbs__form_add(form, "Expected.Name", condition->name, condition->name_length);
    if (condition->value)
        sdbs__form_add(form, "Expected.Value", condition->value, condition->value_length);
    else
        sdbs__form_add_text(form, "Expected.Exists", "false");
}

void sdbs__params_names(sdbs__form *form, const sdbs_item *wanted)
{
    for (size_t i = 0; i < wanted->attr_count; i++) {
        char name[NAME_SIZE];

        snprintf(name, sizeof(name), "AttributeName.%zu", i + 1);
        sdbs__form_add(form, name, wanted->attrs[i].name, wanted->attrs[i].name_length);
    }
}
