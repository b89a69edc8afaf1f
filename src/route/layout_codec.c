#include "route/layout_codec.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/item.h"
#include "base/text.h"
#include "route/branch_codec.h"
#include "route/indexes.h"
#include "route/map_codec.h"
#include "route/migration_codec.h"
#include "route/pieces.h"
#include "route/shard.h"
#include "route/timing.h"

enum {
    MAX_FORMAT = 2,
    SPARE_PAIRS = 6 /* for fields that this release does not know */
};

/* Fields with this prefix never affect routing, so a release that does not know one skips it. */
#define OPTIONAL_PREFIX "x-"

typedef enum field {
    FIELD_FORMAT,
    FIELD_VERSION,
    FIELD_STATE,
    FIELD_KIND,
    FIELD_IDS,
    FIELD_LEASE,
    FIELD_MARGIN,
    FIELD_CAPACITY,
    FIELD_NEXT_TAG,
    FIELD_ACTIVE,
    /* These are stored only in the tables that use them. */
    FIELD_KEY,
    FIELD_LOCATIONS,
    FIELD_BRANCHES,
    FIELD_SPLIT,
    FIELD_RESTORING,
    FIELD_AUTO_GROW,
    /* These are only in format 2. */
    FIELD_OWN_LEASE,
    FIELD_WAIT,
    FIELD_TIMING_VERSION,
    FIELD_GRACE,
    FIELD_DOMAINS,
    FIELD_DESTINATIONS,
    FIELD_SOURCES,
    FIELD_INDEXES,
    FIELD_INDEX_OF,
    FIELD_COUNT
} field;

static const struct {
    const char *name;
    bool in_pieces; /* it may outgrow one value */
} fields[FIELD_COUNT] = {
    [FIELD_FORMAT] = {"format"},
    [FIELD_VERSION] = {SDBS__VERSION_FIELD},
    [FIELD_STATE] = {"state"},
    [FIELD_KIND] = {"kind"},
    [FIELD_IDS] = {"ids"},
    [FIELD_LEASE] = {"lease_ms"},
    [FIELD_MARGIN] = {"margin_ms"},
    [FIELD_CAPACITY] = {"capacity"},
    [FIELD_NEXT_TAG] = {"next_tag"},
    [FIELD_ACTIVE] = {"active", true},
    [FIELD_KEY] = {"key"},
    [FIELD_LOCATIONS] = {"locations"},
    [FIELD_BRANCHES] = {"branches", true},
    [FIELD_SPLIT] = {"split"},
    [FIELD_RESTORING] = {OPTIONAL_PREFIX "restoring"},
    [FIELD_AUTO_GROW] = {OPTIONAL_PREFIX "auto-grow"},
    [FIELD_OWN_LEASE] = {"own_lease_ms"},
    [FIELD_WAIT] = {"wait_ms"},
    [FIELD_TIMING_VERSION] = {"timing_version"},
    [FIELD_GRACE] = {"grace_ms", true},
    [FIELD_DOMAINS] = {"domains", true},
    [FIELD_DESTINATIONS] = {"destinations", true},
    [FIELD_SOURCES] = {"sources", true},
    [FIELD_INDEXES] = {"indexes", true},
    [FIELD_INDEX_OF] = {"index_of", true},
};

static const char *const state_names[] = {
    [SDBS__CREATING] = "creating",
    [SDBS__STABLE] = "stable",
    [SDBS__DROPPING] = "dropping",
    [SDBS__ABANDONING] = "abandoning",
};

static const char *const id_source_names[] = {
    [SDBS__COUNTER_IDS] = "counter",
    [SDBS__OWN_IDS] = "own",
    [SDBS__RANDOM_IDS] = "random",
};

static const char *const kind_names[] = {
    [SDBS_TABLE_TAGGED] = "tagged",
    [SDBS_TABLE_HASHED] = "hashed",
    [SDBS_TABLE_HASHED_BY] = "hashed-by",
};

typedef struct field_texts {
    sdbs__buffer of[FIELD_COUNT];
} field_texts;

/* Frees the texts, and tells whether any of them ran out of memory. */
static bool dispose_texts(field_texts *texts)
{
    bool failed = false;

    for (size_t i = 0; i < FIELD_COUNT; i++) {
        failed = failed || texts->of[i].failed;
        sdbs__buffer_dispose(&texts->of[i]);
    }
    return failed;
}

