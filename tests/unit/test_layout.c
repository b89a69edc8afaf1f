#include "base/item.h"
#include "route/claim_codec.h"
#include "route/indexes.h"
#include "route/layout_codec.h"
#include "route/timing.h"
#include "support/testing.h"

#define IDENTITY "0123456789abcdef0123456789abcdef"

typedef struct field {
    const char *name;
    const char *value;
} field;

/* Tables of format 1 exist, so this must always open. Never edit it; add another sample. */
static const field format_1[] = {
    {"format", "1"},         {"version", IDENTITY ":7"},  {"state", "stable"},
    {"kind", "tagged"},      {"ids", "counter"},          {"lease_ms", "10000"},
    {"margin_ms", "3000"},   {"capacity", "10000000000"}, {"next_tag", "E"},
    {"active", "1/1:A,C,D"},
};

#define FIELDS(...) ((const field[]){__VA_ARGS__, {NULL, NULL}})

static sdbs_attr attr_of(field given)
{
    return (sdbs_attr){given.name, strlen(given.name), given.value, strlen(given.value)};
}

/* Decodes the sample, less the field `without` and plus the FIELDS `with`; either may be NULL. */
static sdbs__layout *decode(const char *without, const field *with, sdbs_error *error)
{
    sdbs_attr attrs[SDBS_MAX_PAIRS];
    size_t count = 0;
    sdbs__layout *layout = NULL;

    for (size_t i = 0; i < COUNT(format_1); i++) {
        if (!without || strcmp(format_1[i].name, without) != 0)
            attrs[count++] = attr_of(format_1[i]);
    }
    for (; with && with->name; with++)
        attrs[count++] = attr_of(*with);

    sdbs_item *item = sdbs__item_new("", 0, attrs, count);
    sdbs_status status = sdbs__layout_decode(&layout, "users", item, error);
    assert_int_equal(status, layout ? SDBS_OK : SDBS_ERR_BAD_LAYOUT);
    sdbs_item_free(item);
    return layout;
}

static sdbs__layout *opened(const char *without, const field *with)
{
    sdbs_error error;
    sdbs__layout *layout = decode(without, with, &error);

    if (!layout)
        fail_msg("%s", error.message);
    return layout;
}

static void assert_refused(const char *without, const field *with, const char *phrase)
{
    sdbs_error error;

    assert_null(decode(without, with, &error));
    assert_contains(error.message, phrase);
}

static void assert_active(const sdbs__layout *layout, const char *expected)
{
    sdbs__buffer text = {0};

    sdbs__active_print(&text, &layout->active);
    assert_string_equal(sdbs__buffer_text(&text), expected);
    sdbs__buffer_dispose(&text);
}

static void format_1_opens(void **state)
{
    sdbs__layout *layout = opened(NULL, NULL);

    (void)state;
    assert_string_equal(layout->table, "users");
    assert_string_equal(layout->identity, IDENTITY);
    assert_int_equal(layout->version, 7);
    assert_int_equal(layout->state, SDBS__STABLE);
    assert_int_equal(layout->ids, SDBS__COUNTER_IDS);
    assert_int_equal(layout->lease_ms, 10000);
    assert_int_equal(layout->margin_ms, 3000);
    assert_int_equal(layout->capacity, 10000000000);
    assert_int_equal(layout->active.next, 4);
    assert_active(layout, "A,C,D");
    sdbs__layout_release(layout);
}

static void the_other_words_of_format_1_open(void **state)
{
    static const char *const names[] = {[SDBS__CREATING] = "creating",
                                        [SDBS__STABLE] = "stable",
                                        [SDBS__DROPPING] = "dropping",
                                        [SDBS__ABANDONING] = "abandoning"};
    sdbs__layout *layout = opened("ids", FIELDS({"ids", "own"}));

    (void)state;
    assert_int_equal(layout->ids, SDBS__OWN_IDS);
    sdbs__layout_release(layout);
    for (size_t i = 0; i < COUNT(names); i++) {
        layout = opened("state", FIELDS({"state", names[i]}));
        assert_int_equal(layout->state, i);
        sdbs__layout_release(layout);
    }
}

