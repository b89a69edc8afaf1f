#include "items.h"

#include "value_index.h"

enum {
    QUEUE_JUMPER_PERIOD = 8
};

bool sdbs__mock_items_next(mock_item *out, mock_db *db, mock_rows *rows)
{
    if (!sdbs__mock_db_next(db, rows))
        return false;
    out->id = sdbs__mock_row_number(rows, 0);
    out->name = sdbs__mock_row_text(rows, 1);
    out->stored = sdbs__mock_row_text(rows, 2);
    if (out->name.length <= SDBS_MAX_TEXT_BYTES &&
        sdbs__mock_pairs_unpack(&out->pairs, out->stored))
        return true;
    sdbs__mock_db_fail(db, DB_DAMAGED);
    return false;
}

void sdbs__mock_item_find(mock_item *out, mock_db *db, const mock_domain *domain, server_text name)
{
    mock_rows *row = sdbs__mock_db_query(
        db, SQL("SELECT id, name, pairs FROM items WHERE domain = ? AND name = ?",
                NUMBER(domain->id), BLOB(name)));

    if (sdbs__mock_items_next(out, db, row))
        return;
    out->id = 0;
    out->name = name;
    out->stored = text_of("");
    out->pairs.count = 0;
}

int64_t sdbs__mock_item_id(mock_db *db, const mock_domain *domain, server_text name)
{
    return sdbs__mock_db_number(db, SQL("SELECT id FROM items WHERE domain = ? AND name = ?",
                                        NUMBER(domain->id), BLOB(name)));
}

bool sdbs__mock_item_load(mock_item *out, mock_db *db, int64_t id)
{
    mock_rows *row =
        sdbs__mock_db_query(db, SQL("SELECT id, name, pairs FROM items WHERE id = ?", NUMBER(id)));

    return sdbs__mock_items_next(out, db, row);
}

mock_rows *sdbs__mock_items_after(mock_db *db, const mock_domain *domain, int64_t id)
{
    return sdbs__mock_db_query(db, SQL("SELECT id, name, pairs FROM items"
                                       " WHERE domain = ? AND id > ? ORDER BY id",
                                       NUMBER(domain->id), NUMBER(id)));
}

mock_rows *sdbs__mock_items_between(mock_db *db, const mock_domain *domain, server_text first,
                                    server_text last, bool descending)
{
    if (descending)
        return sdbs__mock_db_query(db, SQL("SELECT id, name, pairs FROM items WHERE domain = ?"
                                           " AND name <= ? AND name >= ? ORDER BY name DESC",
                                           NUMBER(domain->id), BLOB(first), BLOB(last)));
    return sdbs__mock_db_query(db, SQL("SELECT id, name, pairs FROM items WHERE domain = ?"
                                       " AND name >= ? AND name <= ? ORDER BY name",
                                       NUMBER(domain->id), BLOB(first), BLOB(last)));
}

static void retain_name(mock_db *db, mock_domain *domain, server_text name)
{
    if (sdbs__mock_db_run(db, SQL("UPDATE OR FAIL names SET uses = uses + 1"
                                  " WHERE domain = ? AND name = ?",
                                  NUMBER(domain->id), BLOB(name))))
        return;
    sdbs__mock_db_run(db,
                      SQL("INSERT INTO names VALUES (?, ?, 1)", NUMBER(domain->id), BLOB(name)));
    domain->name_count++;
    domain->name_bytes += (int64_t)name.length;
}

static void release_name(mock_db *db, mock_domain *domain, server_text name)
{
    if (sdbs__mock_db_run(db, SQL("UPDATE OR FAIL names SET uses = uses - 1"
                                  " WHERE domain = ? AND name = ? AND uses > 1",
                                  NUMBER(domain->id), BLOB(name))))
        return;
    sdbs__mock_db_run(
        db, SQL("DELETE FROM names WHERE domain = ? AND name = ?", NUMBER(domain->id), BLOB(name)));
    domain->name_count--;
    domain->name_bytes -= (int64_t)name.length;
}

static bool same_values(mock_values a, mock_values b)
{
    for (size_t i = 0; i < SDBS__MIN(a.count, b.count); i++) {
        if (!text_equal(a.at[i].value, b.at[i].value))
            return false;
    }
    return a.count == b.count;
}

