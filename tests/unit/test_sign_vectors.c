/* The signer against published vectors, which are no part of the project: see SDBS_CASES_DIR. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <jansson.h>

#include "support/testing.h"
#include "wire/sign.h"

enum {
    EXIT_SKIPPED = 77
};

static char path[4096];

static const char *text_of(const json_t *vector, const char *key)
{
    const char *text = json_string_value(json_object_get(vector, key));

    assert_non_null(text);
    return text;
}

static void build_query(sdbs__buffer *query, json_t *params)
{
    sdbs__form form = {0};
    sdbs__form none = {0};
    const char *name = NULL;
    json_t *value = NULL;

    json_object_foreach(params, name, value)
    {
        sdbs__form_add(&form, name, json_string_value(value), json_string_length(value));
    }
    sdbs__form_merge(query, &form, &none);
    sdbs__form_dispose(&form);
}

static void check_vector(sdbs__signer *signer, const json_t *vector)
{
    const sdbs__sign_target target = {text_of(vector, "method"), text_of(vector, "host"),
                                      text_of(vector, "path")};
    const char *signature = text_of(vector, "signature");
    sdbs__buffer query = {0};
    sdbs__buffer expected = {0};
    sdbs_error error;

    print_message("%s\n", text_of(vector, "name"));
    sdbs__buffer_printf(&expected,
                        "%s&Signature=", strrchr(text_of(vector, "string_to_sign"), '\n') + 1);
    sdbs__percent_encode(&expected, signature, strlen(signature));

    build_query(&query, json_object_get(vector, "params"));
    assert_int_equal(
        sdbs__sign_query(&query, signer, &target, text_of(vector, "secret_key"), &error), SDBS_OK);
    assert_string_equal(sdbs__buffer_text(&query), sdbs__buffer_text(&expected));
    sdbs__buffer_dispose(&query);
    sdbs__buffer_dispose(&expected);
}

static void one_signer_matches_every_vector(void **state)
{
    json_t *file = json_load_file(path, JSON_ALLOW_NUL, NULL);
    const json_t *vectors = json_object_get(file, "vectors");
    sdbs__signer signer = {0};

    (void)state;
    assert_true(json_array_size(vectors) > 0);
    for (size_t i = 0; i < json_array_size(vectors); i++)
        check_vector(&signer, json_array_get(vectors, i));
    sdbs__signer_dispose(&signer);
    json_decref(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_signer_matches_every_vector)};
    const char *folder = getenv("SDBS_CASES_DIR");

    snprintf(path, sizeof(path), "%s/sigv2-vectors.json", folder ? folder : "$SDBS_CASES_DIR");
    if (!folder || access(path, F_OK) != 0) {
        printf("skipped: %s is absent\n", path);
        return EXIT_SKIPPED;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