static const char *text_of(const field_texts *texts, size_t which)
{
    return sdbs__buffer_text(&texts->of[which]);
}

const char *sdbs__state_name(sdbs__table_state state)
{
    return state_names[state];
}

const char *sdbs__kind_name(sdbs_table_kind kind)
{
    return kind_names[kind];
}

sdbs__version_text sdbs__layout_version_text(const sdbs__layout *layout)
{
    sdbs__version_text version;

    snprintf(version.text, sizeof(version.text), "%s:%" PRIu64, layout->identity, layout->version);
    return version;
}

static void print_fields(field_texts *out, const sdbs__layout *layout)
{
    sdbs__buffer_printf(&out->of[FIELD_FORMAT], "%u", layout->format);
    sdbs__buffer_puts(&out->of[FIELD_VERSION], sdbs__layout_version_text(layout).text);
    sdbs__buffer_puts(&out->of[FIELD_STATE], state_names[layout->state]);
    sdbs__buffer_puts(&out->of[FIELD_KIND], kind_names[layout->kind]);
    sdbs__buffer_puts(&out->of[FIELD_IDS], id_source_names[layout->ids]);
    sdbs__buffer_printf(&out->of[FIELD_LEASE], "%" PRIu32, layout->lease_ms);
    sdbs__buffer_printf(&out->of[FIELD_MARGIN], "%" PRIu32, layout->margin_ms);
    sdbs__buffer_printf(&out->of[FIELD_CAPACITY], "%" PRIu64, layout->capacity);
    sdbs__buffer_puts(&out->of[FIELD_NEXT_TAG], sdbs__tag_spell(layout->active.next).text);
    sdbs__active_print(&out->of[FIELD_ACTIVE], &layout->active);
    sdbs__buffer_puts(&out->of[FIELD_KEY], layout->key);
    sdbs__locations_print(&out->of[FIELD_LOCATIONS], layout);
    sdbs__migration_print(&out->of[FIELD_SPLIT], layout);
    sdbs__buffer_puts(&out->of[FIELD_RESTORING], layout->restoring);
    if (layout->auto_grow > 0)
        sdbs__buffer_printf(&out->of[FIELD_AUTO_GROW], "%zu", layout->auto_grow);
    if (layout->format < 2) {
        assert(sdbs__index_count(layout) == 0 && !sdbs__layout_is_index(layout));
        sdbs__branches_print(&out->of[FIELD_BRANCHES], layout);
        return;
    }
    sdbs__map_print(&out->of[FIELD_DOMAINS], &layout->map, layout);
    sdbs__map_print(&out->of[FIELD_DESTINATIONS], &layout->migration.destinations, layout);
    sdbs__map_print(&out->of[FIELD_SOURCES], &layout->migration.sources, layout);
    sdbs__buffer_printf(&out->of[FIELD_OWN_LEASE], "%" PRIu32, layout->own_lease_ms);
    sdbs__buffer_printf(&out->of[FIELD_WAIT], "%" PRIu32, layout->wait_ms);
    sdbs__buffer_printf(&out->of[FIELD_TIMING_VERSION], "%" PRIu64, layout->timing_version);
    sdbs__graces_print(&out->of[FIELD_GRACE], &layout->graces);
    sdbs__indexes_print(&out->of[FIELD_INDEXES], layout);
    sdbs__index_mark_print(&out->of[FIELD_INDEX_OF], layout);
}

sdbs_status sdbs__layout_check_size(const sdbs__layout *layout, sdbs_error *error)
{
    field_texts texts = {0};
    size_t pair_count = SPARE_PAIRS;

    print_fields(&texts, layout);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        pair_count += fields[i].in_pieces ? sdbs__pieces_count(text_of(&texts, i)) : 1;
    if (dispose_texts(&texts))
        return SDBS__NO_MEMORY(error);
    if (pair_count <= SDBS_MAX_PAIRS &&
        (layout->format >= 2 ||
         sdbs__shard_count(layout) + (layout->migration.phase == SDBS_SPLIT_PREPARING) <=
             layout->active.next + SDBS__MAX_BRANCHES))
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_TABLE_LIMIT,
                      "the layout of table %s would name more domains and leaves than the catalog "
                      "can hold; merge some domains, or use another table",
                      layout->table);
}

