#include "config/ini.h"
#include "support/testing.h"

static void assert_value(const char *text, const char *parent, const char *key, const char *wanted)
{
    sdbs__ini ini;
    sdbs_error error;

    assert_int_equal(sdbs__ini_parse(&ini, text, strlen(text), &error), SDBS_OK);

    const sdbs__ini_entry *entry = sdbs__ini_find(&ini, "s", parent, key);
    assert_string_equal(entry ? entry->value : "(none)", wanted);
    sdbs__ini_dispose(&ini);
}

static void assert_refused(const char *text, size_t length, const char *phrase)
{
    sdbs__ini ini;
    sdbs_error error;

    assert_int_equal(sdbs__ini_parse(&ini, text, length, &error), SDBS_ERR_CONFIG);
    assert_contains(error.message, phrase);
    assert_null(strstr(error.message, "hunter2"));
    sdbs__ini_dispose(&ini);
}

#define REFUSED(text, phrase) assert_refused(text, sizeof(text) - 1, phrase)

static void files_read_alike_however_they_were_saved(void **state)
{
    static const char *const files[] = {
        "[s]\nk=v",
        "\xEF\xBB\xBF[s]\r\nk = v\r\n",
        "[s]\rk = v\r",
        "# a\n; b\n\n[s] # [c]\n  # d\nk = v ; e\n",
        "  [ s ]\n\tj = 1\n\tK\t:\tv \t\n",
        "[t]\nk = 1\n[s]\nk = v\n[u]\nk = 2\n",
    };

    (void)state;
    for (size_t i = 0; i < COUNT(files); i++)
        assert_value(files[i], "", "k", "v");
    assert_value("", "", "k", "(none)");
    assert_value("[s]\nk = A=b:c#d;e==", "", "k", "A=b:c#d;e==");
}

static void indented_lines_belong_to_the_setting_above(void **state)
{
    static const char file[] = "[s]\na =\n  k = 0\n\n  k = 1\nb =\n\tk = 2\nc = 3\n  k = 4\nd = 5";

    (void)state;
    assert_value(file, "a", "k", "1");
    assert_value(file, "b", "k", "2");
    assert_value(file, "", "k", "(none)");
    assert_value(file, "c", "k", "(none)");
    assert_value(file, "", "d", "5");
}

static void a_whole_value_is_what_botocore_reads(void **state)
{
    static const char file[] = "[s]\nk =\xC2\xA0sh -c 'a ; b' # c\n\n  # d\n\te = f\n\nj = 1";
    sdbs__ini ini;
    sdbs_error error;

    (void)state;
    assert_int_equal(sdbs__ini_parse(&ini, file, strlen(file), &error), SDBS_OK);
    assert_string_equal(sdbs__ini_find(&ini, "s", "", "k")->whole, "sh -c 'a ; b' # c\n\ne = f");
    assert_string_equal(sdbs__ini_find(&ini, "s", "", "j")->whole, "1");
    sdbs__ini_dispose(&ini);
}

static void a_fault_is_named_by_its_line_and_never_quoted(void **state)
{
    (void)state;
    REFUSED("k = hunter2", "line 1 is in no section");
    REFUSED("[s]\r\n\r\nhunter2\r\n", "line 3 is not a setting");
    REFUSED("[s]\n= hunter2", "line 2 is not a setting");
    REFUSED("[s]\nk =\n  hunter2", "line 3 is not a setting");
    REFUSED("\n[hunter2", "line 2 is not a whole header");
    REFUSED("[]", "line 1 is not a whole header");
    REFUSED("[s]\nhunter2=\na=\nHunter2=", "line 4 repeats the setting of line 2");
    REFUSED("[hunter2]\nk=1\n[hunter2]\nk=1", "line 3 repeats the section of line 1");
    REFUSED("\xFF\xFE[\0s\0]\0", "line 1 holds a NUL byte; save the file as UTF-8");
}

/* Mostly for the sanitizers. */
static void every_short_text_is_parsed_or_refused(void **state)
{
    static const char letters[8] = {'[', ']', 'k', '=', ' ', '#', '\r', '\n'};
    char text[] = "[s]\nk=\n12345";

    (void)state;
    for (unsigned bits = 0; bits < 1U << 15; bits++) {
        sdbs__ini ini;
        sdbs_error error;

        for (unsigned i = 0; i < 5; i++)
            text[7 + i] = letters[(bits >> (3 * i)) & 7];

        sdbs_status status = sdbs__ini_parse(&ini, text, strlen(text), &error);
        assert_true(status == SDBS_OK || status == SDBS_ERR_CONFIG);
        sdbs__ini_dispose(&ini);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_read_alike_however_they_were_saved),
        cmocka_unit_test(indented_lines_belong_to_the_setting_above),
        cmocka_unit_test(a_whole_value_is_what_botocore_reads),
        cmocka_unit_test(a_fault_is_named_by_its_line_and_never_quoted),
        cmocka_unit_test(every_short_text_is_parsed_or_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
