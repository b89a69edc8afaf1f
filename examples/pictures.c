/*
 * A picture service on a table that is hashed by user_id. All of an author's pictures share a
 * domain, so listing them is one request, and an ID such as 17@42 is enough to find a picture.
 *
 *     pictures add USER TITLE FILENAME RATING DATE     DATE is like 2024-05-17
 *     pictures list USER [CURSOR]                      newest first, 10 at a time
 *     pictures get ID
 *
 * The usual AWS variables give the first location. Half of the domains live at a second, whose
 * endpoint and keys are in PICTURES_ENDPOINT_2, PICTURES_KEY_2 and PICTURES_SECRET_2.
 */
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sdbshard/sdbshard.h>

static sdbs_status open_pictures(sdbs_table **out, sdbs_error **err)
{
    static const char *const locations[] = {"", "second"};
    const sdbs_location second = {
        "second", SDBS_CLIENT_OPTIONS(.endpoint = getenv("PICTURES_ENDPOINT_2"),
                                      .access_key_id = getenv("PICTURES_KEY_2"),
                                      .secret_access_key = getenv("PICTURES_SECRET_2"))};
    sdbs_client *client = NULL;
    sdbs_status status = sdbs_client_open(
        &client, SDBS_CLIENT_OPTIONS(.locations = &second, .location_count = 1), err);

    if (status == SDBS_OK)
        status = sdbs_table_open(out, client, "pictures",
                                 SDBS_TABLE_OPTIONS(.create = true, .kind = SDBS_TABLE_HASHED_BY,
                                                    .key = "user_id", .domains = 4,
                                                    .locations = locations, .location_count = 2),
                                 err);
    sdbs_client_close(client); /* the table keeps it alive */
    return status;
}

/* SimpleDB compares only text. Dates in this form already sort as text; numbers need a codec. */
static sdbs_status add(sdbs_table *pictures, char **fields, sdbs_error **err)
{
    sdbs_encoded rating;
    sdbs_id id;

    sdbs_encode_int64(&rating, strtoll(fields[3], NULL, 10));

    const sdbs_attr attrs[] = {SDBS_ATTR("user_id", fields[0]), SDBS_ATTR("title", fields[1]),
                               SDBS_ATTR("filename", fields[2]), SDBS_ATTR("rating", rating.text),
                               SDBS_ATTR("date", fields[4])};
    sdbs_status status = sdbs_table_insert(&id, pictures, attrs, 5, NULL, err);
    if (status == SDBS_OK)
        puts(id.text);
    return status;
}

static const char *field(const sdbs_item *picture, const char *name)
{
    const char *value = sdbs_item_value(picture, name);

    return value ? value : "";
}

static sdbs_status print(const sdbs_item *picture, sdbs_error **err)
{
    int64_t rating = 0;
    sdbs_status status =
        sdbs_decode_int64(&rating, field(picture, "rating"), SDBS_NUL_TERMINATED, err);

    if (status == SDBS_OK)
        printf("%s\t%s\t%s\t%s\t%" PRId64 "\t%s\n", sdbs_item_name(picture),
               field(picture, "user_id"), field(picture, "title"), field(picture, "filename"),
               rating, field(picture, "date"));
    return status;
}

static sdbs_status list(sdbs_table *pictures, const char *user, const char *cursor,
                        sdbs_error **err)
{
    const sdbs_query *query = SDBS_QUERY(
        "select * from pictures where user_id = ? and date is not null order by date desc",
        SDBS_ARGUMENTS(user), .resume = cursor, .page_size = 10, .single_valued = true);
    sdbs_page *page = NULL;
    sdbs_status status = sdbs_table_select(&page, pictures, query, NULL, err);

    for (size_t i = 0; status == SDBS_OK && i < sdbs_page_count(page); i++)
        status = print(sdbs_page_item(page, i), err);
    if (status == SDBS_OK && sdbs_page_next_token(page))
        printf("more: %s\n", sdbs_page_next_token(page));
    sdbs_page_free(page);
    return status;
}

static sdbs_status get(sdbs_table *pictures, const char *id, sdbs_error **err)
{
    sdbs_item *picture = NULL;
    sdbs_status status = sdbs_table_get(&picture, pictures, id, NULL, err);

    if (status == SDBS_OK)
        status = print(picture, err);
    sdbs_item_free(picture);
    return status;
}

static bool matches(const char *text, const char *pattern)
{
    regex_t compiled;

    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;

    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

int main(int argc, char **argv)
{
    bool adds = argc == 7 && strcmp(argv[1], "add") == 0;
    bool lists = (argc == 3 || argc == 4) && strcmp(argv[1], "list") == 0;
    sdbs_table *pictures = NULL;
    sdbs_error *err = NULL;

    if (!adds && !lists && !(argc == 3 && strcmp(argv[1], "get") == 0)) {
        fputs("usage: pictures add USER TITLE FILENAME RATING DATE | list USER [CURSOR] | get ID\n",
              stderr);
        return 2;
    }
    if (adds &&
        !(matches(argv[5], "^-?[0-9]{1,18}$") && matches(argv[6], "^[0-9]{4}(-[0-9]{2}){2}$"))) {
        fputs("pictures: RATING must be a whole number, and DATE like 2024-05-17\n", stderr);
        return 2;
    }

    sdbs_status status = open_pictures(&pictures, &err);
    if (status == SDBS_OK && adds)
        status = add(pictures, argv + 2, &err);
    else if (status == SDBS_OK)
        status = lists ? list(pictures, argv[2], argv[3], &err) : get(pictures, argv[2], &err);
    if (status < 0)
        fprintf(stderr, "pictures: %s\n", sdbs_error_message(err));

    sdbs_error_free(err);
    sdbs_table_close(pictures);
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