static int64_t bytes_of(mock_values values)
{
    size_t bytes = 0;

    for (size_t i = 0; i < values.count; i++)
        bytes += values.at[i].value.length;
    return (int64_t)bytes;
}

/* An item whose row has changed, while the totals and indexes catch up. */
typedef struct change {
    mock_db *db;
    mock_domain *domain;
    int64_t item_id;
    bool has_indexes;
} change;

static void account_for(const change *self, server_text name, mock_values before, mock_values after)
{
    if (same_values(before, after))
        return;
    self->domain->pair_count += (int64_t)after.count - (int64_t)before.count;
    self->domain->value_bytes += bytes_of(after) - bytes_of(before);
    if (before.count == 0)
        retain_name(self->db, self->domain, name);
    if (after.count == 0)
        release_name(self->db, self->domain, name);
    if (self->has_indexes)
        sdbs__mock_index_update(self->db, sdbs__mock_index_find(self->db, self->domain, name),
                                self->item_id, before, after);
}

static void account_for_all(const change *self, const mock_pairs *before, const mock_pairs *after)
{
    for (size_t i = 0; i < before->count;) {
        server_text name = before->at[i].name;
        mock_values values = sdbs__mock_pairs_named(before, name);

        account_for(self, name, values, sdbs__mock_pairs_named(after, name));
        i += SDBS__MAX(values.count, 1); /* none only in a damaged file */
    }
    for (size_t i = 0; i < after->count;) {
        server_text name = after->at[i].name;
        mock_values values = sdbs__mock_pairs_named(after, name);

        if (sdbs__mock_pairs_named(before, name).count == 0)
            account_for(self, name, (mock_values){0}, values);
        i += SDBS__MAX(values.count, 1);
    }
}

/*
 * IDs are the order of an unsorted select: that of writing, as recorded of the service. They leave
 * gaps for the odd item to jump the queue, so that names written in order do not come back so.
 */
static int64_t insert_row(mock_db *db, const mock_domain *domain, server_text name,
                          server_text packed)
{
    int64_t id = 0;

    if (domain->item_count % QUEUE_JUMPER_PERIOD == 0)
        id = sdbs__mock_db_insert(
            db, SQL("INSERT OR IGNORE INTO items VALUES"
                    " ((SELECT max(id) FROM items WHERE domain = ?1) - 1, ?1, ?2, ?3)",
                    NUMBER(domain->id), BLOB(name), BLOB(packed)));
    if (id)
        return id;
    return sdbs__mock_db_insert(db, SQL("INSERT OR FAIL INTO items VALUES"
                                        " (ifnull((SELECT max(id) FROM items), 0) + 2, ?, ?, ?)",
                                        NUMBER(domain->id), BLOB(name), BLOB(packed)));
}

/* Returns the item's ID. */
static int64_t write_row(mock_db *db, mock_domain *domain, const mock_item *item,
                         server_text packed)
{
    if (!item->id) {
        domain->item_count++;
        domain->item_bytes += (int64_t)item->name.length;
        return insert_row(db, domain, item->name, packed);
    }
    if (packed.length > 0) {
        sdbs__mock_db_run(db, SQL("UPDATE OR FAIL items SET pairs = ? WHERE id = ?", BLOB(packed),
                                  NUMBER(item->id)));
    } else {
        domain->item_count--;
        domain->item_bytes -= (int64_t)item->name.length;
        sdbs__mock_db_run(db, SQL("DELETE FROM items WHERE id = ?", NUMBER(item->id)));
    }
    return item->id;
}

void sdbs__mock_item_save(mock_db *db, mock_domain *domain, const mock_item *item)
{
    sdbs__buffer packed = {0};
    mock_pairs before;

    sdbs__mock_pairs_unpack(&before, item->stored);
    sdbs__mock_pairs_pack(&packed, &item->pairs);
    if (packed.failed) {
        sdbs__mock_db_fail(db, DB_NO_MEMORY);
    } else if (!text_equal(text_in(&packed), item->stored)) {
        const change made = {db, domain, write_row(db, domain, item, text_in(&packed)),
                             sdbs__mock_has_indexes(db, domain)};

        account_for_all(&made, &before, &item->pairs);
    }
    sdbs__buffer_dispose(&packed);
}
