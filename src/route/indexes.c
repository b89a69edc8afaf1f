#include "route/indexes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/attrs.h"
#include "base/text.h"
#include "base/version_attr.h"

#define NAME_INFIX "_index-"

static const char *const state_names[] = {
    [SDBS__INDEX_CREATING] = "creating",
    [SDBS__INDEX_BUILDING] = "building",
    [SDBS__INDEX_READY] = "ready",
    [SDBS__INDEX_DROPPING] = "dropping",
};

const char *sdbs__index_state_name(sdbs__index_state state)
{
    return state_names[state];
}

const sdbs__index *sdbs__index_find(const sdbs__layout *layout, const char *attribute,
                                    size_t length)
{
    length = sdbs__text_length(attribute, length);
    for (size_t i = 0; i < sdbs__index_count(layout); i++) {
        const sdbs__index *index = sdbs__index_at(layout, i);

        if (sdbs__text_equal(index->link.attribute, strlen(index->link.attribute), attribute,
                             length))
            return index;
    }
    return NULL;
}

const sdbs__index *sdbs__index_find_same(const sdbs__layout *layout, const sdbs__index *index)
{
    const sdbs__index *found = sdbs__index_find(layout, index->link.attribute, SDBS_NUL_TERMINATED);

    return found && strcmp(found->link.table, index->link.table) == 0 &&
                   strcmp(found->link.identity, index->link.identity) == 0
               ? found
               : NULL;
}

static sdbs__index *editable(sdbs__layout *layout, const sdbs__index *index)
{
    return (sdbs__index *)(void *)layout->indexes.data + (index - sdbs__index_at(layout, 0));
}

sdbs__index *sdbs__index_edit(sdbs__layout *layout, const char *attribute)
{
    const sdbs__index *index = sdbs__index_find(layout, attribute, SDBS_NUL_TERMINATED);

    return index ? editable(layout, index) : NULL;
}

static sdbs_status check_can_add(const sdbs__layout *layout, const char *attribute,
                                 sdbs_error *error)
{
    size_t length = sdbs__text_length(attribute, SDBS_NUL_TERMINATED);

    if (sdbs__name_check("attribute name", attribute, length, error) < 0)
        return error->status;
    if (sdbs__is_version_attr(&(sdbs_attr){attribute, length}))
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "\"%s\" is the library's own, and cannot be indexed; choose another",
                          attribute);
    if (sdbs__layout_is_index(layout))
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "table %s is an index itself, and can have none; use table %s",
                          layout->table, layout->index_of.table);
    if (sdbs__index_find(layout, attribute, length))
        return SDBS__FAIL(error, SDBS_ERR_EXISTS, "table %s already has an index on \"%s\"",
                          layout->table, sdbs__excerpt(attribute, length).text);
    if (sdbs__index_count(layout) == SDBS_MAX_INDEXES)
        return SDBS__FAIL(error, SDBS_ERR_TABLE_LIMIT,
                          "table %s has %d indexes, which is the most; drop one first",
                          layout->table, SDBS_MAX_INDEXES);
    return SDBS_OK;
}

