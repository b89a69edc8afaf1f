#include "route/shard_codec.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "route/shard.h"

void sdbs__locations_print(sdbs__buffer *out, const sdbs__layout *layout)
{
    if (layout->location_count == 1 && !*layout->locations[0].text)
        return;
    for (size_t i = 0; i < layout->location_count; i++)
        sdbs__buffer_printf(out, "%s%s", i > 0 ? "," : "",
                            *layout->locations[i].text ? layout->locations[i].text : ".");
}

static bool parse_location(sdbs__location_name *out, const char *text, size_t length)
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

        if (i == SDBS_MAX_TABLE_LOCATIONS || (!sdbs__text_equal(text, length, ".", 1) &&
                                              !parse_location(&layout->locations[i], text, length)))
            return false;
        layout->location_count = i + 1;
        text += length + (text[length] && text[length + 1]);
    }
    return true;
}

static void print_branch(sdbs__buffer *out, const sdbs__branch *branch)
{
    sdbs__buffer_printf(out, "%s.%" PRIu64 "=%s%s%s", sdbs__tag_spell(branch->tag).text,
                        branch->split_id, sdbs__leaf_spell(branch->leaf).text,
                        *branch->location.text ? "@" : "", branch->location.text);
}

void sdbs__branches_print(sdbs__buffer *out, const sdbs__layout *layout)
{
    for (size_t i = 0; i < layout->branch_count; i++) {
        sdbs__buffer_puts(out, i > 0 ? "," : "");
        print_branch(out, &layout->branches[i]);
    }
}

/* Reads up to a comma or the end. The branch must be one that could come next in the layout. */
static bool parse_branch(sdbs__branch *out, const sdbs__layout *layout, const char *text)
{
    const char *end = text + strcspn(text, ",");
    const char *dot = text + strcspn(text, ".,");
    const char *equals = dot + strcspn(dot, "=,");
    const char *at = equals + strcspn(equals, "@,");
    uint64_t last_split_id =
        layout->branch_count > 0 ? layout->branches[layout->branch_count - 1].split_id : 0;
    sdbs__shard source;

    *out = (sdbs__branch){0};
    return equals < end && sdbs__tag_parse(&out->tag, text, (size_t)(dot - text)) &&
           sdbs__parse_u64(&out->split_id, dot + 1, (size_t)(equals - dot - 1)) &&
           sdbs__leaf_parse(&out->leaf, equals + 1, (size_t)(at - equals - 1)) &&
           (at == end || parse_location(&out->location, at + 1, (size_t)(end - at - 1))) &&
           out->split_id > last_split_id && out->split_id <= layout->version &&
           layout->branch_count < SDBS__MAX_BRANCHES && sdbs__shard_to_split(&source, layout, out);
}

sdbs_status sdbs__branches_parse(sdbs__layout *layout, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, ",");
        sdbs__branch branch;

        if (!parse_branch(&branch, layout, text))
            return SDBS_ERR_INVALID;
        if (!sdbs__layout_add_branch(layout, &branch))
            return SDBS_ERR_NO_MEMORY;
        text += length + (text[length] && text[length + 1]);
    }
    return SDBS_OK;
}

void sdbs__split_print(sdbs__buffer *out, const sdbs__layout *layout)
{
    const sdbs__split *split = &layout->split;

    if (split->phase == SDBS_SPLIT_NONE)
        return;
    sdbs__buffer_printf(out, "%s:%u:%" PRIu64 ":", sdbs_split_phase_name(split->phase),
                        split->round, split->owner);
    print_branch(out, &split->branch);
}

/* Reads up to a colon, and moves past that. */
static bool take_number(uint64_t *out, const char **text)
{
    size_t length = strcspn(*text, ":");

    if (!(*text)[length] || !sdbs__parse_u64(out, *text, length))
        return false;
    *text += length + 1;
    return true;
}

static bool parse_last_branch(sdbs__branch *out, sdbs__layout *layout, const char *text)
{
    if (layout->branch_count == 0)
        return false;

    const sdbs__branch *last = &layout->branches[--layout->branch_count];
    bool parsed = parse_branch(out, layout, text);

    layout->branch_count++;
    return parsed && out->tag == last->tag && out->split_id == last->split_id &&
           sdbs__leaf_equal(out->leaf, last->leaf) &&
           strcmp(out->location.text, last->location.text) == 0;
}

bool sdbs__split_parse(sdbs__layout *layout, const char *text)
{
    sdbs__split *split = &layout->split;
    size_t length = strcspn(text, ":");
    uint64_t round = 0;

    if (!*text)
        return true;
    for (sdbs_split_phase phase = SDBS_SPLIT_PREPARING; phase <= SDBS_SPLIT_ABORTING; phase++) {
        const char *name = sdbs_split_phase_name(phase);

        if (text[length] && sdbs__text_equal(text, length, name, strlen(name)))
            split->phase = phase;
    }
    if (split->phase == SDBS_SPLIT_NONE)
        return false;
    text += length + 1;
    if (!take_number(&round, &text) || round > UINT_MAX || !take_number(&split->owner, &text) ||
        strchr(text, ','))
        return false;
    split->round = (unsigned)round;
    if (split->phase == SDBS_SPLIT_SWITCHED)
        return parse_last_branch(&split->branch, layout, text);
    return parse_branch(&split->branch, layout, text);
}