sdbs_item *sdbs__layout_encode(const sdbs__layout *layout, const sdbs__layout *previous)
{
    field_texts now = {0};
    field_texts before = {0};
    field_texts pieces = {0};
    sdbs_attr attrs[SDBS_MAX_PAIRS];
    size_t count = 0;

    print_fields(&now, layout);
    if (previous)
        print_fields(&before, previous);
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        const char *text = text_of(&now, i);
        size_t values = 1;

        if (strcmp(text, text_of(&before, i)) == 0)
            continue;
        if (fields[i].in_pieces) {
            values = sdbs__pieces_cut(&pieces.of[i], text);
            text = text_of(&pieces, i);
        }
        assert(count + values <= SDBS_MAX_PAIRS);
        for (; values > 0; values--, text += strlen(text) + 1)
            attrs[count++] = (sdbs_attr){fields[i].name, strlen(fields[i].name), text, strlen(text),
                                         SDBS_PUT_REPLACE};
    }

    sdbs_item *item = sdbs__item_new("", 0, attrs, count);
    bool failed = dispose_texts(&now);
    failed = dispose_texts(&before) || failed;
    failed = dispose_texts(&pieces) || failed;
    if (!failed)
        return item;
    sdbs_item_free(item);
    return NULL;
}

static bool read_field(sdbs__buffer *out, const sdbs_item *item, size_t which)
{
    const char *name = fields[which].name;
    const sdbs_attr *attr = sdbs_item_find(item, name, NULL);

    if (!attr && which >= FIELD_KEY)
        return true;
    if (fields[which].in_pieces)
        return sdbs__pieces_join(out, item, name);
    if (!attr || sdbs_item_find(item, name, attr) || strlen(attr->value) != attr->value_length)
        return false;
    sdbs__buffer_puts(out, attr->value);
    return true;
}

static const char *unknown_field(const sdbs_item *item, unsigned format)
{
    size_t field_count = format < 2 ? FIELD_OWN_LEASE : FIELD_COUNT;

    for (size_t i = 0; i < item->attr_count; i++) {
        const char *name = item->attrs[i].name;
        bool known = strncmp(name, OPTIONAL_PREFIX, strlen(OPTIONAL_PREFIX)) == 0;

        for (size_t which = 0; which < field_count; which++)
            known = known || strcmp(name, fields[which].name) == 0;
        if (!known)
            return name;
    }
    return NULL;
}

static bool parse_version(sdbs__layout *layout, const char *text)
{
    if (!sdbs__starts_with_identity(text) || text[SDBS__IDENTITY_LENGTH] != ':')
        return false;
    memcpy(layout->identity, text, SDBS__IDENTITY_LENGTH);
    /* A condition compares text, so only our own spelling of the number will do. */
    return sdbs__parse_u64(&layout->version, text + SDBS__IDENTITY_LENGTH + 1,
                           SDBS_NUL_TERMINATED) &&
           strcmp(text, sdbs__layout_version_text(layout).text) == 0;
}

/* `count` if it is none of them. */
static size_t index_of(const char *text, const char *const *names, size_t count)
{
    size_t at = 0;

    while (at < count && strcmp(text, names[at]) != 0)
        at++;
    return at;
}

bool sdbs__kind_parse(sdbs_table_kind *out, const char *name)
{
    size_t kind = index_of(name, kind_names, SDBS__COUNT(kind_names));

    *out = (sdbs_table_kind)kind;
    return kind < SDBS__COUNT(kind_names);
}

static bool parse_wait(uint32_t *out, const char *text, uint32_t least, uint32_t most)
{
    uint64_t value = 0;

    if (!sdbs__parse_u64(&value, text, SDBS_NUL_TERMINATED) || value < least || value > most)
        return false;
    *out = (uint32_t)value;
    return true;
}

static field parse_timing(sdbs__layout *layout, const field_texts *texts)
{
    layout->own_lease_ms = layout->wait_ms = layout->lease_ms;
    if (layout->format < 2)
        return FIELD_COUNT;
    if (!parse_wait(&layout->own_lease_ms, text_of(texts, FIELD_OWN_LEASE), SDBS__MIN_LEASE_MS,
                    SDBS__MAX_WAIT_MS))
        return FIELD_OWN_LEASE;
    if (!parse_wait(&layout->wait_ms, text_of(texts, FIELD_WAIT), layout->lease_ms,
                    2 * SDBS__MAX_WAIT_MS))
        return FIELD_WAIT;
    if (!sdbs__parse_u64(&layout->timing_version, text_of(texts, FIELD_TIMING_VERSION),
                         SDBS_NUL_TERMINATED) ||
        layout->timing_version > layout->version)
        return FIELD_TIMING_VERSION;
    return sdbs__graces_parse(&layout->graces, text_of(texts, FIELD_GRACE)) ? FIELD_COUNT
                                                                            : FIELD_GRACE;
}