sdbs_status sdbs__layout_add_index(sdbs__layout *layout, const char *attribute, sdbs_error *error)
{
    sdbs__index index = {.state = SDBS__INDEX_CREATING};

    if (check_can_add(layout, attribute, error) < 0)
        return error->status;
    if (strlen(layout->table) > SDBS_MAX_INDEXED_TABLE_NAME ||
        snprintf(index.link.table, sizeof(index.link.table), "%s" NAME_INFIX "%" PRIu64,
                 layout->table, layout->version) > SDBS_MAX_TABLE_NAME)
        return SDBS__FAIL(error, SDBS_ERR_TABLE_LIMIT,
                          "an index is named after its table, whose name may then have %d "
                          "characters; restore a backup of %s under a shorter one",
                          SDBS_MAX_INDEXED_TABLE_NAME, layout->table);
    snprintf(index.link.attribute, sizeof(index.link.attribute), "%s", attribute);
    sdbs__buffer_append(&layout->indexes, &index, sizeof(index));
    return layout->indexes.failed ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

void sdbs__layout_remove_index(sdbs__layout *layout, const sdbs__index *index)
{
    size_t later = sdbs__index_count(layout) - (size_t)(index - sdbs__index_at(layout, 0)) - 1;

    memmove(editable(layout, index), index + 1, later * sizeof(*index));
    layout->indexes.length -= sizeof(*index);
}

bool sdbs__is_index_table_name(const char *name, const char *owner)
{
    size_t length = strlen(owner);
    uint64_t version;

    return strncmp(name, owner, length) == 0 &&
           strncmp(name + length, NAME_INFIX, strlen(NAME_INFIX)) == 0 &&
           sdbs__parse_u64(&version, name + length + strlen(NAME_INFIX), SDBS_NUL_TERMINATED);
}

bool sdbs__index_owner_name(char out[SDBS_MAX_TABLE_NAME + 1], const char *name)
{
    const char *last = name;

    for (const char *at = name; (at = strstr(at, NAME_INFIX)); at++)
        last = at;
    snprintf(out, SDBS_MAX_TABLE_NAME + 1, "%.*s", (int)(last - name), name);
    return *out && sdbs__is_index_table_name(name, out);
}

const sdbs__index *sdbs__index_find_by_table(const sdbs__layout *owner, const char *name)
{
    for (size_t i = 0; i < sdbs__index_count(owner); i++) {
        if (strcmp(sdbs__index_at(owner, i)->link.table, name) == 0)
            return sdbs__index_at(owner, i);
    }
    return NULL;
}

bool sdbs__is_table_of_index(const sdbs__layout *layout, const sdbs__layout *owner,
                             const sdbs__index *index)
{
    return strcmp(layout->identity, index->link.identity) == 0 ||
           strcmp(layout->index_of.identity, owner->identity) == 0;
}

sdbs__index_link sdbs__index_mark(const sdbs__layout *owner, const sdbs__index *index)
{
    sdbs__index_link mark = index->link;

    memcpy(mark.table, owner->table, sizeof(mark.table));
    memcpy(mark.identity, owner->identity, sizeof(mark.identity));
    return mark;
}

static bool is_spared(char character)
{
    return sdbs__is_domain_text((const char[]){character, '\0'}, 1, 1);
}

/* As <attribute>=<table>:<identity>. The attribute is percent-encoded, since pieces are ASCII. */
static void print_link(sdbs__buffer *out, const sdbs__index_link *link)
{
    for (const char *at = link->attribute; *at; at++) {
        if (is_spared(*at))
            sdbs__buffer_append(out, at, 1);
        else
            sdbs__buffer_printf(out, "%%%02X", (unsigned)(unsigned char)*at);
    }
    sdbs__buffer_printf(out, "=%s:%s", link->table, link->identity);
}

/* Each of these takes what it reads off the front of `*text`. */
static bool take_mark(const char **text, char mark)
{
    bool is_next = **text == mark;

    *text += is_next;
    return is_next;
}

static bool take_byte(char *out, const char **text)
{
    static const char digits[] = "0123456789ABCDEF";

    if (!take_mark(text, '%'))
        return is_spared(*out = *(*text)++);
    if (strspn(*text, digits) < 2)
        return false;
    *out =
        (char)((strchr(digits, (*text)[0]) - digits) * 16 + (strchr(digits, (*text)[1]) - digits));
    *text += 2;
    return *out != '\0' && !is_spared(*out);
}

static bool take_word(char *out, size_t size, const char **text)
{
    size_t length = strcspn(*text, ":,");

    if (length >= size)
        return false;
    memcpy(out, *text, length);
    out[length] = '\0';
    *text += length;
    return true;
}

/* The identity may be empty. */
static bool take_link(sdbs__index_link *out, const char **text)
{
    size_t length = 0;

    *out = (sdbs__index_link){0};
    while (!take_mark(text, '=')) {
        if (length == SDBS_MAX_TEXT_BYTES || !take_byte(&out->attribute[length++], text))
            return false;
    }
    return length > 0 && sdbs__utf8_valid_prefix(out->attribute, length) == length &&
           take_word(out->table, sizeof(out->table), text) &&
           sdbs__is_domain_text(out->table, 1, SDBS_MAX_TABLE_NAME) && take_mark(text, ':') &&
           take_word(out->identity, sizeof(out->identity), text) &&
           (!*out->identity || sdbs__starts_with_identity(out->identity));
}

static bool take_index(sdbs__index *out, const char **text)
{
    char state[16];

    if (!take_link(&out->link, text) || !take_mark(text, ':') ||
        !take_word(state, sizeof(state), text))
        return false;
    for (size_t i = 0; i < SDBS__COUNT(state_names); i++) {
        out->state = (sdbs__index_state)i;
        if (strcmp(state, state_names[i]) == 0)
            return *out->link.identity || !sdbs__index_is_kept(out);
    }
    return false;
}

void sdbs__indexes_print(sdbs__buffer *out, const sdbs__layout *layout)
{
    for (size_t i = 0; i < sdbs__index_count(layout); i++) {
        const sdbs__index *index = sdbs__index_at(layout, i);

        sdbs__buffer_puts(out, i > 0 ? "," : "");
        print_link(out, &index->link);
        sdbs__buffer_printf(out, ":%s", state_names[index->state]);
    }
}

sdbs_status sdbs__indexes_parse(sdbs__layout *layout, const char *text)
{
    for (size_t count = 0; *text && !layout->indexes.failed; count++) {
        sdbs__index index;

        if (count == SDBS_MAX_INDEXES || (count > 0 && !take_mark(&text, ',')) ||
            !take_index(&index, &text) || strcmp(index.link.table, layout->table) == 0 ||
            sdbs__index_find(layout, index.link.attribute, SDBS_NUL_TERMINATED))
            return SDBS_ERR_INVALID;
        sdbs__buffer_append(&layout->indexes, &index, sizeof(index));
    }
    return layout->indexes.failed ? SDBS_ERR_NO_MEMORY : SDBS_OK;
}

void sdbs__index_mark_print(sdbs__buffer *out, const sdbs__layout *layout)
{
    if (sdbs__layout_is_index(layout))
        print_link(out, &layout->index_of);
}

bool sdbs__index_mark_parse(sdbs__layout *layout, const char *text)
{
    sdbs__index_link mark;

    if (!*text)
        return true;
    if (!take_link(&mark, &text) || *text || !*mark.identity)
        return false;
    layout->index_of = mark;
    return true;
}
