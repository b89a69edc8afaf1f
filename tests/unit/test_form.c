#include <stdio.h>

#include "base/item.h"
#include "support/testing.h"
#include "wire/params.h"

static void assert_encodes(const char *bytes, size_t length, const char *expected)
{
    sdbs__buffer out = {0};

    sdbs__percent_encode(&out, bytes, length);
    assert_string_equal(sdbs__buffer_text(&out), expected);
    sdbs__buffer_dispose(&out);
}

static void assert_merges(sdbs__form *first, sdbs__form *second, const char *expected)
{
    sdbs__buffer out = {0};

    sdbs__form_merge(&out, first, second);
    assert_string_equal(sdbs__buffer_text(&out), expected);
    sdbs__buffer_dispose(&out);
}

static void only_unreserved_bytes_are_spared(void **state)
{
    static const char spared[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.~";

    (void)state;
    for (unsigned value = 0; value < 256; value++) {
        const char byte = (char)value;
        char expected[4] = {byte};

        if (byte == '\0' || !strchr(spared, byte))
            snprintf(expected, sizeof(expected), "%%%02X", value);
        assert_encodes(&byte, 1, expected);
    }
}

static void text_is_encoded_byte_by_byte(void **state)
{
    (void)state;
    assert_encodes("* a()!+", 7, "%2A%20a%28%29%21%2B");
    assert_encodes("é😀", 6, "%C3%A9%F0%9F%98%80");
    assert_encodes("a\0b", 3, "a%00b");
    assert_encodes("", 0, "");
}

static void parameters_sort_by_the_bytes_of_the_name_alone(void **state)
{
    static const char *const names[] = {"a", "X.2", "X.10", "X.1.Name", "X.1", "Action", "AWS"};
    sdbs__form form = {0};
    sdbs__form none = {0};

    (void)state;
    for (size_t i = 0; i < COUNT(names); i++)
        sdbs__form_add_text(&form, names[i], "");
    assert_merges(&form, &none, "AWS=&Action=&X.1=&X.1.Name=&X.10=&X.2=&a=");
    sdbs__form_dispose(&form);
}

static void two_forms_interleave_and_can_grow_afterwards(void **state)
{
    sdbs__form first = {0};
    sdbs__form second = {0};

    (void)state;
    sdbs__form_add_text(&first, "D", "4");
    sdbs__form_add_text(&first, "B", "&");
    sdbs__form_add_text(&second, "C", "=");
    assert_merges(&first, &second, "B=%26&C=%3D&D=4");
    sdbs__form_add_text(&first, "A", "1");
    assert_merges(&first, &second, "A=1&B=%26&C=%3D&D=4");
    sdbs__form_dispose(&first);
    sdbs__form_dispose(&second);
}

static void add_singly(sdbs__form *form, const char *prefix, const sdbs_item *pairs)
{
    for (size_t i = 0; i < pairs->attr_count; i++) {
        const sdbs_attr *attr = &pairs->attrs[i];
        const char *const fields[][2] = {
            {"Name", attr->name},
            {"Value", attr->value},
            {"Replace", attr->mode == SDBS_PUT_REPLACE ? "true" : NULL}};

        for (size_t field = 0; field < COUNT(fields); field++) {
            char name[64];

            snprintf(name, sizeof(name), "%sAttribute.%zu.%s", prefix, i + 1, fields[field][0]);
            if (fields[field][1])
                sdbs__form_add_text(form, name, fields[field][1]);
        }
    }
}

/* Every byte of its text needs encoding, which is the most that a group must have room for. */
static sdbs_item *make_pairs(size_t count)
{
    static const char spaces[] = "       ";
    sdbs_attr attrs[SDBS_MAX_PAIRS];

    for (size_t i = 0; i < count; i++)
        attrs[i] = (sdbs_attr){spaces + i % 7, 7 - i % 7, i % 5 ? "%" : NULL, i % 5 ? 1 : 0,
                               i % 3 ? SDBS_PUT_REPLACE : SDBS_PUT_ADD};
    return sdbs__item_new("", 0, attrs, count);
}

static void groups_give_the_order_of_sorting_each_parameter(void **state)
{
    (void)state;
    for (size_t count = 0; count <= SDBS_MAX_PAIRS; count++) {
        sdbs_item *pairs = make_pairs(count);
        sdbs__form grouped = {0};
        sdbs__form singly = {0};
        sdbs__form neighbours = {0};
        sdbs__buffer expected = {0};

        sdbs__form_add_text(&neighbours, "Action", "");
        sdbs__form_add_text(&neighbours, "AttributeName.1", "");
        sdbs__params_item(&grouped, "x", 1, pairs);
        sdbs__form_add_text(&singly, "ItemName", "x");
        add_singly(&singly, "", pairs);
        for (size_t i = 0; i < (count <= SDBS_MAX_BATCH_ITEMS ? count : 1); i++) {
            char name[64];

            sdbs__params_batch_item(&grouped, i, "/", 1, pairs);
            snprintf(name, sizeof(name), "Item.%zu.", i + 1);
            add_singly(&singly, name, pairs);
            snprintf(name, sizeof(name), "Item.%zu.ItemName", i + 1);
            sdbs__form_add_text(&singly, name, "/");
        }
        sdbs__form_merge(&expected, &singly, &neighbours);
        assert_merges(&grouped, &neighbours, sdbs__buffer_text(&expected));
        sdbs__buffer_dispose(&expected);
        sdbs__form_dispose(&grouped);
        sdbs__form_dispose(&singly);
        sdbs__form_dispose(&neighbours);
        sdbs_item_free(pairs);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_unreserved_bytes_are_spared),
        cmocka_unit_test(text_is_encoded_byte_by_byte),
        cmocka_unit_test(parameters_sort_by_the_bytes_of_the_name_alone),
        cmocka_unit_test(two_forms_interleave_and_can_grow_afterwards),
        cmocka_unit_test(groups_give_the_order_of_sorting_each_parameter),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
