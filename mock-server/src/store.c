#include "store.h"

/*
 * All text is a blob, which may hold NUL and compares byte by byte. `names` counts the pairs
 * that use each attribute name, so that no write has to scan for the totals.
 */
static const char schema[] =
    "CREATE TABLE domains ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB NOT NULL UNIQUE, quota INTEGER NOT NULL,"
    "  item_count INTEGER DEFAULT 0, item_bytes INTEGER DEFAULT 0,"
    "  name_count INTEGER DEFAULT 0, name_bytes INTEGER DEFAULT 0,"
    "  pair_count INTEGER DEFAULT 0, value_bytes INTEGER DEFAULT 0);"
    "CREATE TABLE items ("
    "  id INTEGER PRIMARY KEY, domain INTEGER NOT NULL, name BLOB NOT NULL, UNIQUE (domain, name));"
    "CREATE INDEX items_by_age ON items (domain, id);"
    "CREATE TABLE pairs ("
    "  item INTEGER, name BLOB, value BLOB, PRIMARY KEY (item, name, value)) WITHOUT ROWID;"
    "CREATE TABLE names ("
    "  domain INTEGER, name BLOB, uses INTEGER, PRIMARY KEY (domain, name)) WITHOUT ROWID;";

bool sdbs__mock_store_open(mock_db **out, sdbs_mock_error *error)
{
    return sdbs__mock_db_open(out, schema, error);
}

bool sdbs__mock_domain_find(mock_domain *out, mock_db *db, mock_text name)
{
    mock_rows *row = sdbs__mock_db_query(
        db, SQL("SELECT id, quota, item_count, item_bytes, name_count, name_bytes, pair_count,"
                " value_bytes FROM domains WHERE name = ?",
                BLOB(name)));

    if (!sdbs__mock_db_next(db, row))
        return false;
    *out = (mock_domain){
        .id = sdbs__mock_row_number(row, 0),
        .quota = sdbs__mock_row_number(row, 1),
        .item_count = sdbs__mock_row_number(row, 2),
        .item_bytes = sdbs__mock_row_number(row, 3),
        .name_count = sdbs__mock_row_number(row, 4),
        .name_bytes = sdbs__mock_row_number(row, 5),
        .pair_count = sdbs__mock_row_number(row, 6),
        .value_bytes = sdbs__mock_row_number(row, 7),
    };
    return true;
}

void sdbs__mock_domain_save(mock_db *db, const mock_domain *domain)
{
    sdbs__mock_db_run(
        db, SQL("UPDATE domains SET quota = ?, item_count = ?, item_bytes = ?, name_count = ?,"
                " name_bytes = ?, pair_count = ?, value_bytes = ? WHERE id = ?",
                NUMBER(domain->quota), NUMBER(domain->item_count), NUMBER(domain->item_bytes),
                NUMBER(domain->name_count), NUMBER(domain->name_bytes), NUMBER(domain->pair_count),
                NUMBER(domain->value_bytes), NUMBER(domain->id)));
}

int64_t sdbs__mock_domain_count(mock_db *db)
{
    return sdbs__mock_db_number(db, PLAIN_SQL("SELECT count(*) FROM domains"));
}

void sdbs__mock_domain_create(mock_db *db, mock_text name)
{
    sdbs__mock_db_run(db, SQL("INSERT OR IGNORE INTO domains (name, quota) VALUES (?, ?)",
                              BLOB(name), NUMBER(DEFAULT_QUOTA)));
}

void sdbs__mock_domain_delete(mock_db *db, const mock_domain *domain)
{
    sdbs__mock_db_run(db,
                      SQL("DELETE FROM pairs WHERE item IN (SELECT id FROM items WHERE domain = ?)",
                          NUMBER(domain->id)));
    sdbs__mock_db_run(db, SQL("DELETE FROM names WHERE domain = ?", NUMBER(domain->id)));
    sdbs__mock_db_run(db, SQL("DELETE FROM items WHERE domain = ?", NUMBER(domain->id)));
    sdbs__mock_db_run(db, SQL("DELETE FROM domains WHERE id = ?", NUMBER(domain->id)));
}

mock_item sdbs__mock_item_find(mock_db *db, mock_domain *domain, mock_text name)
{
    int64_t id = sdbs__mock_db_number(db, SQL("SELECT id FROM items WHERE domain = ? AND name = ?",
                                              NUMBER(domain->id), BLOB(name)));

    return (mock_item){domain, name, id};
}

int64_t sdbs__mock_item_pair_count(mock_db *db, const mock_item *item)
{
    return sdbs__mock_db_number(db,
                                SQL("SELECT count(*) FROM pairs WHERE item = ?", NUMBER(item->id)));
}

