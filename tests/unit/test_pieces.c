/* Long values. The vectors, worked out with Python's hashlib, pin a stored format. */
#include <stdlib.h>

#include "base/item.h"
#include "base/text.h"
#include "sdbshard/codec.h"
#include "support/refusal.h"
#include "support/seeded.h"

enum {
    LABEL_BYTES = 25
};

static char text[SDBS_MAX_LONG_VALUE_BYTES + 1];

static sdbs_item *cut(const char *value, size_t length)
{
    sdbs_item *item = NULL;

    assert_int_equal(sdbs_pieces_cut(&item, "v", value, length, NULL, 0, NULL), SDBS_OK);
    return item;
}

static sdbs_item *cut_run_of(char letter, size_t length)
{
    memset(text, letter, length);
    return cut(text, length);
}

/* Also frees the item. */
static void assert_last_piece(sdbs_item *item, size_t count, const char *piece, size_t length)
{
    assert_int_equal(item->attr_count, count);
    assert_int_equal(item->attrs[count - 1].value_length, sdbs__text_length(piece, length));
    assert_memory_equal(item->attrs[count - 1].value, piece, sdbs__text_length(piece, length));
    sdbs_item_free(item);
}

static void assert_joins(const sdbs_item *item, const char *value, size_t length)
{
    char *joined = NULL;
    size_t joined_length = 0;

    assert_int_equal(sdbs_pieces_join(&joined, &joined_length, item, "v", NULL), SDBS_OK);
    assert_int_equal(joined_length, length);
    assert_memory_equal(joined, value, length);
    assert_int_equal(joined[length], '\0');
    free(joined);
}

static void pieces_match_the_vectors(void **state)
{
    const size_t whole = SDBS_NUL_TERMINATED;

    (void)state;
    assert_last_piece(cut("", 0), 1, "001/001:e3b0c44298fc1c14:", whole);
    assert_last_piece(cut("hello", whole), 1, "001/001:2cf24dba5fb0a30e:hello", whole);
    assert_last_piece(cut("a\0b", 3), 1, "001/001:59b271ae1bbcb1d3:a\0b", LABEL_BYTES + 3);
    assert_last_piece(cut_run_of('x', 1000), 2, "002/002:44f8354494a5ba03:x", whole);

    sdbs_item *full = cut_run_of('x', 999);
    assert_int_equal(full->attr_count, 1);
    assert_int_equal(full->attrs[0].value_length, SDBS_MAX_TEXT_BYTES);
    assert_memory_equal(full->attrs[0].value, "001/001:3256fefc87af01a4:x", LABEL_BYTES + 1);
    sdbs_item_free(full);

    memcpy(text + 998, "é!", sizeof("é!"));
    assert_last_piece(cut(text, whole), 2, "002/002:2600f2d09303d07b:é!", whole);
}

static size_t draw_text(uint64_t *seed, size_t most)
{
    static const char *const characters[] = {"", "a", " ", "é", "中", "😀"};
    size_t length = 0;

    while (length + 4 <= most) {
        const char *character = characters[draw_below(seed, COUNT(characters))];
        size_t width = SDBS__MAX(strlen(character), 1); /* "" stands for NUL */

        memcpy(text + length, character, strlen(character) + 1);
        length += width;
    }
    return length;
}

static void any_text_comes_back_from_storable_pieces_in_any_order(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (size_t round = 0; round < 500; round++) {
        size_t length = draw_text(&seed, round < 10 ? round : draw_below(&seed, 12000));
        sdbs_item *item = cut(text, length);

        for (size_t i = 0; i < item->attr_count; i++) {
            sdbs_attr piece = item->attrs[i];
            size_t other = draw_below(&seed, i + 1);

            assert_int_equal(piece.mode, SDBS_PUT_REPLACE);
            assert_in_range(piece.value_length, LABEL_BYTES, SDBS_MAX_TEXT_BYTES);
            assert_int_equal(sdbs__utf8_valid_prefix(piece.value, piece.value_length),
                             piece.value_length);
            item->attrs[i] = item->attrs[other];
            item->attrs[other] = piece;
        }
        assert_joins(item, text, length);
        sdbs_item_free(item);
    }
}

