#include "wire/params.h"

#include <stdio.h>
#include <string.h>

#include "base/emit.h"
#include "base/item.h"
#include "base/text.h"

/* What many names start with, such as "Item.25.Attribute.". */
typedef struct stem {
    char text[32];
    size_t length;
} stem;

/* Copying the whole array is quicker than copying its text, and the bound leaves room for that. */
static inline char *write_name(char *at, const stem *start, size_t number, const char *rest)
{
    memcpy(at, start->text, sizeof(start->text));
    return sdbs__emit_text(sdbs__emit_u64(at + start->length, number), rest);
}

static char *write_value(char *at, const char *value, size_t length)
{
    return sdbs__emit_text(sdbs__emit_encoded(at, value, length), "&");
}

size_t sdbs__params_next_number(size_t number, size_t count)
{
    if (number * 10 <= count)
        return number * 10;
    while (number % 10 == 9 || number == count)
        number /= 10;
    return number + 1;
}

static char *write_pairs(char *at, const stem *start, const sdbs_item *pairs)
{
    for (size_t i = 0, number = 1; pairs && i < pairs->attr_count; i++) {
        const sdbs_attr *attr = &pairs->attrs[number - 1];

        at = write_value(write_name(at, start, number, ".Name="), attr->name, attr->name_length);
        if (attr->mode == SDBS_PUT_REPLACE)
            at = write_name(at, start, number, ".Replace=true&");
        if (attr->value)
            at = write_value(write_name(at, start, number, ".Value="), attr->value,
                             attr->value_length);
        number = sdbs__params_next_number(number, pairs->attr_count);
    }
    return at;
}

void sdbs__params_item(sdbs__form *form, const char *name, size_t name_length,
                       const sdbs_item *pairs)
{
    static const stem start = {"Attribute.", sizeof("Attribute.") - 1};

    sdbs__form_add(form, "ItemName", name, name_length);
    if (!pairs || pairs->attr_count == 0)
        return;

    char *at = sdbs__form_open_group(form, sdbs__params_batch_item_bound(0, pairs));
    if (at)
        sdbs__form_close_group(form, write_pairs(at, &start, pairs), start.length);
}

static stem item_stem(size_t index)
{
    stem start = {"Item."};
    char *end = sdbs__emit_text(sdbs__emit_u64(start.text + strlen("Item."), index + 1), ".");

    start.length = (size_t)(end - start.text);
    return start;
}

void sdbs__params_batch_item(sdbs__form *form, size_t index, const char *name, size_t name_length,
                             const sdbs_item *pairs)
{
    stem start = item_stem(index);
    size_t prefix_length = start.length;
    char *at = sdbs__form_open_group(form, sdbs__params_batch_item_bound(name_length, pairs));

    if (!at)
        return;
    start.length = (size_t)(sdbs__emit_text(start.text + prefix_length, "Attribute.") - start.text);
    at = sdbs__emit_bytes(write_pairs(at, &start, pairs), start.text, prefix_length);
    at = write_value(sdbs__emit_text(at, "ItemName="), name, name_length);
    sdbs__form_close_group(form, at, prefix_length);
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

/* Values are encoded, so each '&' ends a parameter. */
static const char *after_parameter(const char *text, const char *end)
{
    return (const char *)memchr(text, '&', (size_t)(end - text)) + 1;
}

static char *copy_under_stem(char *at, const stem *start, const sdbs__form *from, const char *name)
{
    size_t length;
    const char *text = sdbs__form_find(from, name, &length);

    while (length > 0) {
        size_t taken = (size_t)(after_parameter(text, text + length) - text);

        at = sdbs__emit_bytes(sdbs__emit_bytes(at, start->text, start->length), text, taken);
        text += taken;
        length -= taken;
    }
    return at;
}

void sdbs__params_rebatch(sdbs__form *form, size_t index, const sdbs__form *single)
{
    const stem start = item_stem(index);
    char *at = sdbs__form_open_group(form, sdbs__params_rebatched_size(single));

    if (!at)
        return;
    at = copy_under_stem(at, &start, single, "Attribute.");
    at = copy_under_stem(at, &start, single, "ItemName");
    sdbs__form_close_group(form, at, start.length);
}

size_t sdbs__params_rebatched_size(const sdbs__form *single)
{
    const char *end = single->text.data + single->text.length;
    size_t size = single->text.length;

    for (const char *text = single->text.data; text < end; text = after_parameter(text, end))
        size += strlen("Item.25.");
    return size;
}

bool sdbs__params_name_same_item(const sdbs__form *first, const sdbs__form *second)
{
    size_t a_length;
    size_t b_length;
    const char *a = sdbs__form_find(first, "ItemName", &a_length);
    const char *b = sdbs__form_find(second, "ItemName", &b_length);

    return sdbs__text_equal(a, a_length, b, b_length);
}

bool sdbs__params_have_condition(const sdbs__form *form)
{
    size_t length;

    return sdbs__form_find(form, "Expected.Name", &length) != NULL;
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