/* It affects no routing, so a value that is not understood only turns it off. */
static size_t parse_auto_grow(const char *text)
{
    uint64_t most = 0;

    return sdbs__parse_u64(&most, text, SDBS_NUL_TERMINATED) && most <= SDBS_MAX_TAGS ? (size_t)most
                                                                                      : 0;
}

/* Parses all but the active list and the tries. Returns the first bad field, or FIELD_COUNT. */
static field parse_settings(sdbs__layout *layout, const field_texts *texts)
{
    size_t state = index_of(text_of(texts, FIELD_STATE), state_names, SDBS__COUNT(state_names));
    size_t ids = index_of(text_of(texts, FIELD_IDS), id_source_names, SDBS__COUNT(id_source_names));

    layout->state = (sdbs__table_state)state;
    snprintf(layout->key, sizeof(layout->key), "%s", text_of(texts, FIELD_KEY));
    snprintf(layout->restoring, sizeof(layout->restoring), "%s", text_of(texts, FIELD_RESTORING));
    layout->ids = (sdbs__id_source)ids;
    layout->auto_grow = parse_auto_grow(text_of(texts, FIELD_AUTO_GROW));

    if (!parse_version(layout, text_of(texts, FIELD_VERSION)))
        return FIELD_VERSION;
    if (state == SDBS__COUNT(state_names))
        return FIELD_STATE;
    if (!sdbs__kind_parse(&layout->kind, text_of(texts, FIELD_KIND)))
        return FIELD_KIND;
    if ((layout->kind == SDBS_TABLE_HASHED_BY) != (*layout->key != '\0'))
        return FIELD_KEY;
    if (!sdbs__locations_parse(layout, text_of(texts, FIELD_LOCATIONS)))
        return FIELD_LOCATIONS;
    if (ids == SDBS__COUNT(id_source_names) || (ids == SDBS__RANDOM_IDS && layout->format < 2))
        return FIELD_IDS;
    if (!parse_wait(&layout->lease_ms, text_of(texts, FIELD_LEASE), SDBS__MIN_LEASE_MS,
                    SDBS__MAX_WAIT_MS))
        return FIELD_LEASE;
    if (!parse_wait(&layout->margin_ms, text_of(texts, FIELD_MARGIN), 1, SDBS__MAX_WAIT_MS))
        return FIELD_MARGIN;
    if (!sdbs__parse_u64(&layout->capacity, text_of(texts, FIELD_CAPACITY), SDBS_NUL_TERMINATED) ||
        layout->capacity == 0)
        return FIELD_CAPACITY;
    return parse_timing(layout, texts);
}

static sdbs_status refuse(const sdbs__layout *layout, const char *name, const char *flaw,
                          sdbs_error *error)
{
    return SDBS__FAIL(
        error, SDBS_ERR_BAD_LAYOUT,
        "the layout of table %s cannot be used: its field \"%s\" %s; upgrade sdbshard "
        "if a later release wrote it, or else repair the catalog item or run sdbshard recover",
        layout->table, sdbs__excerpt(name, SDBS_NUL_TERMINATED).text, flaw);
}

static sdbs_status parse_format(sdbs__layout *layout, const sdbs_item *item, sdbs_error *error)
{
    const char *name = fields[FIELD_FORMAT].name;
    uint64_t format = 0;

    if (!sdbs__parse_u64(&format, sdbs_item_value(item, name), SDBS_NUL_TERMINATED) || format == 0)
        return refuse(layout, name, "is missing or not a format number", error);
    if (format > MAX_FORMAT)
        return SDBS__FAIL(error, SDBS_ERR_BAD_LAYOUT,
                          "the layout of table %s has format %" PRIu64 ", but this release reads "
                          "only up to %d; upgrade sdbshard",
                          layout->table, format, MAX_FORMAT);
    layout->format = (unsigned)format;
    return SDBS_OK;
}