static void format_1_is_what_is_written(void **state)
{
    sdbs__layout *layout = opened(NULL, NULL);
    sdbs_item *item = sdbs__layout_encode(layout, NULL);

    (void)state;
    assert_int_equal(sdbs_item_attr_count(item), COUNT(format_1));
    for (size_t i = 0; i < COUNT(format_1); i++)
        assert_string_equal(sdbs_item_value(item, format_1[i].name), format_1[i].value);
    sdbs_item_free(item);
    sdbs__layout_release(layout);
}

#define TIMING(own, wait, version, grace)                                                          \
    FIELDS({"format", "2"}, {"own_lease_ms", own}, {"wait_ms", wait}, {"timing_version", version}, \
           {"grace_ms", grace}, {"domains", "1/1:A+B/0=*_A.5,B/1=old~@eu,C=*_C,D=*_D"})

static void format_2_opens_and_is_written_alike(void **state)
{
    const field *timing = TIMING("600000", "900000", "6", "1/1:.=899700,eu=0");
    sdbs__layout *layout = opened("format", timing);
    sdbs_item *item = sdbs__layout_encode(layout, NULL);

    (void)state;
    assert_int_equal(layout->lease_ms, 10000);
    assert_int_equal(layout->own_lease_ms, 600000);
    assert_int_equal(layout->wait_ms, 900000);
    assert_int_equal(sdbs__grace_at(&layout->graces, ""), 899700);
    assert_int_equal(sdbs__grace_at(&layout->graces, "us"), 0);
    for (; timing->name; timing++)
        assert_string_equal(sdbs_item_value(item, timing->name), timing->value);
    sdbs_item_free(item);
    sdbs__layout_release(layout);
}

#define OTHER "fedcba9876543210fedcba9876543210"
#define WITH_FORMAT_2(name, value)                                           \
    FIELDS({"format", "2"}, {"own_lease_ms", "10000"}, {"wait_ms", "10000"}, \
           {"timing_version", "0"}, {"domains", "1/1:A=*_A,B=*_B,C=*_C,D=*_D"}, {name, value})

/* Stored samples too. Never edit them. */
static const char indexes[] = "1/1:email=users_index-3:" OTHER ":ready,"
                              "n%C3%BAm%2C%20%3D%25=users_index-4:" IDENTITY ":building,"
                              "a=users_index-5::creating,b=users_index-6:" OTHER ":dropping";
static const char index_of[] = "1/1:e%3Amail=people:" OTHER;

static void assert_written(const sdbs__layout *layout, const char *name, const char *value)
{
    sdbs_item *item = sdbs__layout_encode(layout, NULL);

    assert_string_equal(sdbs_item_value(item, name), value);
    sdbs_item_free(item);
}

static void indexes_open_and_are_written_alike(void **state)
{
    sdbs__layout *layout = opened("format", WITH_FORMAT_2("indexes", indexes));
    const sdbs__index *email = sdbs__index_find(layout, "email", SDBS_NUL_TERMINATED);

    (void)state;
    assert_int_equal(sdbs__index_count(layout), 4);
    assert_string_equal(email->link.table, "users_index-3");
    assert_string_equal(email->link.identity, OTHER);
    assert_int_equal(email->state, SDBS__INDEX_READY);
    assert_string_equal(sdbs__index_at(layout, 1)->link.attribute, "n\xC3\xBAm, =%");
    assert_true(sdbs__index_is_kept(sdbs__index_at(layout, 1)));
    assert_false(sdbs__index_is_kept(sdbs__index_at(layout, 2)));
    assert_false(sdbs__index_is_kept(sdbs__index_at(layout, 3)));
    assert_false(sdbs__layout_is_index(layout));
    assert_written(layout, "indexes", indexes);
    sdbs__layout_release(layout);

    layout = opened("format", WITH_FORMAT_2("index_of", index_of));
    assert_string_equal(layout->index_of.attribute, "e:mail");
    assert_string_equal(layout->index_of.table, "people");
    assert_written(layout, "index_of", index_of);
    sdbs__layout_release(layout);
}

