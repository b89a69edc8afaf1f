/* Numbers and times. The vectors, worked out with Python, pin a stored format. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "sdbshard/codec.h"
#include "support/refusal.h"
#include "support/seeded.h"

#define WHOLE SDBS_NUL_TERMINATED
#define FIRST_US INT64_C(-62135596800000000)
#define LAST_US INT64_C(253402300799999999)
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

enum {
    ROUNDS = 100000
};

/* Each of these four encodes, and checks the way back. */
static sdbs_encoded from_uint64(uint64_t value)
{
    sdbs_encoded encoded;
    uint64_t back = 0;

    sdbs_encode_uint64(&encoded, value);
    assert_int_equal(sdbs_decode_uint64(&back, encoded.text, WHOLE, NULL), SDBS_OK);
    assert_int_equal(back, value);
    return encoded;
}

static sdbs_encoded from_int64(int64_t value)
{
    sdbs_encoded encoded;
    int64_t back = 0;

    sdbs_encode_int64(&encoded, value);
    assert_int_equal(sdbs_decode_int64(&back, encoded.text, WHOLE, NULL), SDBS_OK);
    assert_int_equal(back, value);
    return encoded;
}

static sdbs_encoded from_double(double value)
{
    sdbs_encoded encoded;
    double back = 0;

    assert_int_equal(sdbs_encode_double(&encoded, value, NULL), SDBS_OK);
    assert_int_equal(sdbs_decode_double(&back, encoded.text, WHOLE, NULL), SDBS_OK);
    assert_true(back == value);
    return encoded;
}

static sdbs_encoded from_time(int64_t value)
{
    sdbs_encoded encoded;
    int64_t back = 0;

    assert_int_equal(sdbs_encode_time(&encoded, value, NULL), SDBS_OK);
    assert_int_equal(sdbs_decode_time(&back, encoded.text, WHOLE, NULL), SDBS_OK);
    assert_int_equal(back, value);
    return encoded;
}

static void assert_text(sdbs_encoded encoded, const char *expected)
{
    assert_string_equal(encoded.text, expected);
}

static int text_order(sdbs_encoded a, sdbs_encoded b)
{
    return ORDER(strcmp(a.text, b.text), 0);
}

static void integers_match_the_vectors(void **state)
{
    (void)state;
    assert_text(from_uint64(0), "00000000000000000000");
    assert_text(from_uint64(42), "00000000000000000042");
    assert_text(from_uint64(UINT64_MAX), "18446744073709551615");
    assert_text(from_int64(INT64_MIN), "-0776627963145224192");
    assert_text(from_int64(-42), "-9999999999999999958");
    assert_text(from_int64(-10), "-9999999999999999990");
    assert_text(from_int64(-1), "-9999999999999999999");
    assert_text(from_int64(0), "00000000000000000000");
    assert_text(from_int64(42), "00000000000000000042");
    assert_text(from_int64(INT64_MAX), "09223372036854775807");
}

static void doubles_match_the_vectors(void **state)
{
    (void)state;
    assert_text(from_double(-INFINITY), "000fffffffffffff");
    assert_text(from_double(-DBL_MAX), "0010000000000000");
    assert_text(from_double(-1000), "3f70bfffffffffff");
    assert_text(from_double(-0.001), "40af9db22d0e5603");
    assert_text(from_double(-DBL_TRUE_MIN), "7ffffffffffffffe");
    assert_text(from_double(-0.0), "8000000000000000");
    assert_text(from_double(0), "8000000000000000");
    assert_text(from_double(DBL_TRUE_MIN), "8000000000000001");
    assert_text(from_double(DBL_MIN), "8010000000000000");
    assert_text(from_double(0.001), "bf50624dd2f1a9fc");
    assert_text(from_double(1), "bff0000000000000");
    assert_text(from_double(1000), "c08f400000000000");
    assert_text(from_double(DBL_MAX), "ffefffffffffffff");
    assert_text(from_double(INFINITY), "fff0000000000000");
}

