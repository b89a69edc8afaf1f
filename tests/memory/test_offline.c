/* Lack of memory in the calls that send nothing. */
#include <stdlib.h>

#include "sweep.h"

SWEEP(active_list)
{
    sdbs_active_list *list = NULL;
    sdbs_id id;

    WORKS(sdbs_active_list_new(&list, 3, &err));
    WORKS(sdbs_active_list_rotate(list, "B", &err));
    WORKS(sdbs_active_list_grow(list, 1, &err));
    sdbs_active_list_place(&id, list, 7);
    assert_string_equal(id.text, "7E");
    sdbs_active_list_free(list);

    WORKS(sdbs_active_list_parse(&list, "A,C,D", "E", &err));
    assert_string_equal(sdbs_active_list_tag(list, 2), "D");
    sdbs_active_list_free(list);
    GIVES(sdbs_id_parse(&id, "06D", &err), SDBS_ERR_BAD_ID);
}

SWEEP(trie)
{
    sdbs_trie *trie = NULL;
    char *text = NULL;

    WORKS(sdbs_trie_new(&trie, 2, &err));
    WORKS(sdbs_trie_split(trie, 0, &err));
    WORKS(sdbs_trie_print(&text, trie, &err));
    assert_string_equal(text, "00,1,10");
    sdbs_trie_free(trie);

    WORKS(sdbs_trie_parse(&trie, text, &err));
    assert_int_equal(sdbs_trie_find(trie, "42", 2), 2);
    sdbs_trie_free(trie);
    free(text);
    GIVES(sdbs_trie_parse(&trie, "0,00", &err), SDBS_ERR_INVALID);
}

SWEEP(codecs)
{
    char value[3000] = "";
    sdbs_item *pieces = NULL;
    char *joined = NULL;
    int64_t number = 0;

    memset(value, 'v', sizeof(value) - 1);
    WORKS(sdbs_pieces_cut(&pieces, "long", value, SDBS_NUL_TERMINATED, PAIR("a", "1"), &err));
    WORKS(sdbs_pieces_join(&joined, NULL, pieces, "long", &err));
    assert_string_equal(joined, value);
    free(joined);
    sdbs_item_free(pieces);
    GIVES(sdbs_decode_int64(&number, "x", 1, &err), SDBS_ERR_INVALID);
}

SWEEP(query_text)
{
    const sdbs_query *query =
        SDBS_QUERY("select a, b from t where not (a in ('1', ?) or b like 'x%') and c > '' "
                   "order by c",
                   SDBS_ARGUMENTS("2"));
    char name[SDBS_MAX_TABLE_NAME + 1];

    WORKS(sdbs_query_table(name, query, &err));
    assert_string_equal(name, "t");
    GIVES(sdbs_query_table(name, SDBS_QUERY("select a from t where"), &err), SDBS_ERR_INVALID);

    start_watching();
    char *quoted = sdbs_quote_value("it's");
    if (stop_watching())
        assert_null(quoted);
    else
        assert_string_equal(quoted, "'it''s'");
    free(quoted);

    start_watching();
    quoted = sdbs_quote_name("a`b");
    if (stop_watching())
        assert_null(quoted);
    else
        assert_string_equal(quoted, "`a``b`");
    free(quoted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(active_list),
        CASE(trie),
        CASE(codecs),
        CASE(query_text),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
