/* The input is tried as an ID of each kind of table, a trie, an active list and a domain's name. */
#include <strings.h>

#include "fuzz.h"
#include "route/id.h"
#include "sdbshard/trie.h"

/* An ID has one spelling but for the case of its tag, or one item could be stored twice. */
static void check_id(sdbs_table_kind kind, const char *text, size_t length)
{
    sdbs_id id;
    sdbs_id made;
    sdbs_error error;
    sdbs_status status = sdbs__id_parse(&id, kind, text, length, &error);

    if (status < 0) {
        require_clean_error(&error, status);
        return;
    }
    REQUIRE(id.length == length && strlen(id.text) == length);
    REQUIRE((kind == SDBS_TABLE_TAGGED ? strcasecmp(id.text, text) : strcmp(id.text, text)) == 0);
    if (kind == SDBS_TABLE_HASHED)
        return;
    if (kind == SDBS_TABLE_TAGGED)
        sdbs__id_make(&made, id.number, sdbs__id_tag(&id));
    else
        sdbs__id_make_keyed(&made, id.number, sdbs_id_key(&id));
    REQUIRE(strcmp(made.text, id.text) == 0);
}

static void check_trie(const char *text)
{
    sdbs_trie *trie = NULL;
    char *printed = NULL;

    if (sdbs_trie_parse(&trie, text, NULL) < 0)
        return;
    REQUIRE(sdbs_trie_find(trie, text, SDBS_NUL_TERMINATED) < sdbs_trie_count(trie));
    REQUIRE(sdbs_trie_print(&printed, trie, NULL) == SDBS_OK && strcmp(printed, text) == 0);
    free(printed);
    sdbs_trie_free(trie);
}

static void check_active_list(const char *text)
{
    sdbs_active_list *list = NULL;
    sdbs_id id;

    if (sdbs_active_list_parse(&list, text, "ZZ", NULL) < 0)
        return;
    sdbs_active_list_place(&id, list, 0);
    REQUIRE(strcmp(id.tag, sdbs_active_list_tag(list, 0)) == 0);
    sdbs_active_list_free(list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = terminated_copy(data, size);
    sdbs__label label;
    sdbs_id id;

    check_id(SDBS_TABLE_TAGGED, text, size);
    check_id(SDBS_TABLE_HASHED, text, size);
    check_id(SDBS_TABLE_HASHED_BY, text, size);
    if (sdbs_id_parse(&id, text, NULL) == SDBS_OK)
        REQUIRE(strcasecmp(id.text, text) == 0);
    check_trie(text);
    check_active_list(text);
    if (sdbs__label_of_domain(&label, "t", text))
        REQUIRE(strstr(text, sdbs__tag_domain("t", label.tag).text) == text);
    free(text);
    return 0;
}