static sdbs_status parse_domains(sdbs__layout *layout, const field_texts *texts, field *which)
{
    *which = FIELD_BRANCHES;
    if (layout->format < 2)
        return sdbs__branches_parse(layout, text_of(texts, *which));
    if (*text_of(texts, *which))
        return SDBS_ERR_INVALID;

    sdbs_status status = sdbs__domains_parse(layout, text_of(texts, *which = FIELD_DOMAINS));
    if (status == SDBS_OK)
        status = sdbs__map_parse(&layout->migration.destinations, layout,
                                 text_of(texts, *which = FIELD_DESTINATIONS));
    if (status == SDBS_OK)
        status = sdbs__map_parse(&layout->migration.sources, layout,
                                 text_of(texts, *which = FIELD_SOURCES));
    return status;
}

static sdbs_status decode_tries(sdbs__layout *layout, const field_texts *texts, sdbs_error *error)
{
    size_t count = layout->active.count;
    field which = FIELD_COUNT;

    if (layout->kind != SDBS_TABLE_TAGGED &&
        (count != layout->active.next || (count & (count - 1)) != 0))
        return refuse(layout, fields[FIELD_ACTIVE].name, "is not a power of two of first tags",
                      error);

    sdbs_status status = parse_domains(layout, texts, &which);
    if (status == SDBS_ERR_INVALID)
        return refuse(layout, fields[which].name,
                      layout->format < 2 ? "is not a series of splits"
                                         : "does not give each leaf one domain",
                      error);
    if (status == SDBS_OK)
        status = sdbs__migration_parse(layout, text_of(texts, FIELD_SPLIT));
    if (status == SDBS_ERR_INVALID)
        return refuse(layout, fields[FIELD_SPLIT].name, "is not a split of one of its leaves",
                      error);
    return status < 0 ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

static sdbs_status decode_indexes(sdbs__layout *layout, const field_texts *texts, sdbs_error *error)
{
    sdbs_status status = sdbs__indexes_parse(layout, text_of(texts, FIELD_INDEXES));

    if (status == SDBS_ERR_INVALID)
        return refuse(layout, fields[FIELD_INDEXES].name, "is not a list of indexes", error);
    if (status < 0)
        return SDBS__NO_MEMORY(error);
    if (!sdbs__index_mark_parse(layout, text_of(texts, FIELD_INDEX_OF)))
        return refuse(layout, fields[FIELD_INDEX_OF].name, "does not name a table", error);
    return SDBS_OK;
}

static sdbs_status decode_into(sdbs__layout *layout, field_texts *texts, const sdbs_item *item,
                               sdbs_error *error)
{
    sdbs_status status = parse_format(layout, item, error);
    const char *unknown = unknown_field(item, layout->format);

    if (status < 0)
        return status;
    if (unknown)
        return refuse(layout, unknown, "is unknown", error);
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (!read_field(&texts->of[i], item, i) && i != FIELD_AUTO_GROW)
            return refuse(layout, fields[i].name, "is missing, repeated or incomplete", error);
    }

    field bad = parse_settings(layout, texts);
    if (bad != FIELD_COUNT)
        return refuse(layout, fields[bad].name, "has a value that is not understood", error);

    status = sdbs__active_parse(&layout->active, text_of(texts, FIELD_ACTIVE),
                                text_of(texts, FIELD_NEXT_TAG), error);
    if (status == SDBS_ERR_INVALID)
        return refuse(layout, fields[FIELD_ACTIVE].name, "is not distinct tags before \"next_tag\"",
                      error);
    if (status < 0 || (status = decode_indexes(layout, texts, error)) < 0)
        return status;
    return decode_tries(layout, texts, error);
}

sdbs_status sdbs__layout_decode(sdbs__layout **out, const char *table, const sdbs_item *item,
                                sdbs_error *error)
{
    field_texts texts = {0};

    *out = sdbs__layout_new(table);
    if (!*out)
        return SDBS__NO_MEMORY(error);

    sdbs_status status = decode_into(*out, &texts, item, error);
    if (dispose_texts(&texts))
        status = SDBS__NO_MEMORY(error);
    if (status < 0) {
        sdbs__layout_release(*out);
        *out = NULL;
    }
    return status;
}

bool sdbs__layout_is_from_later_release(const sdbs_item *item)
{
    uint64_t format = 0;

    return sdbs__parse_u64(&format, sdbs_item_value(item, fields[FIELD_FORMAT].name),
                           SDBS_NUL_TERMINATED) &&
           format > MAX_FORMAT;
}

static bool may_hold_domains(const char *field_name)
{
    for (size_t which = 0; which < FIELD_DOMAINS; which++) {
        if (strcmp(field_name, fields[which].name) == 0)
            return false;
    }
    return true;
}

