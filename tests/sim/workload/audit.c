/* What the servers hold in the end, read as plain domains so that a table is no witness for itself.
 */
#include <openssl/evp.h>

#include "workload/activities.h"
#include "workload/items.h"

enum {
    MD5_BYTES = 16
};

static bool hash_ends_in(const char *key, const char *bits, size_t depth)
{
    unsigned char hash[EVP_MAX_MD_SIZE];

    if (!EVP_Digest(key, strlen(key), hash, NULL, EVP_md5(), NULL))
        sim_panic("OpenSSL has no MD5");
    for (size_t i = 0; i < depth; i++) {
        if ((hash[MD5_BYTES - 1 - i / 8] >> i % 8 & 1) != bits[depth - 1 - i] - '0')
            return false;
    }
    return true;
}

/* The rule of docs/placement.md, for a leaf such as "B", "B/01" or "/01". */
static bool holds(const char *leaf, const char *id)
{
    const char *after_number = id + strspn(id, "0123456789");
    size_t tag_length = strcspn(leaf, "/+");
    const char *bits = leaf + tag_length + (leaf[tag_length] == '/');
    size_t depth = strcspn(bits, "+");

    if (world.plan.kind == SDBS_TABLE_HASHED_BY)
        return *after_number == '@' && hash_ends_in(after_number + 1, bits, depth);
    if (world.plan.kind == SDBS_TABLE_TAGGED &&
        (strlen(after_number) != tag_length || strncmp(after_number, leaf, tag_length) != 0))
        return false;
    return hash_ends_in(id, bits, depth);
}

static bool owns(const sdbs_shard_info *shard, const char *id)
{
    const char *leaf = shard->leaves;

    while (!holds(leaf, id)) {
        if (!(leaf = strchr(leaf, '+')))
            return false;
        leaf++;
    }
    return true;
}

static bool is_in(const sdbs_shard_info *shard, const sim_domain *domain)
{
    return strcmp(shard->domain, domain->name) == 0 &&
           strcmp(shard->location, sim_location_name(domain->location)) == 0;
}

static bool belongs_in(const sdbs_table_info *info, const sim_domain *domain, const char *id)
{
    for (size_t i = 0; i < info->shard_count; i++) {
        if (is_in(info->shards[i], domain) && owns(info->shards[i], id))
            return true;
    }
    return false;
}

static bool is_in_use(const sdbs_table_info *info, const sim_domain *domain)
{
    for (size_t i = 0; i < info->shard_count; i++) {
        if (is_in(info->shards[i], domain))
            return true;
    }
    return false;
}

void sim_read_plain_domain(sim_op *read, const sim_domain *domain)
{
    sdbs_client *client = sim_plain_client(domain->location);
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item = NULL;
    sdbs_status status =
        sdbs_domain_query(&cursor, client, sim_format("select * from `%s`", domain->name),
                          SDBS_CALL_OPTIONS(.consistency = SDBS_READ_CONSISTENT), NULL);

    while (status == SDBS_OK && (status = sdbs_cursor_next(&item, cursor, NULL)) == SDBS_OK)
        sim_note_stored_item(read, item);
    if (status < 0)
        sim_panic("the audit cannot read %s: %s", domain->name, sdbs_status_name(status));
    sdbs_cursor_close(cursor);
    sdbs_client_close(client);
}

/* Adds the items that belong in the domain to the select, and returns how many it holds. */
static size_t read_domain(sim_op *select, const sdbs_table_info *info, const sim_domain *domain)
{
    sim_op all = {.history = select->history, .start = select->start};

    sim_read_plain_domain(&all, domain);
    for (size_t i = 0; i < all.rows.count; i++) {
        const char *id = all.rows.at[i].item->id;

        if (belongs_in(info, domain, id))
            SIM_PUSH(select->rows, all.rows.at[i]);
        else if (is_in_use(info, domain))
            sim_violate(&world.violations, "misplaced item", id, sim_moment_now(), "%s is in %s",
                        id, domain->name);
    }
    return all.rows.count;
}