static void times_match_the_vectors(void **state)
{
    (void)state;
    assert_text(from_time(FIRST_US), "0001-01-01T00:00:00.000000Z");
    assert_text(from_time(-2203891200000001), "1900-02-28T23:59:59.999999Z");
    assert_text(from_time(-2203891200000000), "1900-03-01T00:00:00.000000Z");
    assert_text(from_time(-1), "1969-12-31T23:59:59.999999Z");
    assert_text(from_time(0), "1970-01-01T00:00:00.000000Z");
    assert_text(from_time(951825600000000), "2000-02-29T12:00:00.000000Z");
    assert_text(from_time(1234567890000000), "2009-02-13T23:31:30.000000Z");
    assert_text(from_time(2147483648000000), "2038-01-19T03:14:08.000000Z");
    assert_text(from_time(LAST_US), "9999-12-31T23:59:59.999999Z");
}

static void what_has_no_encoding_is_refused(void **state)
{
    sdbs_encoded out = {"old"};

    (void)state;
    assert_refused(sdbs_encode_double(&out, NAN, &refusal), SDBS_ERR_INVALID, "NaN");
    assert_text(out, "");
    assert_refused(sdbs_encode_double(&out, -NAN, &refusal), SDBS_ERR_INVALID, "NaN");
    assert_refused(sdbs_encode_time(&out, FIRST_US - 1, &refusal), SDBS_ERR_INVALID, "1 to 9999");
    assert_refused(sdbs_encode_time(&out, LAST_US + 1, &refusal), SDBS_ERR_INVALID, "1 to 9999");
    assert_refused(sdbs_encode_time(&out, INT64_MIN, &refusal), SDBS_ERR_INVALID, "microseconds");
}

/* Gives the text to every decoder. One that takes it must write it again; returns how many did. */
static int count_takers(const char *text)
{
    uint64_t natural = 0;
    int64_t integer = 0;
    double real = 0;
    sdbs_encoded again[4];
    int count = 0;

    if (sdbs_decode_uint64(&natural, text, WHOLE, NULL) == SDBS_OK)
        again[count++] = from_uint64(natural);
    if (sdbs_decode_int64(&integer, text, WHOLE, NULL) == SDBS_OK)
        again[count++] = from_int64(integer);
    if (sdbs_decode_double(&real, text, WHOLE, NULL) == SDBS_OK)
        again[count++] = from_double(real);
    if (sdbs_decode_time(&integer, text, WHOLE, NULL) == SDBS_OK)
        again[count++] = from_time(integer);
    for (int i = 0; i < count; i++)
        assert_text(again[i], text);
    return count;
}

static void near_misses_are_refused(void **state)
{
    static const char *const texts[] = {
        "",
        "42",
        "000000000000000000042",
        "+0000000000000000042",
        " 0000000000000000042",
        "18446744073709551616",
        "-0000000000000000000",
        "-0776627963145224191",
        "7fffffffffffffff",
        "fff0000000000001",
        "000ffffffffffffe",
        "BFF0000000000000",
        "0000-12-31T00:00:00.000000Z",
        "1900-02-29T00:00:00.000000Z",
        "2016-12-31T23:59:60.000000Z",
        "2020-01-01T24:00:00.000000Z",
        "2020-13-01T00:00:00.000000Z",
        "0001-01-00T00:00:00.000000Z",
        "9999-12-32T00:00:00.000000Z",
        "2020-01-01 00:00:00.000000Z",
        "2020-01-01T00:00:00Z",
    };
    int64_t out = 1;

    (void)state;
    for (size_t i = 0; i < COUNT(texts); i++)
        assert_int_equal(count_takers(texts[i]), 0);
    assert_int_equal(count_takers("09223372036854775808"), 1);
    assert_refused(sdbs_decode_int64(&out, "42", WHOLE, &refusal), SDBS_ERR_INVALID,
                   "\"42\" is not an encoded int64");
    assert_refused(sdbs_decode_time(&out, NULL, 27, &refusal), SDBS_ERR_INVALID, "is NULL");
    assert_int_equal(sdbs_decode_int64(&out, "00000000000000000042", 21, NULL), SDBS_ERR_INVALID);
    assert_int_equal(sdbs_decode_int64(&out, "00000000000000000042 more", 20, NULL), SDBS_OK);
    assert_int_equal(out, 42);
}