static void damaged_indexes_are_refused(void **state)
{
    static const char *const damaged[] = {
        "1/1:a",
        "1/1:=t:" OTHER ":ready",
        "1/1:a=:" OTHER ":ready",
        "1/1:a=users:" OTHER ":ready",
        "1/1:a=t::ready",
        "1/1:a=t:0123:creating",
        "1/1:a=t:" OTHER ":later",
        "1/1:a=t:" OTHER ":ready,",
        "1/1:a=t:" OTHER ":ready,a=u:" OTHER ":ready",
        "1/1:a b=t:" OTHER ":ready",
        "1/1:%00=t:" OTHER ":ready",
        "1/1:%FF=t:" OTHER ":ready",
        "1/1:%2",
    };

    (void)state;
    for (size_t i = 0; i < COUNT(damaged); i++)
        assert_refused("format", WITH_FORMAT_2("indexes", damaged[i]), "\"indexes\"");
    assert_refused("format", WITH_FORMAT_2("index_of", "1/1:a=t:"), "\"index_of\"");
    assert_refused(NULL, FIELDS({"indexes", indexes}), "is unknown");
}

static void the_most_and_longest_indexes_fit_and_can_be_removed(void **state)
{
    sdbs__layout *first = opened("format", WITH_FORMAT_2("x-note", ""));
    sdbs__layout *layout = NULL;
    sdbs__layout *again = NULL;
    char name[SDBS_MAX_TEXT_BYTES + 1] = "";
    sdbs_error error;

    (void)state;
    assert_int_equal(sdbs__layout_successor(&layout, first, &error), SDBS_OK);
    assert_int_equal(sdbs__layout_add_index(layout, "sdbshard:version", &error), SDBS_ERR_INVALID);
    memset(name, ' ', SDBS_MAX_TEXT_BYTES);
    for (name[0] = '0'; name[0] < '0' + SDBS_MAX_INDEXES; name[0]++)
        assert_int_equal(sdbs__layout_add_index(layout, name, &error), SDBS_OK);
    assert_int_equal(sdbs__layout_add_index(layout, name, &error), SDBS_ERR_TABLE_LIMIT);
    assert_string_equal(sdbs__index_at(layout, 0)->link.table, "users_index-8");
    sdbs__layout_remove_index(layout, sdbs__index_at(layout, 2));
    assert_int_equal(sdbs__layout_add_index(layout, name, &error), SDBS_OK);
    assert_int_equal(sdbs__layout_add_index(layout, name, &error), SDBS_ERR_EXISTS);
    assert_int_equal(sdbs__layout_check_size(layout, &error), SDBS_OK);

    sdbs_item *item = sdbs__layout_encode(layout, NULL);
    assert_int_equal(sdbs__layout_decode(&again, "users", item, &error), SDBS_OK);
    assert_int_equal(sdbs__index_at(again, 2)->link.attribute[0], '3');
    assert_string_equal(sdbs__index_at(again, SDBS_MAX_INDEXES - 1)->link.attribute, name);
    sdbs_item_free(item);
    sdbs__layout_release(again);
    sdbs__layout_release(layout);
    sdbs__layout_release(first);
}