static size_t number_of(const char *tag)
{
    size_t number = 0;

    for (; *tag; tag++)
        number = 26 * number + (size_t)(*tag - 'A' + 1);
    return number;
}

/*
 * An empty domain stays if a rotation or a growth that was cut short has made it (D3), even if the
 * tag then went to the other location (R4).
 */
static bool is_spare(const sdbs_table_info *info, const sim_domain *domain)
{
    const char *tag = domain->name + strlen(SIM_TABLE "_");

    if (world.plan.kind != SDBS_TABLE_TAGGED && strcmp(tag, info->next_tag) != 0)
        return false;
    return !strpbrk(tag, ".-") && number_of(tag) < number_of(info->next_tag) + SIM_MOST_GROWTH;
}

/* `maintain` lists only the layout's locations, and a move tries the quota of others too. */
static bool is_out_of_sight(const sim_domain *domain)
{
    return (strstr(domain->name, "_room-") || sim_is_left_to_the_operator(domain)) &&
           !sim_layout_mentions(sim_layout_now(), sim_location_name(domain->location));
}

static void audit_domain(sim_op *select, const sdbs_table_info *info, const sim_domain *domain)
{
    size_t count = read_domain(select, info, domain);

    if (!is_in_use(info, domain) &&
        (count > 0 ? !sim_is_left_to_the_operator(domain)
                   : !is_spare(info, domain) && !is_out_of_sight(domain)))
        sim_violate(&world.violations, "domain left over", domain->name, sim_moment_now(),
                    "%s at '%s', which %s created, holds %zu items", domain->name,
                    sim_location_name(domain->location), domain->creation->sender->name, count);
}

/* Look-ups show whether it holds what it should. */
static bool is_of_the_index(const sim_domain *domain)
{
    const char *table = sim_layout_index_table(sim_layout_now());

    return table && strstr(domain->name, sim_format("%s_", table)) == domain->name;
}

static void audit_layout(const sdbs_table_info *info)
{
    if (info->split)
        sim_violate(&world.violations, "split left over", NULL, sim_moment_now(),
                    "the split of %s is still %s", info->split->source,
                    sdbs_split_phase_name(info->split->phase));
    for (size_t i = 0; i < info->shard_count; i++) {
        const char *domain = info->shards[i]->domain;

        if (info->shards[i]->missing)
            sim_violate(&world.violations, "missing domain", sim_keep(domain), sim_moment_now(),
                        "the layout names %s", domain);
    }
}

/* The checker takes all the domains' items as the answer to one select. */
void sim_audit(const sim_actor *actor)
{
    sim_history *history = actor->table->history;

    sim_sleep(SIM_MS(world.plan.appear_ms));

    sim_op *status = sim_op_begin(history, (sim_op){SIM_COMMAND, "status"});
    sdbs_table_info *info = NULL;
    sdbs_error *err = NULL;

    if (sim_op_return(status, sdbs_table_status(&info, actor->handle, NULL, &err), &err) < 0)
        return;
    audit_layout(info);

    bool lacks_foreign_domain = actor->table->has_foreign_domain;
    sim_op *select = sim_op_begin(history, (sim_op){SIM_SELECT, "audit", .order = SIM_UNORDERED});
    for (size_t i = 0; i < world.domains.count; i++) {
        const sim_domain *domain = &world.domains.at[i];

        if (strcmp(domain->name, SIM_FOREIGN) == 0)
            lacks_foreign_domain = false;
        else if (strcmp(domain->name, SIM_CATALOG) != 0 && !domain->is_released &&
                 !is_of_the_index(domain))
            audit_domain(select, info, domain);
    }
    if (lacks_foreign_domain)
        sim_violate(&world.violations, "foreign domain deleted", SIM_FOREIGN, sim_moment_now(),
                    "%s held an item that was not the table's", SIM_FOREIGN);
    sim_op_end(select, SDBS_DONE, NULL);
    sdbs_table_info_free(info);
}
