/*
 * The life of a tagged table: items spread over three domains, one domain fills and is rotated
 * out, the table grows, and old IDs go on working.
 *
 * `./run demo` runs this against a mock server with domains of 4 KB. It takes its endpoint and
 * keys from the AWS environment variables.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sdbshard/sdbshard.h>

static sdbs_status show_domains(sdbs_table *users, sdbs_error **err)
{
    sdbs_table_info *info = NULL;
    sdbs_status status = sdbs_table_status(&info, users, NULL, err);

    if (status < 0)
        return status;
    printf("  active list:");
    for (size_t i = 0; i < sdbs_active_list_count(info->active); i++)
        printf("%s%s", i > 0 ? "," : " ", sdbs_active_list_tag(info->active, i));
    printf("\n");
    for (size_t i = 0; i < info->shard_count; i++) {
        const sdbs_shard_info *shard = info->shards[i];

        printf("    %s  %-7s  items: %" PRIu64 "  bytes: %" PRIu64 "\n", shard->domain,
               shard->active ? "active" : "retired", shard->items, shard->bytes);
    }
    sdbs_table_info_free(info);
    return SDBS_OK;
}

static sdbs_status add_user(sdbs_table *users, const char *name, const char *city, sdbs_error **err)
{
    const sdbs_attr attrs[] = {SDBS_ATTR("name", name), SDBS_ATTR("city", city)};
    sdbs_id id;
    sdbs_status status = sdbs_table_insert(&id, users, attrs, 2, NULL, err);

    if (status == SDBS_OK)
        printf("  insert %s -> %s\n", name, id.text);
    return status;
}

static sdbs_status add_first_users(sdbs_table *users, sdbs_error **err)
{
    static const char *const people[][2] = {
        {"María", "Cádiz"}, {"José", "León"}, {"Lucía", "Gijón"}, {"Andrés", "Málaga"}};
    sdbs_status status = SDBS_OK;

    puts("1. Item n goes to active[n mod 3], and its ID carries that tag.");
    for (size_t i = 0; i < sizeof(people) / sizeof(people[0]) && status == SDBS_OK; i++)
        status = add_user(users, people[i][0], people[i][1], err);
    return status;
}

static sdbs_status fill_a_domain(sdbs_table *users, sdbs_error **err)
{
    char text[1000];

    puts("2. Notes are added to 4B until the server says that its domain is full.");
    memset(text, '.', sizeof(text));
    for (int note = 1; note <= 100; note++) {
        char name[16];
        snprintf(name, sizeof(name), "note%d", note);

        const sdbs_attr attr = SDBS_ATTR_BYTES(name, text, sizeof(text));
        sdbs_status status = sdbs_table_put(users, "4B", &attr, 1, NULL, err);

        if (status == SDBS_ERR_DOMAIN_FULL) {
            printf("  put 4B %s -> %s\n  %s\n", name, sdbs_error_code(*err),
                   sdbs_error_message(*err));
            sdbs_error_free(*err);
            *err = NULL;
            return SDBS_OK;
        }
        if (status < 0)
            return status;
        printf("  put 4B %s -> stored\n", name);
    }
    puts("  It is not full yet: this server's domains are larger than the demo's.");
    return SDBS_OK;
}

static sdbs_status insert_after_rotation(sdbs_table *users, sdbs_error **err)
{
    puts("3. B has left the active list and D was appended. 5 mod 3 is 2, the third tag.");
    return add_user(users, "Inés", "Ávila", err);
}

static sdbs_status grow(sdbs_table *users, sdbs_error **err)
{
    puts("4. The table grows by one domain, to take more writes.");

    sdbs_status status = sdbs_table_grow(users, 1, NULL, err);
    if (status < 0 || (status = add_user(users, "Raúl", "Jaén", err)) < 0)
        return status;
    return add_user(users, "Begoña", "Logroño", err);
}

static sdbs_status read_old_item(sdbs_table *users, sdbs_error **err)
{
    sdbs_item *item = NULL;
    sdbs_place place;

    puts("5. No item has moved: the tag alone says where 4B is.");

    sdbs_status status = sdbs_table_locate(&place, users, "4B", NULL, err);
    if (status < 0 || (status = sdbs_table_get(&item, users, "4B", NULL, err)) < 0)
        return status;
    printf("  get 4B -> %s, from %s\n", sdbs_item_value(item, "name"), place.domain);
    sdbs_item_free(item);
    return SDBS_OK;
}

int main(void)
{
    static sdbs_status (*const steps[])(sdbs_table *, sdbs_error **) = {
        add_first_users, fill_a_domain, insert_after_rotation, grow, read_old_item};
    sdbs_client *client = NULL;
    sdbs_table *users = NULL;
    sdbs_error *err = NULL;
    sdbs_status status = sdbs_client_open(&client, NULL, &err);

    if (status == SDBS_OK)
        status = sdbs_table_open(
            &users, client, "usuarios",
            SDBS_TABLE_OPTIONS(.create = true, .exclusive = true, .domains = 3), &err);
    for (size_t i = 0; i < sizeof(steps) / sizeof(steps[0]) && status == SDBS_OK; i++) {
        if ((status = steps[i](users, &err)) == SDBS_OK)
            status = show_domains(users, &err);
        printf("\n");
    }
    if (status < 0)
        fprintf(stderr, "users: %s\n", sdbs_error_message(err));

    sdbs_error_free(err);
    sdbs_table_close(users);
    sdbs_client_close(client);
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
