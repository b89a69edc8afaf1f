/* Routing is a stored format. The hashes here were worked out with md5sum. */
#include "route/shard.h"

#include <stdio.h>

#include "base/item.h"
#include "route/id.h"
#include "route/layout_codec.h"
#include "route/migration_rules.h"
#include "sdbshard/trie.h"
#include "support/testing.h"

/* Decodes a stored layout with these fields; NULL if it is refused. */
static sdbs__layout *decode(const char *kind, const char *active, const char *next_tag,
                            const char *name, const char *value)
{
    const char *const fields[][2] = {
        {"format", "1"},       {"version", "0123456789abcdef0123456789abcdef:9999"},
        {"state", "stable"},   {"ids", "own"},
        {"lease_ms", "10000"}, {"margin_ms", "3000"},
        {"capacity", "1"},     {"kind", kind},
        {"active", active},    {"next_tag", next_tag},
        {name, value}};
    sdbs_attr attrs[COUNT(fields)];
    sdbs__layout *layout = NULL;
    sdbs_error error;

    for (size_t i = 0; i < COUNT(attrs) - !name; i++)
        attrs[i] =
            (sdbs_attr){fields[i][0], strlen(fields[i][0]), fields[i][1], strlen(fields[i][1])};

    sdbs_item *item = sdbs__item_new("", 0, attrs, COUNT(attrs) - !name);
    sdbs_status status = sdbs__layout_decode(&layout, "t", item, &error);
    assert_int_equal(status, layout ? SDBS_OK : SDBS_ERR_BAD_LAYOUT);
    sdbs_item_free(item);
    return layout;
}

static sdbs__shard shard_of(const sdbs__layout *layout, const char *text)
{
    sdbs_error error;
    sdbs_id id;

    assert_int_equal(sdbs__id_parse(&id, layout->kind, text, SDBS_NUL_TERMINATED, &error), SDBS_OK);
    assert_non_null(sdbs__shard_of(layout, &id));
    return *sdbs__shard_of(layout, &id);
}

static sdbs__leaf first_leaf(const sdbs__layout *layout, const sdbs__shard *shard)
{
    return sdbs__map_entry_at(&layout->map, shard->first_entry)->leaf;
}

static void assert_route(const sdbs__layout *layout, const char *id, const char *wanted)
{
    sdbs__shard shard = shard_of(layout, id);
    char text[512];

    snprintf(text, sizeof(text), "%s [%s] %s", shard.place.domain,
             sdbs__leaf_spell(first_leaf(layout, &shard)).text, shard.place.location);
    assert_string_equal(text, wanted);
}

static void the_low_bits_of_the_names_hash_pick_the_first_domain(void **state)
{
    sdbs__layout *layout = decode("hashed", "1/1:A,B,C,D,E,F,G,H", "I", "locations", ".,eu,us");

    (void)state;
    assert_route(layout, "1", "t_D [011] ");       /* ...9b */
    assert_route(layout, "2", "t_E [100] eu");     /* ...2c */
    assert_route(layout, "42", "t_G [110] ");      /* ...a6 */
    assert_route(layout, "maría", "t_A [000] ");   /* ...00 */
    assert_route(layout, "1234@42", "t_A [000] "); /* ...68 */
    sdbs__layout_release(layout);
}

static void with_a_key_only_the_key_is_hashed(void **state)
{
    sdbs__layout *layout = decode("hashed-by", "1/1:A,B,C,D", "E", "key", "user_id");

    (void)state;
    assert_route(layout, "1234@42", "t_C [10] ");
    assert_route(layout, "7@1", "t_D [11] ");
    assert_route(layout, "7@1234@42", "t_A [00] ");
    sdbs__layout_release(layout);
}

static void a_branch_takes_the_half_whose_next_bit_is_1(void **state)
{
    sdbs__layout *hashed = decode("hashed", "1/1:A", "B", "branches", "1/1:A.3=1,A.9=10@eu");
    sdbs__layout *tagged =
        decode("tagged", "1/1:A,C", "D", "branches", "1/1:B.4=1,B.8=11,B.12=111");

    (void)state;
    assert_route(hashed, "1", "t_A.3 [1] ");
    assert_route(hashed, "2", "t_A [00] ");
    assert_route(hashed, "42", "t_A.9 [10] eu");
    assert_route(tagged, "7B", "t_B [0] ");      /* ...a8 */
    assert_route(tagged, "4B", "t_B.8 [011] ");  /* ...33 */
    assert_route(tagged, "5B", "t_B.12 [111] "); /* ...f7 */
    assert_route(tagged, "5C", "t_C [] ");
    sdbs__layout_release(hashed);
    sdbs__layout_release(tagged);
}

