/* Stores an item at the endpoint that the environment names, and reads it back. */
#include <stdio.h>

#include <sdbshard/sdbshard.h>

int main(void)
{
    const sdbs_table_options *options = SDBS_TABLE_OPTIONS(.create = true, .domains = 3);
    const sdbs_attr city = SDBS_ATTR("city", "Lugo");
    sdbs_client *client = NULL;
    sdbs_table *table = NULL;
    sdbs_item *item = NULL;
    sdbs_error *err = NULL;
    sdbs_id id;

    bool failed = sdbs_client_open(&client, NULL, &err) < 0 ||
                  sdbs_table_open(&table, client, "users", options, &err) < 0 ||
                  sdbs_table_insert(&id, table, &city, 1, NULL, &err) < 0 ||
                  sdbs_table_get(&item, table, id.text, NULL, &err) < 0;
    if (failed)
        fprintf(stderr, "%s\n", sdbs_error_message(err));
    else
        printf("%s %s %s\n", SDBS_VERSION, id.text, sdbs_item_value(item, "city"));

    sdbs_error_free(err);
    sdbs_item_free(item);
    sdbs_table_close(table);
    sdbs_client_close(client);
    return failed;
}
