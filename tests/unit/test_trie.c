#include <stdio.h>
#include <stdlib.h>

#include "sdbshard/trie.h"
#include "support/refusal.h"
#include "support/seeded.h"

/* These pin a stored format. Each is the last 16 digits of `printf KEY | md5sum`. */
static const struct {
    const char *key;
    size_t length;
    uint64_t hash;
    const char *leaf; /* among 1, 00 and 10 */
} vectors[] = {
    {"1", 1, 0x0dcc509a6f75849b, "1"},
    {"2", 1, 0x6f067f89cc14862c, "00"},
    {"42", 2, 0xd8461063f4ac58a6, "10"},
    {"", 0, 0xe9800998ecf8427e, "10"},
    {"a\0b", 3, 0x3f6b76473084309b, "1"},
    {"María", SDBS_NUL_TERMINATED, 0x6d1ca6fd639785e6, "10"},
    {"é中😀", SDBS_NUL_TERMINATED, 0xd7837bd61ad86beb, "1"},
};

static sdbs_trie *make(size_t count)
{
    sdbs_trie *trie = NULL;

    assert_int_equal(sdbs_trie_new(&trie, count, NULL), SDBS_OK);
    return trie;
}

static sdbs_trie *parse(const char *leaves)
{
    sdbs_trie *trie = NULL;

    assert_int_equal(sdbs_trie_parse(&trie, leaves, NULL), SDBS_OK);
    return trie;
}

static void assert_prints(const sdbs_trie *trie, const char *expected)
{
    char *text = NULL;

    assert_int_equal(sdbs_trie_print(&text, trie, NULL), SDBS_OK);
    assert_string_equal(text, expected);
    free(text);
}

static size_t find_vector(const sdbs_trie *trie, size_t i)
{
    return sdbs_trie_find(trie, vectors[i].key, vectors[i].length);
}

static void keys_land_where_md5sum_says(void **state)
{
    sdbs_trie *uneven = parse("1,00,10");
    sdbs_trie *largest = make(SDBS_MAX_TRIE_LEAVES);

    (void)state;
    for (size_t i = 0; i < COUNT(vectors); i++) {
        assert_string_equal(sdbs_trie_leaf(uneven, find_vector(uneven, i)), vectors[i].leaf);
        assert_int_equal(find_vector(largest, i), vectors[i].hash & 0xFFFF);
    }
    assert_refused(sdbs_trie_split(largest, 0, &refusal), SDBS_ERR_INVALID, "at most 65536");
    sdbs_trie_free(uneven);
    sdbs_trie_free(largest);
}

static void the_deepest_leaf_spells_the_hash(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(vectors); i++) {
        sdbs_trie *trie = make(1);
        char *text = NULL;

        for (int depth = 0; depth < SDBS_MAX_LEAF_BITS; depth++)
            assert_int_equal(sdbs_trie_split(trie, find_vector(trie, i), NULL), SDBS_OK);
        assert_refused(sdbs_trie_split(trie, find_vector(trie, i), &refusal), SDBS_ERR_INVALID,
                       "has 64 bits");
        assert_int_equal(sdbs_trie_print(&text, trie, NULL), SDBS_OK);

        sdbs_trie *copy = parse(text);
        const char *name = sdbs_trie_leaf(copy, find_vector(copy, i));
        assert_int_equal(find_vector(copy, i), find_vector(trie, i));
        assert_int_equal(strlen(name), SDBS_MAX_LEAF_BITS);
        assert_int_equal(strtoull(name, NULL, 2), vectors[i].hash);
        free(text);
        sdbs_trie_free(copy);
        sdbs_trie_free(trie);
    }
}

static void leaves_keep_their_indexes(void **state)
{
    sdbs_trie *even = make(4);
    sdbs_trie *trie = parse("");

    (void)state;
    assert_prints(even, "00,01,10,11");
    assert_prints(trie, "");
    assert_int_equal(sdbs_trie_count(trie), 1);
    assert_int_equal(sdbs_trie_split(trie, 0, NULL), SDBS_OK);
    assert_int_equal(sdbs_trie_split(trie, 0, NULL), SDBS_OK);
    assert_refused(sdbs_trie_split(trie, 3, &refusal), SDBS_ERR_INVALID, "use 0 to 2");
    assert_prints(trie, "00,1,10");
    assert_null(sdbs_trie_leaf(trie, 3));
    sdbs_trie_free(even);
    sdbs_trie_free(trie);
    sdbs_trie_free(NULL);
}

static void flaws_are_refused_by_name(void **state)
{
    static const char *const cases[][2] = {
        {"1,00", "end in \"10\""},
        {"0", "end in \"1\""},
        {"1,00,01", "\"1\" and \"01\" overlap"},
        {"1,10,0", "\"10\" and \"0\" overlap"},
        {"0,1,1", "\"1\" and \"1\" overlap"},
        {"0,2", "\"2\" is not a leaf"},
        {"0, 1", "\" 1\" is not a leaf"},
        {"0,1,", "\"\" is not a leaf"},
        {",", "\"\" is not a leaf"},
        {"00000000000000000000000000000000000000000000000000000000000000000", "1 to 64"},
        {NULL, "NULL"},
    };
    static const size_t counts[] = {0, 3, (size_t)SDBS_MAX_TRIE_LEAVES * 2, SIZE_MAX};
    sdbs_trie *trie = NULL;

    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_refused(sdbs_trie_parse(&trie, cases[i][0], &refusal), SDBS_ERR_INVALID,
                       cases[i][1]);
        assert_null(trie);
    }
    for (size_t i = 0; i < COUNT(counts); i++)
        assert_refused(sdbs_trie_new(&trie, counts[i], &refusal), SDBS_ERR_INVALID, "power of two");
}

static void a_split_moves_only_keys_of_its_leaf(void **state)
{
    uint64_t seed = 1;
    uint64_t keys[2000];
    size_t homes[COUNT(keys)] = {0};
    size_t moves = 0;
    sdbs_trie *trie = make(1);

    (void)state;
    for (size_t i = 0; i < COUNT(keys); i++)
        keys[i] = draw_64_bits(&seed);
    for (size_t count = 1; count < 200; count++) {
        size_t chosen = draw_below(&seed, count);

        assert_int_equal(sdbs_trie_split(trie, chosen, NULL), SDBS_OK);
        for (size_t i = 0; i < COUNT(keys); i++) {
            size_t home = sdbs_trie_find(trie, (const char *)&keys[i], sizeof(keys[i]));

            assert_true(home == homes[i] || (homes[i] == chosen && home == count));
            moves += home != homes[i];
            homes[i] = home;
        }
    }
    assert_true(moves > COUNT(keys));
    sdbs_trie_free(trie);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_land_where_md5sum_says),
        cmocka_unit_test(the_deepest_leaf_spells_the_hash),
        cmocka_unit_test(leaves_keep_their_indexes),
        cmocka_unit_test(flaws_are_refused_by_name),
        cmocka_unit_test(a_split_moves_only_keys_of_its_leaf),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
