#include "select_scan.h"

#include <stdlib.h>

#include "select_match.h"
#include "select_plan.h"

static bool offer(const mock_scan *scan, const mock_item *item, server_text key)
{
    const sdbs__expr *where = scan->query->where;

    return (where && !sdbs__mock_matches(where, item)) || scan->visit(scan->context, item, key);
}

static bool walk_by_age(const mock_scan *scan)
{
    mock_rows *items = sdbs__mock_items_after(scan->db, scan->domain, scan->start.last_id);
    mock_item item;

    while (sdbs__mock_items_next(&item, scan->db, items)) {
        if (!offer(scan, &item, text_of("")))
            return false;
    }
    return true;
}

static bool look_up_by_age(const mock_scan *scan, mock_lookups *lookups)
{
    mock_item item;

    sdbs__mock_lookups_start(lookups, scan->start.last_id);
    while (sdbs__mock_item_load(&item, scan->db, sdbs__mock_lookups_next(lookups))) {
        if (!offer(scan, &item, text_of("")))
            return false;
    }
    return true;
}

/* Of several values, the one that comes first. Absent if the item has none. */
static server_text sort_key(const sdbs__query *query, const mock_item *item)
{
    if (!query->sort_key.bytes)
        return item->name;

    mock_values values = sdbs__mock_pairs_named(&item->pairs, query->sort_key);
    if (values.count == 0)
        return (server_text){0};
    return values.at[query->descending ? values.count - 1 : 0].value;
}

/* In an index's order, which is that of an ascending sort. */
static int compare_entries(const void *a, const void *b)
{
    const mock_entry *left = a;
    const mock_entry *right = b;
    int order = sdbs__span_compare(left->value, right->value);

    return order ? order : (left->item_id < right->item_id) - (left->item_id > right->item_id);
}

static bool comes_before(const mock_scan *scan, mock_entry a, mock_entry b)
{
    return scan->query->descending ? compare_entries(&b, &a) < 0 : compare_entries(&a, &b) < 0;
}

/* The place just before every item with this key. */
static mock_entry edge_of(const mock_scan *scan, server_text key)
{
    return (mock_entry){key, scan->query->descending ? 0 : INT64_MAX};
}

static mock_entry start_of(const mock_scan *scan)
{
    const mock_position *start = &scan->start;
    bool descending = scan->query->descending;
    mock_entry place = {{start->key, start->key_length}, start->last_id};

    if (start->last_id == 0)
        return edge_of(scan, text_of(descending ? ABOVE_ALL_TEXT : ""));
    /* An item that was deleted and put again has a new ID, but its name has been delivered. */
    if (!scan->query->sort_key.bytes)
        place.item_id = descending ? INT64_MAX : 0;
    return place;
}

static bool walk_names(const mock_scan *scan, mock_entry start, server_text last)
{
    mock_rows *items = sdbs__mock_items_between(scan->db, scan->domain, start.value, last,
                                                scan->query->descending);
    mock_item item;

    while (sdbs__mock_items_next(&item, scan->db, items)) {
        if (comes_before(scan, start, (mock_entry){item.name, item.id}) &&
            !offer(scan, &item, item.name))
            return false;
    }
    return true;
}

/* An item has an entry for each of its values, and counts only at the one it is sorted by. */
static bool walk_entries(const mock_scan *scan, mock_rows *entries)
{
    mock_entry entry;
    mock_item item;

    while (sdbs__mock_entries_next(&entry, scan->db, entries) &&
           sdbs__mock_item_load(&item, scan->db, entry.item_id)) {
        if (text_equal(entry.value, sort_key(scan->query, &item)) &&
            !offer(scan, &item, entry.value))
            return false;
    }
    return true;
}

static bool walk_by_key(const mock_scan *scan)
{
    const sdbs__query *query = scan->query;
    bool descending = query->descending;
    mock_range range;

    sdbs__mock_plan_range(&range, query->where, query->sort_key);
    server_text first = descending ? range.high : range.low;
    server_text last = descending ? range.low : range.high;
    mock_entry start = start_of(scan);
    bool starts_early = comes_before(scan, start, edge_of(scan, first));
    mock_entry start_in_range = starts_early ? edge_of(scan, first) : start;

    if (!query->sort_key.bytes)
        return walk_names(scan, start_in_range, last);

    /* An item may match by a value in the range, and yet be sorted by one that comes earlier. */
    int64_t index = sdbs__mock_index_open(scan->db, scan->domain, query->sort_key);
    if (starts_early && !walk_entries(scan, sdbs__mock_multivalued_entries_until(
                                                scan->db, index, start, first, descending)))
        return false;
    return walk_entries(
        scan, sdbs__mock_entries_through(scan->db, index, start_in_range, last, descending));
}

/* Matches that wait to be sorted. */
typedef struct shortlist {
    size_t count;
    mock_entry at[MANY_ITEMS];
    sdbs__buffer keys;
} shortlist;

static void gather(shortlist *out, const mock_scan *scan, mock_lookups *lookups)
{
    mock_entry start = start_of(scan);
    mock_item item;

    sdbs__mock_lookups_start(lookups, 0);
    while (out->count < MANY_ITEMS &&
           sdbs__mock_item_load(&item, scan->db, sdbs__mock_lookups_next(lookups))) {
        mock_entry entry = {sort_key(scan->query, &item), item.id};

        if (comes_before(scan, start, entry) && sdbs__mock_matches(scan->query->where, &item)) {
            sdbs__buffer_append(&out->keys, entry.value.bytes, entry.value.length);
            out->at[out->count++] = entry;
        }
    }
    if (out->keys.failed) {
        sdbs__mock_db_fail(scan->db, DB_NO_MEMORY);
        out->count = 0;
    }
    /* Only now have the copies stopped moving. */
    for (size_t i = 0, offset = 0; i < out->count; offset += out->at[i++].value.length)
        out->at[i].value.bytes = out->keys.data + offset;
}

static bool look_up_and_sort(const mock_scan *scan, mock_lookups *lookups)
{
    shortlist found = {0};
    bool wants_more = true;
    mock_item item;

    gather(&found, scan, lookups);
    qsort(found.at, found.count, sizeof(*found.at), compare_entries);
    for (size_t i = 0; i < found.count && wants_more; i++) {
        mock_entry next = found.at[scan->query->descending ? found.count - 1 - i : i];

        if (sdbs__mock_item_load(&item, scan->db, next.item_id))
            wants_more = scan->visit(scan->context, &item, next.value);
    }
    sdbs__buffer_dispose(&found.keys);
    return wants_more;
}

bool sdbs__mock_scan(const mock_scan *scan)
{
    mock_lookups lookups;
    bool can_look_up =
        sdbs__mock_plan_lookups(&lookups, scan->db, scan->domain, scan->query->where);

    if (!scan->query->sorted)
        return can_look_up ? look_up_by_age(scan, &lookups) : walk_by_age(scan);
    if (can_look_up && sdbs__mock_lookups_find_few(&lookups))
        return look_up_and_sort(scan, &lookups);
    return walk_by_key(scan);
}