static void a_stored_claim_opens_and_is_written_alike(void **state)
{
    sdbs_attr pairs[] = {attr_of((field){"id", "6D"}), attr_of((field){"token", OTHER}),
                         attr_of((field){"end", "1798761600001"})};
    sdbs__layout *layout = opened("format", WITH_FORMAT_2("indexes", indexes));
    const sdbs__index *index = sdbs__index_at(layout, 0);
    sdbs_item *stored = sdbs__item_new("", 0, pairs, COUNT(pairs));
    sdbs__claim_record claim;
    sdbs_error error;

    (void)state;
    assert_string_equal(sdbs__claim_name_of("abc", 3).text,
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_int_equal(sdbs__claim_decode(&claim, layout, index, stored, &error), SDBS_OK);
    assert_int_equal(claim.end_ms, 1798761600001);

    sdbs_item *written = sdbs__claim_encode(&claim.holder, &claim.token, claim.end_ms);
    assert_true(sdbs__item_includes(written, stored) && sdbs__item_includes(stored, written));
    for (size_t i = 0; i < COUNT(pairs); i++) {
        const sdbs_attr good = pairs[i];

        pairs[i] = attr_of((field){good.name, "99999999999999999"});
        sdbs_item *damaged = sdbs__item_new("", 0, pairs, COUNT(pairs));
        assert_int_equal(sdbs__claim_decode(&claim, layout, index, damaged, &error),
                         SDBS_ERR_BAD_LAYOUT);
        sdbs_item_free(damaged);
        pairs[i] = good;
    }
    sdbs_item_free(written);
    sdbs_item_free(stored);
    sdbs__layout_release(layout);
}

static void timing_that_could_break_the_fence_is_refused(void **state)
{
    static const char *const graces[] = {"1/1:.",       "1/1:=1",        "1/1:.=",    "1/1:.=1,",
                                         "1/1:.=1,.=2", "1/1:.=3600001", "1/1:a b=1", "2/2:.=1"};

    (void)state;
    assert_refused(NULL, FIELDS({"wait_ms", "10000"}), "\"wait_ms\" is unknown");
    assert_refused("format", FIELDS({"format", "2"}), "own_lease_ms");
    assert_refused("format", TIMING("1999", "10000", "0", "1/1:"), "own_lease_ms");
    assert_refused("format", TIMING("2000", "9999", "0", "1/1:"), "wait_ms");
    assert_refused("format", TIMING("2000", "10000", "8", "1/1:"), "timing_version");
    for (size_t i = 0; i < COUNT(graces); i++)
        assert_refused("format", TIMING("2000", "10000", "7", graces[i]), "grace_ms");
}

static void assert_round_trip(size_t tags)
{
    sdbs__layout *layout = opened(NULL, NULL);
    sdbs__layout *copy = NULL;
    sdbs_error error;

    assert_int_equal(sdbs__active_grow(&layout->active, tags - layout->active.next, &error),
                     SDBS_OK);

    sdbs_item *item = sdbs__layout_encode(layout, NULL);
    assert_in_range(item->attr_count, COUNT(format_1) + 1, SDBS_MAX_PAIRS);
    for (size_t i = 0; i < item->attr_count; i++)
        assert_in_range(item->attrs[i].value_length, 1, SDBS_MAX_TEXT_BYTES);

    assert_int_equal(sdbs__layout_decode(&copy, "users", item, &error), SDBS_OK);
    assert_int_equal(copy->active.next, tags);
    assert_int_equal(copy->active.count, layout->active.count);
    for (size_t i = 0; i < layout->active.count; i++)
        assert_int_equal(copy->active.tags[i].tag, layout->active.tags[i].tag);
    sdbs_item_free(item);
    sdbs__layout_release(copy);
    sdbs__layout_release(layout);
}

static void the_longest_lists_fit_one_item(void **state)
{
    (void)state;
    assert_round_trip(1000);
    assert_round_trip(SDBS_MAX_TAGS);
}

static void a_change_replaces_only_its_own_fields(void **state)
{
    sdbs__layout *before = opened(NULL, NULL);
    sdbs__layout *after = NULL;
    sdbs_error error;

    (void)state;
    assert_int_equal(sdbs__layout_successor(&after, before, &error), SDBS_OK);
    assert_int_equal(sdbs__active_rotate(&after->active, 0, &error), SDBS_OK);

    sdbs_item *item = sdbs__layout_encode(after, before);
    assert_int_equal(item->attr_count, 3);
    assert_string_equal(sdbs_item_value(item, "version"), IDENTITY ":8");
    assert_string_equal(sdbs_item_value(item, "next_tag"), "F");
    assert_string_equal(sdbs_item_value(item, "active"), "1/1:C,D,E");
    for (size_t i = 0; i < item->attr_count; i++)
        assert_int_equal(item->attrs[i].mode, SDBS_PUT_REPLACE);
    sdbs_item_free(item);
    sdbs__layout_release(after);
    sdbs__layout_release(before);
}

static void pieces_join_in_any_order_but_none_may_be_missing(void **state)
{
    sdbs__layout *layout = opened("active", FIELDS({"active", "2/2:,D"}, {"active", "1/2:A,C"}));

    (void)state;
    assert_active(layout, "A,C,D");
    sdbs__layout_release(layout);
    assert_refused("active", FIELDS({"active", "1/2:A,C"}), "\"active\"");
    assert_refused("active", FIELDS({"active", "1/3:A"}, {"active", "3/3:,D"}), "\"active\"");
    assert_refused("active", FIELDS({"active", "1/2:A"}, {"active", "1/2:C"}), "\"active\"");
}

static void a_newer_format_is_refused_before_its_fields_are_judged(void **state)
{
    (void)state;
    assert_refused("format", FIELDS({"format", "3"}, {"novelty", "1"}), "has format 3");
}

static void an_unknown_field_is_refused_unless_marked_optional(void **state)
{
    sdbs__layout *layout = opened(NULL, FIELDS({"x-note", "a"}, {"x-note", "b"}));

    (void)state;
    assert_active(layout, "A,C,D");
    sdbs__layout_release(layout);
    assert_refused(NULL, FIELDS({"xnote", "a"}), "\"xnote\" is unknown");
}

static void every_field_must_come_exactly_once(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(format_1); i++) {
        assert_refused(format_1[i].name, NULL, "missing");
        assert_refused(NULL, FIELDS(format_1[i]), "repeated");
    }
}

