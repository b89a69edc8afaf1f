#include "route/map_codec.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

/* It stands for the table's name, so that a backup can be restored under another. */
#define OWN_MARK '*'
#define SPLIT_MARK '~'

void sdbs__locations_print(sdbs__buffer *out, const sdbs__layout *layout)
{
    if (layout->location_count == 1 && !*layout->locations[0].text)
        return;
    for (size_t i = 0; i < layout->location_count; i++)
        sdbs__buffer_printf(out, "%s%s", i > 0 ? "," : "",
                            *layout->locations[i].text ? layout->locations[i].text : ".");
}

bool sdbs__location_parse(sdbs__location_name *out, const char *text, size_t length)
{
    if (length >= sizeof(out->text))
        return false;
    snprintf(out->text, sizeof(out->text), "%.*s", (int)length, text);
    return sdbs__is_location_name(out->text);
}

bool sdbs__locations_parse(sdbs__layout *layout, const char *text)
{
    for (size_t i = 0; *text; i++) {
        size_t length = strcspn(text, ",");

        if (i == SDBS_MAX_TABLE_LOCATIONS ||
            (!sdbs__text_equal(text, length, ".", 1) &&
             !sdbs__location_parse(&layout->locations[i], text, length)))
            return false;
        layout->location_count = i + 1;
        text += length + (text[length] && text[length + 1]);
    }
    return true;
}

void sdbs__leaves_print(sdbs__buffer *out, const sdbs__map *map, const sdbs__shard *shard,
                        const sdbs__layout *layout)
{
    bool is_tagged = layout->kind == SDBS_TABLE_TAGGED;

    for (const sdbs__map_entry *entry = sdbs__map_entry_at(map, shard->first_entry); entry;
         entry = sdbs__map_entry_at(map, entry->next))
        sdbs__buffer_printf(out, "%s%s%s%s", is_tagged ? sdbs__tag_spell(entry->tag).text : "",
                            is_tagged && entry->leaf.depth == 0 ? "" : "/",
                            sdbs__leaf_spell(entry->leaf).text,
                            entry->next == SDBS__NO_ENTRY ? "" : "+");
}

void sdbs__map_print(sdbs__buffer *out, const sdbs__map *map, const sdbs__layout *layout)
{
    for (size_t i = 0; i < sdbs__map_shard_count(map); i++) {
        const sdbs__shard *shard = sdbs__map_shard(map, i);

        sdbs__buffer_puts(out, i > 0 ? "," : "");
        sdbs__leaves_print(out, map, shard, layout);
        if (shard->is_adopted)
            sdbs__buffer_printf(out, "=%s", shard->place.domain);
        else
            sdbs__buffer_printf(out, "=%c%s", OWN_MARK,
                                shard->place.domain + strlen(layout->table));
        if (shard->was_split)
            sdbs__buffer_printf(out, "%c", SPLIT_MARK);
        if (*shard->place.location)
            sdbs__buffer_printf(out, "@%s", shard->place.location);
    }
}

/* Copies the text up to any of `ends`, and moves on to there. */
static bool take_word(char *out, size_t size, const char **text, const char *ends)
{
    size_t length = strcspn(*text, ends);

    if (length >= size)
        return false;
    snprintf(out, size, "%.*s", (int)length, *text);
    *text += length;
    return true;
}

static bool take_mark(const char **text, char mark)
{
    bool is_there = **text == mark;

    *text += is_there;
    return is_there;
}

static bool take_domain(sdbs__shard *out, const sdbs__layout *layout, const char **text)
{
    char *domain = out->place.domain;
    sdbs_error ignored;

    out->is_adopted = !take_mark(text, OWN_MARK);
    if (!out->is_adopted)
        snprintf(domain, sizeof(out->place.domain), "%s", layout->table);
    if (!take_word(domain + strlen(domain), sizeof(out->place.domain) - strlen(domain), text,
                   "~@,"))
        return false;
    out->was_split = take_mark(text, SPLIT_MARK);
    if (take_mark(text, '@') &&
        (!take_word(out->place.location, sizeof(out->place.location), text, ",") ||
         !sdbs__is_location_name(out->place.location)))
        return false;
    if (out->is_adopted)
        return sdbs__domain_name_check(domain, &ignored) == SDBS_OK;
    return sdbs__label_of_domain(&out->label, layout->table, domain) && !out->label.is_journal &&
           out->label.migration <= layout->version;
}

static bool take_leaf(sdbs__map_entry *out, const sdbs__layout *layout, const char **text)
{
    size_t length = strcspn(*text, "/+=");
    bool is_tagged = layout->kind == SDBS_TABLE_TAGGED;

    *out = (sdbs__map_entry){0};
    if (is_tagged ? !sdbs__tag_parse(&out->tag, *text, length) : **text != '/')
        return false;
    *text += length;
    if (!take_mark(text, '/'))
        return true;
    length = strcspn(*text, "+=");
    *text += length;
    return sdbs__leaf_parse(&out->leaf, *text - length, length);
}

static bool take_shard(sdbs__map *out, const sdbs__layout *layout, const char **text)
{
    const char *leaves = *text;
    sdbs__shard shard = {0};
    sdbs__map_entry entry;

    *text += strcspn(*text, "=,");
    if (!take_mark(text, '=') || !take_domain(&shard, layout, text))
        return false;
    if (shard.is_adopted && take_leaf(&entry, layout, &(const char *){leaves}))
        shard.label.tag = entry.tag;
    sdbs__map_add_shard(out, &shard);
    for (bool has_more = *leaves != '='; has_more; has_more = take_mark(&leaves, '+')) {
        if (!take_leaf(&entry, layout, &leaves))
            return false;
        sdbs__map_add_leaf(out, entry.tag, entry.leaf);
    }
    return **text ? take_mark(text, ',') && **text : true;
}

static int by_name(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static sdbs_status check_names_differ(const sdbs__map *map)
{
    size_t count = sdbs__map_shard_count(map);
    const char **names = calloc(count + 1, sizeof(*names));
    sdbs_status status = SDBS_OK;

    if (!names)
        return SDBS_ERR_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        names[i] = sdbs__map_shard(map, i)->place.domain;
    qsort((void *)names, count, sizeof(*names), by_name);
    for (size_t i = 1; i < count; i++) {
        if (strcmp(names[i - 1], names[i]) == 0)
            status = SDBS_ERR_INVALID;
    }
    free((void *)names);
    return status;
}

sdbs_status sdbs__map_parse(sdbs__map *out, const sdbs__layout *layout, const char *text)
{
    while (*text) {
        if (!take_shard(out, layout, &text))
            return SDBS_ERR_INVALID;
    }

    sdbs_status status = sdbs__map_index(out);
    return status < 0 ? status : check_names_differ(out);
}

sdbs_status sdbs__domains_parse(sdbs__layout *layout, const char *text)
{
    const sdbs__map *map = &layout->map;
    bool is_tagged = layout->kind == SDBS_TABLE_TAGGED;
    sdbs_status status = sdbs__map_parse(&layout->map, layout, text);

    layout->mapped_tags = layout->active.next;
    if (status < 0)
        return status;
    for (size_t i = 0; i < sdbs__map_shard_count(map); i++) {
        const sdbs__shard *shard = sdbs__map_shard(map, i);
        const sdbs__map_entry *first = sdbs__map_entry_at(map, shard->first_entry);

        if (!first || (is_tagged && first->tag != shard->label.tag))
            return SDBS_ERR_INVALID;
    }
    return sdbs__map_is_whole(map, is_tagged ? layout->active.next : 1) ? SDBS_OK
                                                                        : SDBS_ERR_INVALID;
}