static void the_longest_value_leaves_four_pairs(void **state)
{
    const sdbs_attr others[] = {SDBS_ATTR("a", "1"), SDBS_ATTR("b", "2"), SDBS_ATTR("c", "3"),
                                SDBS_ATTR("d", "4"), SDBS_ATTR("e", "5")};
    const size_t most = SDBS_MAX_LONG_VALUE_BYTES;
    sdbs_item *item = NULL;

    (void)state;
    for (size_t at = 0; at < most; at += 4)
        memcpy(text + at, "😀", sizeof("😀"));
    assert_int_equal(sdbs_pieces_cut(&item, "v", text, most, others, 4, NULL), SDBS_OK);
    assert_int_equal(item->attr_count, SDBS_MAX_PAIRS);
    assert_string_equal(sdbs_item_value(item, "d"), "4");
    assert_int_equal(sdbs_item_find(item, "d", NULL)->mode, SDBS_PUT_DEFAULT);
    assert_joins(item, text, most);
    sdbs_item_free(item);

    assert_refused(sdbs_pieces_cut(&item, "v", text, most, others, 5, &refusal),
                   SDBS_ERR_TOO_MANY_PAIRS, "252 pieces of \"v\" and 5 other pairs");
    assert_null(item);
    assert_refused(sdbs_pieces_cut(&item, "v", text, most + 1, NULL, 0, &refusal),
                   SDBS_ERR_TOO_LONG, "250001 bytes, over the limit of 250000");
}

static void bad_arguments_are_refused(void **state)
{
    const sdbs_attr same_name = SDBS_ATTR("v", "1");
    sdbs_item *item = NULL;

    (void)state;
    assert_refused(sdbs_pieces_cut(&item, "v", "ab\xFF", 3, NULL, 0, &refusal), SDBS_ERR_BAD_UTF8,
                   "offset 2");
    assert_refused(sdbs_pieces_cut(&item, "v", "x", 1, &same_name, 1, &refusal), SDBS_ERR_INVALID,
                   "use two names");
    assert_refused(sdbs_pieces_cut(&item, NULL, "x", 1, NULL, 0, &refusal), SDBS_ERR_INVALID,
                   "missing or empty");
    assert_refused(sdbs_pieces_cut(&item, "v", NULL, 0, NULL, 0, &refusal), SDBS_ERR_INVALID,
                   "NULL");
}

static void assert_broken(const sdbs_attr *pairs, size_t count, sdbs_status status,
                          const char *phrase)
{
    sdbs_item *item = sdbs__item_new("", 0, pairs, count);
    char *joined = NULL;

    assert_refused(sdbs_pieces_join(&joined, NULL, item, "v", &refusal), status, phrase);
    assert_null(joined);
    sdbs_item_free(item);
}

#define BROKEN(phrase, ...)                                                        \
    assert_broken((sdbs_attr[]){__VA_ARGS__}, COUNT(((sdbs_attr[]){__VA_ARGS__})), \
                  SDBS_ERR_INVALID, phrase)
#define PIECE(value)                     \
    {                                    \
        "v", 1, value, sizeof(value) - 1 \
    }

static void anything_but_one_whole_write_is_refused(void **state)
{
    sdbs_item *first = cut_run_of('a', 2500);
    sdbs_item *second = cut_run_of('b', 2500);
    const sdbs_attr *a = first->attrs;
    const sdbs_attr *b = second->attrs;

    (void)state;
    assert_broken(NULL, 0, SDBS_ERR_NOT_FOUND, "no attribute \"v\"");
    BROKEN("piece 1 of 3 is missing", a[1], a[2]);
    BROKEN("piece 3 of 3 is missing", a[0], a[1]);
    BROKEN("more than one write", a[0], b[1], a[2]);
    BROKEN("more than one write", a[0], a[1], a[2], b[2]);
    BROKEN("piece 2 is there twice", a[0], a[1], a[2], a[1]);
    BROKEN("\"plain\" is not a piece", a[0], a[1], a[2], PIECE("plain"));
    BROKEN("is not a piece", PIECE("000/001:2cf24dba5fb0a30e:hello"));
    BROKEN("is not a piece", PIECE("002/001:2cf24dba5fb0a30e:hello"));
    BROKEN("is not a piece", PIECE("999/999:2cf24dba5fb0a30e:hello"));
    BROKEN("altered", PIECE("001/001:2cf24dba5fb0a30e:hellO"));
    BROKEN("altered", PIECE("001/001;2cf24dba5fb0a30e:hello"));
    BROKEN("cut in another place", PIECE("001/002:2cf24dba5fb0a30e:hel"),
           PIECE("002/002:2cf24dba5fb0a30e:lo"));
    sdbs_item_free(first);
    sdbs_item_free(second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_match_the_vectors),
        cmocka_unit_test(any_text_comes_back_from_storable_pieces_in_any_order),
        cmocka_unit_test(the_longest_value_leaves_four_pairs),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(anything_but_one_whole_write_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
