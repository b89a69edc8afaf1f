#include "pairs.h"

/* A packed pair is its name, then its value, each after a length of two bytes, low one first. */
enum {
    LENGTH_BYTES = 2
};

/* The place of the first pair that is not below this one. No value is below every value. */
static size_t place_of(const mock_pairs *pairs, server_text name, server_text value)
{
    size_t low = 0;
    size_t high = pairs->count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = sdbs__span_compare(pairs->at[middle].name, name);

        if ((order ? order : sdbs__span_compare(pairs->at[middle].value, value)) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_at(const mock_pairs *pairs, size_t place, server_text name, server_text value)
{
    return place < pairs->count && text_equal(pairs->at[place].name, name) &&
           (!value.bytes || text_equal(pairs->at[place].value, value));
}

static mock_values find(const mock_pairs *pairs, server_text name, server_text value)
{
    size_t first = place_of(pairs, name, value);
    size_t count = 0;

    while (is_at(pairs, first + count, name, value))
        count++;
    return (mock_values){pairs->at + first, count};
}

mock_values sdbs__mock_pairs_named(const mock_pairs *pairs, server_text name)
{
    return find(pairs, name, (server_text){0});
}

void sdbs__mock_pairs_add(mock_pairs *pairs, server_text name, server_text value)
{
    size_t place = place_of(pairs, name, value);

    if (is_at(pairs, place, name, value))
        return;
    memmove(pairs->at + place + 1, pairs->at + place, (pairs->count - place) * sizeof(mock_pair));
    pairs->at[place] = (mock_pair){name, value};
    pairs->count++;
}

void sdbs__mock_pairs_remove(mock_pairs *pairs, server_text name, server_text value)
{
    mock_values found = find(pairs, name, value);
    size_t place = (size_t)(found.at - pairs->at);

    pairs->count -= found.count;
    memmove(pairs->at + place, found.at + found.count, (pairs->count - place) * sizeof(mock_pair));
}

static void pack_text(sdbs__buffer *out, server_text text)
{
    const uint8_t length[LENGTH_BYTES] = {(uint8_t)text.length, (uint8_t)(text.length >> 8)};

    sdbs__buffer_append(out, length, sizeof(length));
    sdbs__buffer_append(out, text.bytes, text.length);
}

void sdbs__mock_pairs_pack(sdbs__buffer *out, const mock_pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        pack_text(out, pairs->at[i].name);
        pack_text(out, pairs->at[i].value);
    }
}

static bool unpack_text(server_text *out, server_text *rest)
{
    if (rest->length < LENGTH_BYTES)
        return false;

    size_t length = (uint8_t)rest->bytes[0] | (size_t)(uint8_t)rest->bytes[1] << 8;
    if (length > SDBS_MAX_TEXT_BYTES || length > rest->length - LENGTH_BYTES)
        return false;
    *out = (server_text){rest->bytes + LENGTH_BYTES, length};
    *rest = (server_text){out->bytes + length, rest->length - LENGTH_BYTES - length};
    return true;
}

bool sdbs__mock_pairs_unpack(mock_pairs *out, server_text packed)
{
    for (out->count = 0; packed.length > 0; out->count++) {
        mock_pair *pair = &out->at[out->count];

        if (out->count == SDBS_MAX_PAIRS || !unpack_text(&pair->name, &packed) ||
            !unpack_text(&pair->value, &packed))
            return false;
    }
    return true;
}
