#include <stdio.h>

#include "support/testing.h"
#include "wire/form.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_unreserved_bytes_are_spared),
        cmocka_unit_test(text_is_encoded_byte_by_byte),
        cmocka_unit_test(parameters_sort_by_the_bytes_of_the_name_alone),
        cmocka_unit_test(two_forms_interleave_and_can_grow_afterwards),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