static void a_layout_that_does_not_add_up_is_refused(void **state)
{
    static const char *const branches[] = {
        "1/1:A.3=0", "1/1:A.3=11", "1/1:A.3=1,A.4=1", "1/1:A.3=1,A.3=10", "1/1:B.3=1", "1/1:A.3=",
        "1/1:A=1",   "1/1:A.3=1,", "1/1:A.3=1@",      "1/1:A.10000=1",    "1/1:A.3"};

    (void)state;
    for (size_t i = 0; i < COUNT(branches); i++)
        assert_null(decode("hashed", "1/1:A", "B", "branches", branches[i]));
    assert_null(decode("hashed", "1/1:A,B,C", "D", NULL, NULL));
    assert_null(decode("hashed-by", "1/1:A", "B", NULL, NULL));
    assert_null(decode("tagged", "1/1:A", "B", "key", "k"));
    assert_null(decode("tagged", "1/1:A", "B", "locations", "a,,b"));
    assert_null(decode("tagged", "1/1:A", "B", "locations", "a,"));
}

static void a_thousand_splits_are_stored_and_route_as_the_public_trie_does(void **state)
{
    sdbs__layout *layout = decode("hashed", "1/1:A,B", "C", NULL, NULL);
    sdbs__layout *stored = NULL;
    sdbs_trie *trie = NULL;
    sdbs_error error;
    char key[24];

    (void)state;
    assert_int_equal(sdbs_trie_new(&trie, 2, NULL), SDBS_OK);
    for (uint64_t split_id = 1; split_id <= SDBS__MAX_BRANCHES; split_id++) {
        snprintf(key, sizeof(key), "split%d", (int)split_id);

        sdbs__shard source = shard_of(layout, key);
        sdbs__shard half = {.label = {source.label.tag}};
        memset(half.place.location, 'x', SDBS_MAX_LOCATION_NAME);
        sdbs__map_add_shard(&layout->migration.destinations, &half);
        sdbs__map_add_leaf(&layout->migration.destinations, 0,
                           sdbs__leaf_moving(first_leaf(layout, &source)));
        layout->version = split_id;
        assert_int_equal(sdbs__migration_begin(layout, 1, &error), SDBS_OK);
        assert_int_equal(sdbs__migration_advance(layout, SDBS_SPLIT_SWITCHED, 0, &error), SDBS_OK);
        assert_int_equal(sdbs__migration_advance(layout, SDBS_SPLIT_NONE, 0, &error), SDBS_OK);
        assert_int_equal(sdbs_trie_split(trie, source.index, NULL), SDBS_OK);
    }

    sdbs_item *item = sdbs__layout_encode(layout, NULL);
    assert_int_equal(sdbs__layout_decode(&stored, "t", item, &error), SDBS_OK);
    for (int i = 0; i < 3000; i++) {
        snprintf(key, sizeof(key), "%d", i);

        sdbs__shard shard = shard_of(stored, key);
        assert_int_equal(shard.index, sdbs_trie_find(trie, key, strlen(key)));
        assert_string_equal(sdbs__leaf_spell(first_leaf(stored, &shard)).text,
                            sdbs_trie_leaf(trie, shard.index));
    }
    sdbs_item_free(item);
    sdbs_trie_free(trie);
    sdbs__layout_release(stored);
    sdbs__layout_release(layout);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_low_bits_of_the_names_hash_pick_the_first_domain),
        cmocka_unit_test(with_a_key_only_the_key_is_hashed),
        cmocka_unit_test(a_branch_takes_the_half_whose_next_bit_is_1),
        cmocka_unit_test(a_layout_that_does_not_add_up_is_refused),
        cmocka_unit_test(a_thousand_splits_are_stored_and_route_as_the_public_trie_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