static void a_value_that_is_not_understood_is_refused(void **state)
{
    static const field cases[] = {
        {"format", "0"},      {"state", "melting"},       {"kind", "striped"},
        {"ids", "random"},    {"version", "7"},           {"version", IDENTITY ":07"},
        {"lease_ms", "1999"}, {"lease_ms", "4294969296"}, {"margin_ms", "0"},
        {"capacity", "0"},    {"next_tag", "D"},          {"active", "1/1:A,A"},
        {"active", "1/1:"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(cases[i].name, FIELDS(cases[i]), cases[i].name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(format_1_opens),
        cmocka_unit_test(the_other_words_of_format_1_open),
        cmocka_unit_test(format_2_opens_and_is_written_alike),
        cmocka_unit_test(indexes_open_and_are_written_alike),
        cmocka_unit_test(damaged_indexes_are_refused),
        cmocka_unit_test(the_most_and_longest_indexes_fit_and_can_be_removed),
        cmocka_unit_test(a_stored_claim_opens_and_is_written_alike),
        cmocka_unit_test(timing_that_could_break_the_fence_is_refused),
        cmocka_unit_test(format_1_is_what_is_written),
        cmocka_unit_test(the_longest_lists_fit_one_item),
        cmocka_unit_test(a_change_replaces_only_its_own_fields),
        cmocka_unit_test(pieces_join_in_any_order_but_none_may_be_missing),
        cmocka_unit_test(a_newer_format_is_refused_before_its_fields_are_judged),
        cmocka_unit_test(an_unknown_field_is_refused_unless_marked_optional),
        cmocka_unit_test(every_field_must_come_exactly_once),
        cmocka_unit_test(a_value_that_is_not_understood_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
