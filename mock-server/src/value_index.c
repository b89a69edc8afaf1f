/* An entry's `rank` is its item's ID negated, so that one comparison of rows finds a place. */
#include "value_index.h"

bool sdbs__mock_has_indexes(mock_db *db, const mock_domain *domain)
{
    return sdbs__mock_db_number(db,
                                SQL("SELECT 1 FROM indexes WHERE domain = ?", NUMBER(domain->id)));
}

int64_t sdbs__mock_index_find(mock_db *db, const mock_domain *domain, server_text name)
{
    return sdbs__mock_db_number(db, SQL("SELECT id FROM indexes WHERE domain = ? AND name = ?",
                                        NUMBER(domain->id), BLOB(name)));
}

void sdbs__mock_index_update(mock_db *db, int64_t index, int64_t item_id, mock_values before,
                             mock_values after)
{
    if (!index)
        return;
    for (size_t i = 0; i < before.count; i++)
        sdbs__mock_db_run(db,
                          SQL("DELETE FROM entries WHERE index_id = ? AND value = ? AND rank = ?",
                              NUMBER(index), BLOB(before.at[i].value), NUMBER(-item_id)));
    for (size_t i = 0; i < after.count; i++)
        sdbs__mock_db_run(db,
                          SQL("INSERT OR FAIL INTO entries VALUES (?, ?, ?, ?)", NUMBER(index),
                              BLOB(after.at[i].value), NUMBER(-item_id), NUMBER(after.count > 1)));
}

int64_t sdbs__mock_index_open(mock_db *db, const mock_domain *domain, server_text name)
{
    int64_t index = sdbs__mock_index_find(db, domain, name);
    mock_item item;

    if (index)
        return index;
    index = sdbs__mock_db_insert(db, SQL("INSERT INTO indexes (domain, name) SELECT domain, name"
                                         " FROM names WHERE domain = ? AND name = ?",
                                         NUMBER(domain->id), BLOB(name)));
    if (!index)
        return 0;

    mock_rows *items = sdbs__mock_items_after(db, domain, 0);
    while (sdbs__mock_items_next(&item, db, items))
        sdbs__mock_index_update(db, index, item.id, (mock_values){0},
                                sdbs__mock_pairs_named(&item.pairs, name));
    return index;
}

int64_t sdbs__mock_index_next_holder(mock_db *db, int64_t index, mock_entry place)
{
    return sdbs__mock_db_number(db, SQL("SELECT -rank FROM entries WHERE index_id = ?"
                                        " AND value = ? AND rank < ? ORDER BY rank DESC",
                                        NUMBER(index), BLOB(place.value), NUMBER(-place.item_id)));
}

int64_t sdbs__mock_index_count(mock_db *db, int64_t index, server_text value, int64_t most)
{
    return sdbs__mock_db_number(db, SQL("SELECT count(*) FROM (SELECT 1 FROM entries"
                                        " WHERE index_id = ? AND value = ? LIMIT ?)",
                                        NUMBER(index), BLOB(value), NUMBER(most)));
}

#define ENTRIES_IN(source, range, order)                                                  \
    sdbs__mock_db_query(db,                                                               \
                        SQL("SELECT value, -rank FROM " source " index_id = ? AND " range \
                            " ORDER BY value " order ", rank " order,                     \
                            NUMBER(index), BLOB(start.value), NUMBER(-start.item_id), BLOB(end)))

mock_rows *sdbs__mock_entries_through(mock_db *db, int64_t index, mock_entry start, server_text end,
                                      bool descending)
{
    if (descending)
        return ENTRIES_IN("entries WHERE", "(value, rank) < (?, ?) AND value >= ?", "DESC");
    return ENTRIES_IN("entries WHERE", "(value, rank) > (?, ?) AND value <= ?", "ASC");
}

#define MULTIVALUED "entries INDEXED BY multivalued_entries WHERE multivalued AND"

mock_rows *sdbs__mock_multivalued_entries_until(mock_db *db, int64_t index, mock_entry start,
                                                server_text end, bool descending)
{
    if (descending)
        return ENTRIES_IN(MULTIVALUED, "(value, rank) < (?, ?) AND value > ?", "DESC");
    return ENTRIES_IN(MULTIVALUED, "(value, rank) > (?, ?) AND value < ?", "ASC");
}

bool sdbs__mock_entries_next(mock_entry *out, mock_db *db, mock_rows *rows)
{
    if (!sdbs__mock_db_next(db, rows))
        return false;
    *out = (mock_entry){sdbs__mock_row_text(rows, 0), sdbs__mock_row_number(rows, 1)};
    return true;
}
