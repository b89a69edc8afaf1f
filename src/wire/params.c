#include "wire/params.h"

#include <stdio.h>
#include <string.h>

#include "base/emit.h"
#include "base/item.h"

/* What several names start with, such as "Item.25.Attribute.256.". */
typedef struct stem {
    char text[32];
    size_t length;
} stem;

static stem numbered(const stem *parent, const char *word, size_t number)
{
    stem child = *parent;
    char *end = sdbs__emit_u64(sdbs__emit_text(child.text + child.length, word), number);

    *end++ = '.';
    child.length = (size_t)(end - child.text);
    return child;
}

/* Copying the whole array is quicker than copying its text, and the bound leaves room for that. */
static char *write_name(char *at, const stem *start, const char *rest)
{
    memcpy(at, start->text, sizeof(start->text));
    return sdbs__emit_text(at + start->length, rest);
}

static char *write_value(char *at, const char *value, size_t length)
{
    return sdbs__emit_text(sdbs__emit_encoded(at, value, length), "&");
}

/* The numbers up to `count` are signed in the order of their text: 1, 10, 11, 2, ... */
static size_t next_in_signing_order(size_t number, size_t count)
{
    if (number * 10 <= count)
        return number * 10;
    while (number % 10 == 9 || number == count)
        number /= 10;
    return number + 1;
}

static char *write_pairs(char *at, const stem *item, const sdbs_item *pairs)
{
    for (size_t i = 0, number = 1; pairs && i < pairs->attr_count; i++) {
        const sdbs_attr *attr = &pairs->attrs[number - 1];
        const stem pair = numbered(item, "Attribute.", number);

        at = write_value(write_name(at, &pair, "Name="), attr->name, attr->name_length);
        if (attr->mode == SDBS_PUT_REPLACE)
            at = write_name(at, &pair, "Replace=true&");
        if (attr->value)
            at = write_value(write_name(at, &pair, "Value="), attr->value, attr->value_length);
        number = next_in_signing_order(number, pairs->attr_count);
    }
    return at;
}

void sdbs__params_item(sdbs__form *form, const char *name, size_t name_length,
                       const sdbs_item *pairs)
{
    sdbs__form_add(form, "ItemName", name, name_length);
    if (!pairs || pairs->attr_count == 0)
        return;

    char *at = sdbs__form_open_group(form, sdbs__params_batch_item_bound(0, pairs));
    if (at)
        sdbs__form_close_group(form, write_pairs(at, &(stem){0}, pairs), strlen("Attribute."));
}

void sdbs__params_batch_item(sdbs__form *form, size_t index, const char *name, size_t name_length,
                             const sdbs_item *pairs)
{
    const stem item = numbered(&(stem){0}, "Item.", index + 1);
    char *at = sdbs__form_open_group(form, sdbs__params_batch_item_bound(name_length, pairs));

    if (!at)
        return;
    at = write_pairs(at, &item, pairs);
    at = write_value(write_name(at, &item, "ItemName="), name, name_length);
    sdbs__form_close_group(form, at, item.length);
}

size_t sdbs__params_batch_item_bound(size_t name_length, const sdbs_item *pairs)
{
    const size_t longest_name = strlen("Item.25.Attribute.256.Replace=true&");
    size_t bound = longest_name + SDBS__WORST_ENCODING * name_length;

    for (size_t i = 0; pairs && i < pairs->attr_count; i++)
        bound += 3 * longest_name + SDBS__WORST_ENCODING * (pairs->attrs[i].name_length +
                                                            pairs->attrs[i].value_length);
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
        char name[48];

        snprintf(name, sizeof(name), "AttributeName.%zu", i + 1);
        sdbs__form_add(form, name, wanted->attrs[i].name, wanted->attrs[i].name_length);
    }
}
