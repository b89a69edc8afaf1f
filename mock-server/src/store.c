#include "store.h"

/*
 * All text is a blob, which may hold NUL and compares byte by byte. An item is one row, with its
 * pairs packed by pairs.c. `names` counts the items that use each attribute name, so that no write
 * has to scan for the totals. The last two tables belong to value_index.c.
 */
static const char schema[] =
    "CREATE TABLE domains ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB NOT NULL UNIQUE, quota INTEGER NOT NULL,"
    "  item_count INTEGER DEFAULT 0, item_bytes INTEGER DEFAULT 0,"
    "  name_count INTEGER DEFAULT 0, name_bytes INTEGER DEFAULT 0,"
    "  pair_count INTEGER DEFAULT 0, value_bytes INTEGER DEFAULT 0);"
    "CREATE TABLE items ("
    "  id INTEGER PRIMARY KEY, domain INTEGER, name BLOB, pairs BLOB, UNIQUE (domain, name));"
    "CREATE INDEX items_by_age ON items (domain);"
    "CREATE TABLE names ("
    "  domain INTEGER, name BLOB, uses INTEGER, PRIMARY KEY (domain, name)) WITHOUT ROWID;"
    "CREATE TABLE indexes ("
    "  id INTEGER PRIMARY KEY, domain INTEGER, name BLOB, UNIQUE (domain, name));"
    "CREATE TABLE entries ("
    "  index_id INTEGER, value BLOB, rank INTEGER, multivalued INTEGER,"
    "  PRIMARY KEY (index_id, value, rank)) WITHOUT ROWID;"
    "CREATE INDEX multivalued_entries ON entries (index_id, value, rank) WHERE multivalued;";

/* Users keep files: a change to the schema or the packing needs a new version, and an upgrade. */
static const mock_format format = {
    .application_id = 0x5344424D, /* "SDBM" */
    .version = 1,
    .schema = schema,
    .probe = "SELECT 1 FROM domains, items, names, indexes, entries LIMIT 0",
};

bool sdbs__mock_store_open(mock_db **out, const char *path, sdbs_mock_error *error)
{
    return sdbs__mock_db_open(out, path, &format, error);
}

bool sdbs__mock_domain_find(mock_domain *out, mock_db *db, server_text name)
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

void sdbs__mock_domain_create(mock_db *db, server_text name)
{
    sdbs__mock_db_run(db, SQL("INSERT OR IGNORE INTO domains (name, quota) VALUES (?, ?)",
                              BLOB(name), NUMBER(DEFAULT_QUOTA)));
}

void sdbs__mock_domain_delete(mock_db *db, const mock_domain *domain)
{
    sdbs__mock_db_run(db, SQL("DELETE FROM entries"
                              " WHERE index_id IN (SELECT id FROM indexes WHERE domain = ?)",
                              NUMBER(domain->id)));
    sdbs__mock_db_run(db, SQL("DELETE FROM indexes WHERE domain = ?", NUMBER(domain->id)));
    sdbs__mock_db_run(db, SQL("DELETE FROM names WHERE domain = ?", NUMBER(domain->id)));
    sdbs__mock_db_run(db, SQL("DELETE FROM items WHERE domain = ?", NUMBER(domain->id)));
    sdbs__mock_db_run(db, SQL("DELETE FROM domains WHERE id = ?", NUMBER(domain->id)));
}

mock_rows *sdbs__mock_domains_after(mock_db *db, int64_t id)
{
    return sdbs__mock_db_query(db, SQL("SELECT id, name FROM domains WHERE id < ? ORDER BY id DESC",
                                       NUMBER(id ? id : INT64_MAX)));
}
