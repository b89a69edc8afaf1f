/*
 * The input is a byte that picks a query, then the fields of a saved cursor. Anyone can compute the
 * checksum, so this does too, and resumes the query on a small table in a mock of its own.
 */
#include <openssl/evp.h>

#include "fuzz.h"
#include "query/cursor_token.h"
#include "sdbshard/mock.h"
#include "table/table.h"

enum {
    CHECK_BYTES = 8,
    ITEM_COUNT = 9
};

/* Spelled as the printer does, since that text is part of the fingerprint. */
static const char *const queries[] = {
    "select * from `t`",
    "select `b` from `t` where `a` > '' order by `a`",
    "select * from `t` where `a` > '' order by `a` desc limit 5",
    "select count(*) from `t`",
};

static sdbs_mock *mock;
static sdbs_table *table;

static void stop_mock(void)
{
    sdbs_table_close(table);
    sdbs_mock_stop(mock);
}

static void start_mock(void)
{
    sdbs_client *client = NULL;

    REQUIRE(sdbs_mock_start(&mock, NULL, NULL));
    REQUIRE(
        sdbs_client_open(&client,
                         SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock), .proxy = "",
                                             .access_key_id = "test", .secret_access_key = "test"),
                         NULL) == SDBS_OK);
    REQUIRE(sdbs_table_open(&table, client, "t", SDBS_TABLE_OPTIONS(.create = true, .domains = 2),
                            NULL) == SDBS_OK);
    sdbs_client_close(client);
    for (size_t i = 0; i < ITEM_COUNT; i++) {
        const sdbs_attr attrs[] = {SDBS_ATTR("a", i % 3 ? "x" : "y"), SDBS_ATTR("b", "1")};

        REQUIRE(sdbs_table_insert(NULL, table, attrs, 2, NULL, NULL) == SDBS_OK);
    }
    REQUIRE(atexit(stop_mock) == 0);
}

static char *sealed_text(const sdbs__buffer *fingerprint, const uint8_t *fields, size_t size)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    sdbs__buffer bytes = {0};
    char *text = malloc(2 * (size + CHECK_BYTES));

    sdbs__buffer_append(&bytes, fingerprint->data, fingerprint->length);
    sdbs__buffer_append(&bytes, fields, size);
    REQUIRE(text && EVP_Digest(bytes.data, bytes.length, digest, NULL, EVP_sha256(), NULL));
    sdbs__buffer_append(&bytes, digest, CHECK_BYTES);
    EVP_EncodeBlock((unsigned char *)text, (unsigned char *)bytes.data + fingerprint->length,
                    (int)(size + CHECK_BYTES));
    for (char *at = text; (at = strpbrk(at, "+/"));)
        *at = *at == '+' ? '-' : '_';
    text[strcspn(text, "=")] = '\0';
    sdbs__buffer_dispose(&bytes);
    return text;
}

static bool decodes(const char *text, const sdbs__buffer *fingerprint)
{
    sdbs__cursor_token cursor = {0};
    sdbs_error error;
    sdbs_status status = sdbs__cursor_token_read(
        &cursor, text, (sdbs__span){fingerprint->data, fingerprint->length}, &error);

    if (status < 0)
        require_clean_error(&error, SDBS_ERR_BAD_CURSOR);
    sdbs__cursor_token_dispose(&cursor);
    return status == SDBS_OK;
}

/* A forged place may fail or give any part of the answer, but it must end, and save again. */
static void resume(const char *query, const char *text, const sdbs__buffer *fingerprint)
{
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item = NULL;

    REQUIRE(sdbs_table_query(&cursor, table, SDBS_QUERY(query, .resume = text), NULL, NULL) == 0);
    for (size_t count = 1; sdbs_cursor_next(&item, cursor, NULL) == SDBS_OK; count++) {
        char *saved = NULL;

        REQUIRE(count <= (size_t)2 * ITEM_COUNT); /* both marks may name one domain */
        REQUIRE(sdbs_cursor_save(&saved, cursor, NULL) == SDBS_OK && decodes(saved, fingerprint));
        free(saved);
    }
    sdbs_cursor_close(cursor);
    sdbs_mock_clear_log(mock);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    if (!mock)
        start_mock();

    const char *query = queries[data[0] % SDBS__COUNT(queries)];
    sdbs__buffer fingerprint = {0};
    sdbs__buffer_printf(&fingerprint, "%s%s", table->opened->identity, query);

    char *unsealed = terminated_copy(data, size);
    char *sealed = sealed_text(&fingerprint, data + 1, size - 1);
    REQUIRE(!decodes(unsealed, &fingerprint));
    if (decodes(sealed, &fingerprint))
        resume(query, sealed, &fingerprint);
    free(sealed);
    free(unsealed);
    sdbs__buffer_dispose(&fingerprint);
    return 0;
}
