#include "support/testing.h"
#include "wire/xml.h"

/* All the tests share it, so whatever one document leaves behind meets the next. */
static sdbs__xml_parser parser;

static sdbs__xml_status on_open(void *data, size_t depth, const char *name)
{
    (void)data, (void)depth, (void)name;
    return SDBS__XML_OK;
}

static sdbs__xml_status on_close(void *texts, size_t depth, const char *text, size_t length)
{
    (void)depth;
    sdbs__buffer_append(texts, text, length);
    return SDBS__XML_OK;
}

static const sdbs__xml_handler collect_text = {on_open, on_close};

static sdbs__xml_status verdict_on(const char *document)
{
    sdbs__buffer texts = {0};
    sdbs__xml_status verdict =
        sdbs__xml_read(&parser, document, strlen(document), &collect_text, &texts);

    sdbs__buffer_dispose(&texts);
    return verdict;
}

static void assert_bytes(const char *document, const char *expected, size_t length)
{
    sdbs__buffer texts = {0};

    assert_int_equal(sdbs__xml_read(&parser, document, strlen(document), &collect_text, &texts),
                     SDBS__XML_OK);
    assert_int_equal(texts.length, length);
    assert_memory_equal(sdbs__buffer_text(&texts), expected, length);
    sdbs__buffer_dispose(&texts);
}

#define assert_text(document, literal) assert_bytes(document, literal, sizeof(literal) - 1)

static void text_is_exact(void **state)
{
    (void)state;
    assert_text("<Value>é中😀</Value>", "é中😀");
    assert_text("<Value> \t\n </Value>", " \t\n ");
    assert_text("<Value/>", "");
}

static void entities_are_decoded_once(void **state)
{
    (void)state;
    assert_text("<Value>&lt;&amp;&gt;&quot;&apos;</Value>", "<&>\"'");
    assert_text("<Value>&#233;&#x1F600;&amp;lt;</Value>", "é😀&lt;");
    assert_int_equal(verdict_on("<Value>&nbsp;</Value>"), SDBS__XML_REFUSED);
}

static void a_carriage_return_in_a_name_or_value_is_kept(void **state)
{
    (void)state;
    assert_text("<Value>\ra\r\n>\r&#13;</Value>", "\ra\r\n>\r\r");
    assert_text("<Name>a\r</Name>", "a\r");
    assert_text("<?xml version=\"1.0\"?>\r\n<a\r\n>\r\n<Value>x</Value></a>\r\n", "x");
}

static void base64_is_decoded_only_where_marked(void **state)
{
    (void)state;
    assert_text("<Value encoding=\"base64\">YQBi</Value>", "a\0b");
    assert_text("<Name encoding='base64'>eAF5\neA==\n</Name>", "x\001yx");
    assert_text("<a><Name encoding=\"base64\">YQ==</Name><Value>YQ==</Value></a>", "aYQ==");
    assert_int_equal(verdict_on("<Value encoding=\"base64\">Y!Bi</Value>"), SDBS__XML_REFUSED);
    assert_int_equal(verdict_on("<Value encoding=\"base64\">YQB</Value>"), SDBS__XML_REFUSED);
}

static void text_survives_every_cut_between_slices(void **state)
{
    static const char tail[] = "<Value>😀&amp;\r\n]]</Value><Name encoding='base64'>YQBi</Name></a>";

    (void)state;
    for (int padding = 16 * 1024 - (int)sizeof(tail); padding < 16 * 1024; padding++) {
        sdbs__buffer document = {0};

        sdbs__buffer_printf(&document, "<a>%*s%s", padding, "", tail);
        assert_text(document.data, "😀&\r\n]]a\0b");
        sdbs__buffer_dispose(&document);
    }
}

static void a_document_does_not_affect_the_next(void **state)
{
    static const char *const earlier[] = {
        "<?xml version='1.0' encoding='ISO-8859-1'?><a xmlns='urn:x' xml:space='preserve'/>",
        "<?xml version='1.0' encoding='UTF-16'?><a/>", "<p:a/>", "<a><b encoding='base64'>",
        "<a></b>"};

    (void)state;
    for (size_t i = 0; i < COUNT(earlier); i++) {
        verdict_on(earlier[i]);
        assert_text("<?xml version='1.0'?><Value> é</Value>", " é");
        assert_int_equal(verdict_on("<a>"), SDBS__XML_TRUNCATED);
        verdict_on(earlier[i]);
        assert_int_equal(verdict_on("<a>\xE9\xE9\xE9\xE9</a>"), SDBS__XML_REFUSED);
    }
}

static void any_dtd_is_refused(void **state)
{
    (void)state;
    assert_int_equal(verdict_on("<!DOCTYPE a><a/>"), SDBS__XML_HAS_DTD);
    assert_int_equal(verdict_on("<!DOCTYPE a [<!ENTITY e \"x\">]><a>&e;</a>"), SDBS__XML_HAS_DTD);
}

static sdbs__xml_status verdict_on_depth(size_t depth)
{
    sdbs__buffer document = {0};

    for (size_t i = 0; i < 2 * depth; i++)
        sdbs__buffer_puts(&document, i < depth ? "<a>" : "</a>");

    sdbs__xml_status verdict = verdict_on(sdbs__buffer_text(&document));
    sdbs__buffer_dispose(&document);
    return verdict;
}

static void depth_is_limited(void **state)
{
    (void)state;
    assert_int_equal(verdict_on_depth(SDBS__XML_MAX_DEPTH), SDBS__XML_OK);
    assert_int_equal(verdict_on_depth(SDBS__XML_MAX_DEPTH + 1), SDBS__XML_TOO_DEEP);
    assert_int_equal(verdict_on_depth(100000), SDBS__XML_TOO_DEEP);
}

static void a_cut_document_is_told_from_a_broken_one(void **state)
{
    (void)state;
    assert_int_equal(verdict_on("<a><b>text"), SDBS__XML_TRUNCATED);
    assert_int_equal(verdict_on("<a><b></a>"), SDBS__XML_REFUSED);
    assert_int_equal(verdict_on("<a>\xFF\xFF\xFF\xFF</a>"), SDBS__XML_REFUSED);
    assert_int_equal(verdict_on("Service Unavailable"), SDBS__XML_REFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_exact),
        cmocka_unit_test(entities_are_decoded_once),
        cmocka_unit_test(a_carriage_return_in_a_name_or_value_is_kept),
        cmocka_unit_test(base64_is_decoded_only_where_marked),
        cmocka_unit_test(text_survives_every_cut_between_slices),
        cmocka_unit_test(a_document_does_not_affect_the_next),
        cmocka_unit_test(any_dtd_is_refused),
        cmocka_unit_test(depth_is_limited),
        cmocka_unit_test(a_cut_document_is_told_from_a_broken_one),
    };

    sdbs__xml_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
