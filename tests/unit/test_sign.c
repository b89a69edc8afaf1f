/* Whole requests. The expected signatures were computed with Python's hmac module. */
#include <stdio.h>
#include <time.h>

#include "support/testing.h"
#include "wire/sign.h"

#define SOME_TIME_MS INT64_C(1000000000007)

static char key[] = "key";
static char secret[] = "secret";
static char token[] = "a+/=";

static void assert_signs(sdbs__signing_key keys, bool is_expiry, const char *expected)
{
    const sdbs__sign_target target = {"POST", "127.0.0.1:8080", "/"};
    sdbs__signer signer = {0};
    sdbs__form form = {0};
    sdbs__buffer body = {0};
    sdbs_error error;

    sdbs__form_add_text(&form, "Action", "ListDomains");
    assert_int_equal(sdbs__sign_query(&body, &signer, &target, "an earlier secret", &error),
                     SDBS_OK);
    /* A retry signs again, and nothing of the earlier attempt may remain. */
    for (int64_t when = SOME_TIME_MS - 5000; when <= SOME_TIME_MS; when += 5000)
        assert_int_equal(sdbs__sign_request(&body, &signer, &form, &target, &keys,
                                            (sdbs__sign_time){is_expiry, when}, &error),
                         SDBS_OK);
    assert_string_equal(sdbs__buffer_text(&body), expected);
    sdbs__buffer_dispose(&body);
    sdbs__form_dispose(&form);
    sdbs__signer_dispose(&signer);
}

static void a_timestamp_is_in_whole_seconds(void **state)
{
    (void)state;
    assert_signs((sdbs__signing_key){key, secret}, false,
                 "AWSAccessKeyId=key&Action=ListDomains&SignatureMethod=HmacSHA256"
                 "&SignatureVersion=2&Timestamp=2001-09-09T01%3A46%3A40Z&Version=2009-04-15"
                 "&Signature=AJ1njolYP1xit0vAus5sjzZG60djKpD%2F65BCqfWvxFs%3D");
}

static void an_expiry_keeps_its_milliseconds_and_a_token_is_signed(void **state)
{
    (void)state;
    assert_signs(
        (sdbs__signing_key){key, secret, token}, true,
        "AWSAccessKeyId=key&Action=ListDomains&Expires=2001-09-09T01%3A46%3A40.007Z"
        "&SecurityToken=a%2B%2F%3D&SignatureMethod=HmacSHA256&SignatureVersion=2"
        "&Version=2009-04-15&Signature=nIpatQUFR2%2BQNRnMg%2BP004Sr1UCwCRTeYZB4d9m2dK4%3D");
}

static void an_expiry_is_spelled_as_libc_spells_it(void **state)
{
    const int64_t step_ms = INT64_C(1000000007); /* a prime, so that every field varies */
    const sdbs__sign_target target = {"POST", "127.0.0.1:8080", "/"};
    sdbs__signer signer = {0};
    sdbs__buffer body = {0};
    sdbs_error error;

    (void)state;
    for (int64_t when = 0; when / 1000 < INT32_MAX; when += step_ms) {
        struct tm parts;
        char seconds[32];
        char expected[64];

        strftime(seconds, sizeof(seconds), "%Y-%m-%dT%H%%3A%M%%3A%S",
                 gmtime_r(&(time_t){(time_t)(when / 1000)}, &parts));
        snprintf(expected, sizeof(expected), "&Expires=%s.%03dZ&", seconds, (int)(when % 1000));
        assert_int_equal(sdbs__sign_request(&body, &signer, &(sdbs__form){0}, &target,
                                            &(sdbs__signing_key){key, secret},
                                            (sdbs__sign_time){true, when}, &error),
                         SDBS_OK);
        assert_non_null(strstr(sdbs__buffer_text(&body), expected));
    }
    sdbs__buffer_dispose(&body);
    sdbs__signer_dispose(&signer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timestamp_is_in_whole_seconds),
        cmocka_unit_test(an_expiry_keeps_its_milliseconds_and_a_token_is_signed),
        cmocka_unit_test(an_expiry_is_spelled_as_libc_spells_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