static void retain_name(mock_db *db, mock_domain *domain, mock_text name)
{
    if (sdbs__mock_db_run(db, SQL("UPDATE names SET uses = uses + 1 WHERE domain = ? AND name = ?",
                                  NUMBER(domain->id), BLOB(name))))
        return;
    sdbs__mock_db_run(db,
                      SQL("INSERT INTO names VALUES (?, ?, 1)", NUMBER(domain->id), BLOB(name)));
    domain->name_count++;
    domain->name_bytes += (int64_t)name.length;
}

static void release_name(mock_db *db, mock_domain *domain, mock_text name)
{
    if (sdbs__mock_db_run(db, SQL("UPDATE names SET uses = uses - 1"
                                  " WHERE domain = ? AND name = ? AND uses > 1",
                                  NUMBER(domain->id), BLOB(name))))
        return;
    sdbs__mock_db_run(
        db, SQL("DELETE FROM names WHERE domain = ? AND name = ?", NUMBER(domain->id), BLOB(name)));
    domain->name_count--;
    domain->name_bytes -= (int64_t)name.length;
}

void sdbs__mock_item_add(mock_db *db, mock_item *item, mock_text name, mock_text value)
{
    mock_domain *domain = item->domain;

    if (!item->id) {
        item->id = sdbs__mock_db_insert(db, SQL("INSERT INTO items (domain, name) VALUES (?, ?)",
                                                NUMBER(domain->id), BLOB(item->name)));
        domain->item_count++;
        domain->item_bytes += (int64_t)item->name.length;
    }
    if (!sdbs__mock_db_run(db, SQL("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?)", NUMBER(item->id),
                                   BLOB(name), BLOB(value))))
        return;
    domain->pair_count++;
    domain->value_bytes += (int64_t)value.length;
    retain_name(db, domain, name);
}

static void remove_pair(mock_db *db, const mock_item *item, mock_text name, mock_text value)
{
    mock_domain *domain = item->domain;

    if (!sdbs__mock_db_run(db, SQL("DELETE FROM pairs WHERE item = ? AND name = ? AND value = ?",
                                   NUMBER(item->id), BLOB(name), BLOB(value))))
        return;
    domain->pair_count--;
    domain->value_bytes -= (int64_t)value.length;
    release_name(db, domain, name);
}

void sdbs__mock_item_remove(mock_db *db, const mock_item *item, mock_text name, mock_text value)
{
    if (!item->id)
        return;

    /* SQLite lets a query's current row be deleted. */
    if (value.bytes) {
        remove_pair(db, item, name, value);
    } else if (name.bytes) {
        mock_rows *values = sdbs__mock_item_values(db, item->id, name);

        while (sdbs__mock_db_next(db, values))
            remove_pair(db, item, name, sdbs__mock_row_text(values, 0));
    } else {
        mock_rows *pairs = sdbs__mock_item_pairs(db, item->id);

        while (sdbs__mock_db_next(db, pairs))
            remove_pair(db, item, sdbs__mock_row_text(pairs, 0), sdbs__mock_row_text(pairs, 1));
    }
}

void sdbs__mock_item_prune(mock_db *db, mock_item *item)
{
    if (!item->id || sdbs__mock_item_pair_count(db, item) > 0)
        return;
    sdbs__mock_db_run(db, SQL("DELETE FROM items WHERE id = ?", NUMBER(item->id)));
    item->domain->item_count--;
    item->domain->item_bytes -= (int64_t)item->name.length;
    item->id = 0;
}

mock_rows *sdbs__mock_domains_after(mock_db *db, int64_t id)
{
    return sdbs__mock_db_query(
        db, SQL("SELECT id, name FROM domains WHERE id < ? ORDER BY id DESC", NUMBER(id)));
}

mock_rows *sdbs__mock_items_after(mock_db *db, const mock_domain *domain, int64_t id)
{
    return sdbs__mock_db_query(
        db, SQL("SELECT id, name FROM items WHERE domain = ? AND id < ? ORDER BY id DESC",
                NUMBER(domain->id), NUMBER(id)));
}

mock_rows *sdbs__mock_item_pairs(mock_db *db, int64_t item_id)
{
    return sdbs__mock_db_query(
        db,
        SQL("SELECT name, value FROM pairs WHERE item = ? ORDER BY name, value", NUMBER(item_id)));
}

mock_rows *sdbs__mock_item_values(mock_db *db, int64_t item_id, mock_text name)
{
    return sdbs__mock_db_query(
        db, SQL("SELECT value FROM pairs WHERE item = ? AND name = ? ORDER BY value",
                NUMBER(item_id), BLOB(name)));
}