static void a_decoder_takes_only_what_its_encoder_writes(void **state)
{
    const sdbs_encoded samples[] = {from_uint64(UINT64_MAX),    from_int64(INT64_MIN),
                                    from_int64(INT64_MAX),      from_double(INFINITY),
                                    from_double(-DBL_TRUE_MIN), from_time(FIRST_US),
                                    from_time(951825600000000), from_time(LAST_US)};

    (void)state;
    for (size_t i = 0; i < COUNT(samples); i++) {
        for (size_t at = 0; at <= strlen(samples[i].text); at++) {
            for (int byte = 0; byte < 256; byte++) {
                sdbs_encoded changed = samples[i];

                changed.text[strlen(changed.text) + 1] = '\0';
                changed.text[at] = (char)byte;
                count_takers(changed.text);
            }
        }
    }
}

/* Short numbers of both signs are as likely as long ones. */
static uint64_t draw_any_size(uint64_t *seed)
{
    uint64_t bits = draw_64_bits(seed);

    bits >>= draw_below(seed, 64);
    return draw_below(seed, 2) ? bits : ~bits;
}

static double as_double(uint64_t bits)
{
    double value = 0;

    memcpy(&value, &bits, sizeof(value));
    return isnan(value) ? -0.0 : value;
}

static int64_t as_time(uint64_t bits)
{
    return FIRST_US + (int64_t)(bits % (uint64_t)(LAST_US - FIRST_US + 1));
}

static void text_order_is_real_order(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t a = round % 2 ? draw_64_bits(&seed) : draw_any_size(&seed);
        uint64_t b = a + draw_any_size(&seed);

        assert_int_equal(text_order(from_uint64(a), from_uint64(b)), ORDER(a, b));
        assert_int_equal(text_order(from_int64((int64_t)a), from_int64((int64_t)b)),
                         ORDER((int64_t)a, (int64_t)b));
        assert_int_equal(text_order(from_double(as_double(a)), from_double(as_double(b))),
                         ORDER(as_double(a), as_double(b)));
        assert_int_equal(text_order(from_time(as_time(a)), from_time(as_time(b))),
                         ORDER(as_time(a), as_time(b)));
    }
}

static void the_calendar_agrees_with_the_c_library(void **state)
{
    uint64_t seed = 2;

    (void)state;
    if (sizeof(time_t) < sizeof(int64_t))
        skip();
    for (int round = 0; round < ROUNDS; round++) {
        time_t seconds = (time_t)(as_time(draw_64_bits(&seed)) / 1000000);
        sdbs_encoded encoded = from_time((int64_t)seconds * 1000000);
        char after_year[32];
        struct tm parts;

        assert_non_null(gmtime_r(&seconds, &parts));
        strftime(after_year, sizeof(after_year), "-%m-%dT%H:%M:%S.000000Z", &parts);
        assert_string_equal(encoded.text + 4, after_year);
        assert_int_equal(strtol(encoded.text, NULL, 10), parts.tm_year + 1900);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_match_the_vectors),
        cmocka_unit_test(doubles_match_the_vectors),
        cmocka_unit_test(times_match_the_vectors),
        cmocka_unit_test(what_has_no_encoding_is_refused),
        cmocka_unit_test(near_misses_are_refused),
        cmocka_unit_test(a_decoder_takes_only_what_its_encoder_writes),
        cmocka_unit_test(text_order_is_real_order),
        cmocka_unit_test(the_calendar_agrees_with_the_c_library),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