static bool may_be_in_name(char character)
{
    return sdbs__is_domain_text((const char[]){character, '\0'}, 1, 1);
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strstr(at, word)); at++) {
        if ((at == text || !may_be_in_name(at[-1])) && !may_be_in_name(at[strlen(word)]))
            return true;
    }
    return false;
}

bool sdbs__layout_may_name(const sdbs_item *item, const char *domain)
{
    for (size_t i = 0; i < item->attr_count; i++) {
        if (has_word(item->attrs[i].value, domain) && may_hold_domains(item->attrs[i].name))
            return true;
    }
    return false;
}

static void salvage_settings(sdbs__layout *layout, const field_texts *texts)
{
    size_t ids = index_of(text_of(texts, FIELD_IDS), id_source_names, SDBS__COUNT(id_source_names));

    if (!parse_version(layout, text_of(texts, FIELD_VERSION)))
        layout->version = 0;
    snprintf(layout->key, sizeof(layout->key), "%s", text_of(texts, FIELD_KEY));
    snprintf(layout->restoring, sizeof(layout->restoring), "%s", text_of(texts, FIELD_RESTORING));
    if (!sdbs__kind_parse(&layout->kind, text_of(texts, FIELD_KIND)) ||
        (layout->kind == SDBS_TABLE_HASHED_BY && !*layout->key))
        layout->kind = SDBS_TABLE_TAGGED;
    if (ids < SDBS__COUNT(id_source_names))
        layout->ids = (sdbs__id_source)ids;
    if (!sdbs__locations_parse(layout, text_of(texts, FIELD_LOCATIONS))) {
        layout->locations[0] = (sdbs__location_name){""};
        layout->location_count = 1;
    }
    if (!sdbs__parse_u64(&layout->capacity, text_of(texts, FIELD_CAPACITY), SDBS_NUL_TERMINATED))
        layout->capacity = 0;
    layout->auto_grow = parse_auto_grow(text_of(texts, FIELD_AUTO_GROW));
    parse_wait(&layout->margin_ms, text_of(texts, FIELD_MARGIN), 1, SDBS__MAX_WAIT_MS);
    parse_wait(&layout->lease_ms, text_of(texts, FIELD_LEASE), SDBS__MIN_LEASE_MS,
               SDBS__MAX_WAIT_MS);
    layout->format = *text_of(texts, FIELD_OWN_LEASE) ? 2 : 1;
    parse_timing(layout, texts);
    sdbs__index_mark_parse(layout, text_of(texts, FIELD_INDEX_OF));
}

static sdbs_status salvage_lists(sdbs__layout *layout, const field_texts *texts, sdbs_error *error)
{
    sdbs_error flaw;
    sdbs_status status = sdbs__active_parse(&layout->active, text_of(texts, FIELD_ACTIVE),
                                            text_of(texts, FIELD_NEXT_TAG), &flaw);
    const uint64_t version = layout->version;

    if (status < 0)
        layout->active.next = 0;
    layout->version = UINT64_MAX; /* the real one may be lost, and must not rule out a domain */
    if (status != SDBS_ERR_NO_MEMORY)
        status = sdbs__map_parse(&layout->map, layout, text_of(texts, FIELD_DOMAINS));
    if (status != SDBS_ERR_NO_MEMORY)
        status = sdbs__map_parse(&layout->migration.sources, layout, text_of(texts, FIELD_SOURCES));
    if (status != SDBS_ERR_NO_MEMORY)
        status = sdbs__indexes_parse(layout, text_of(texts, FIELD_INDEXES));
    layout->version = version;
    return status == SDBS_ERR_NO_MEMORY ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

sdbs_status sdbs__layout_salvage(sdbs__layout **out, const char *table, const sdbs_item *item,
                                 sdbs_error *error)
{
    field_texts texts = {0};

    if (!(*out = sdbs__layout_new(table)))
        return SDBS__NO_MEMORY(error);
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (!read_field(&texts.of[i], item, i) && !texts.of[i].failed)
            sdbs__buffer_clear(&texts.of[i]);
    }
    salvage_settings(*out, &texts);

    sdbs_status status = salvage_lists(*out, &texts, error);
    if (dispose_texts(&texts))
        status = SDBS__NO_MEMORY(error);
    if (status < 0) {
        sdbs__layout_release(*out);
        *out = NULL;
    }
    return status;
}
