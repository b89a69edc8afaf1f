#include "admin/leaf_finder.h"

#include <stdlib.h>

#include "base/item.h"
#include "route/id.h"

enum {
    CELL_DEPTH = 16, /* two domains that share a leaf this deep are taken to overlap */
    CELL_COUNT = 1 << CELL_DEPTH,
    /* Chance leaves a leaf empty that should have this many items about once in 10^10 times. */
    TELLING_GAP = 24
};

#define NOBODY SIZE_MAX

/* The cells of one leaf. */
typedef struct block {
    size_t start;
    unsigned depth;
} block;

static size_t block_end(block cells)
{
    return cells.start + ((size_t)CELL_COUNT >> cells.depth);
}

static bool block_holds(block cells, size_t cell)
{
    return cell >= cells.start && cell < block_end(cells);
}

/* The lowest bit counts most, so this also turns a cell into the low bits of its hashes. */
static size_t cell_of(uint64_t hash)
{
    size_t cell = 0;

    for (unsigned i = 0; i < CELL_DEPTH; i++)
        cell = cell << 1 | (size_t)(hash >> i & 1);
    return cell;
}

static sdbs__leaf leaf_of(block cells)
{
    return (sdbs__leaf){cell_of(cells.start), cells.depth};
}

/* The smallest leaf that holds all the domain's items. */
static block span_of(const sdbs__holder *holder)
{
    unsigned shift = 0;

    while (holder->first.cell >> shift != holder->last.cell >> shift)
        shift++;
    return (block){holder->first.cell >> shift << shift, CELL_DEPTH - shift};
}

static bool is_tagged(const sdbs__leaf_finder *self)
{
    return self->layout->kind == SDBS_TABLE_TAGGED;
}

static sdbs__tag home_tag(const sdbs__leaf_finder *self, const sdbs__holder *holder)
{
    return is_tagged(self) ? holder->shard.label.tag : 0;
}

/* Only a migration's domains can have several leaves. Any other is one, which splits may halve. */
static bool is_one_leaf(const sdbs__holder *holder)
{
    return holder->shard.label.migration == 0;
}

static sdbs__tag seen_tag_count(const sdbs__leaf_finder *self)
{
    return (sdbs__tag)(self->tags.length / sizeof(sdbs__seen_tag));
}

/* NULL for lack of memory. */
static uint16_t *cells_of(sdbs__leaf_finder *self, sdbs__tag tag)
{
    while (!self->tags.failed && seen_tag_count(self) <= tag)
        sdbs__buffer_append(&self->tags, &(sdbs__seen_tag){0}, sizeof(sdbs__seen_tag));
    if (self->tags.failed)
        return NULL;

    sdbs__seen_tag *seen = sdbs__seen_tag_at(self, tag);
    if (!seen->cells && !(seen->cells = calloc(CELL_COUNT, sizeof(*seen->cells))))
        self->tags.failed = true;
    return seen->cells;
}

static void claim(uint16_t *cells, size_t cell, const sdbs__holder *holder)
{
    cells[cell] = (uint16_t)(holder->shard.index + 1);
}

sdbs_status sdbs__leaf_finder_start(sdbs__leaf_finder *finder, const sdbs__map *domains,
                                    sdbs_error *error)
{
    if (sdbs__map_shard_count(domains) >= UINT16_MAX)
        return SDBS__FAIL(error, SDBS_ERR_TABLE_LIMIT,
                          "more domains are named after table %s than a layout can hold",
                          finder->layout->table);
    for (size_t i = 0; i < sdbs__map_shard_count(domains); i++)
        sdbs__buffer_append(&finder->holders, &(sdbs__holder){*sdbs__map_shard(domains, i)},
                            sizeof(sdbs__holder));
    return finder->holders.failed ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

static void note_foreign(sdbs__leaf_finder *self, const sdbs__holder *holder, const sdbs_item *item)
{
    if (self->flaw.status == SDBS_OK)
        sdbs__error_set(&self->flaw, SDBS_ERR_BAD_ID,
                        "domain %s holds \"%s\", which is no ID that a %s table would put there; "
                        "give the table's kind with --hash or --hash-by, leave a foreign domain "
                        "out with --ignore, or move that item away",
                        holder->shard.place.domain,
                        sdbs__excerpt(item->name, item->name_length).text,
                        is_tagged(self) ? "tagged" : "hashed");
}

static void note_rivals(sdbs__leaf_finder *self, const sdbs__holder *holder,
                        const sdbs__holder *rival, const char *item, const char *other_item)
{
    bool are_two = other_item && strcmp(item, other_item) != 0;

    if (self->flaw.status < 0)
        return;
    self->rivals[0] = holder;
    self->rivals[1] = rival;
    sdbs__error_set(&self->flaw, SDBS_ERR_BAD_LAYOUT,
                    "domains %s and %s hold items of one leaf, such as \"%s%s%s\" in the first",
                    holder->shard.place.domain, rival->shard.place.domain, item,
                    are_two ? "\" and \"" : "", are_two ? other_item : "");
}

/* A domain is named after its lowest tag. */
static bool could_hold(const sdbs__leaf_finder *self, const sdbs__holder *holder, sdbs__tag tag)
{
    sdbs__tag home = home_tag(self, holder);

    return tag == home || (tag > home && tag < SDBS_MAX_TAGS && !is_one_leaf(holder));
}

static void note_extent(sdbs__holder *holder, size_t cell, const sdbs_item *item)
{
    if (holder->items == 1 || cell < holder->first.cell)
        holder->first = (struct sdbs__extreme){cell, sdbs__excerpt(item->name, item->name_length)};
    if (holder->items == 1 || cell > holder->last.cell)
        holder->last = (struct sdbs__extreme){cell, sdbs__excerpt(item->name, item->name_length)};
}

static void note_number(sdbs__leaf_finder *self, sdbs__seen_tag *seen, const sdbs_id *id)
{
    seen->least_number = seen->items++ ? SDBS__MIN(seen->least_number, id->number) : id->number;
    seen->highest_number = SDBS__MAX(seen->highest_number, id->number);
    if (self->highest.length == 0 || id->number > self->highest.number)
        self->highest = *id;
}

void sdbs__leaf_finder_note(const sdbs__shard *shard, const sdbs_item *item, void *context)
{
    sdbs__leaf_finder *self = context;
    sdbs__holder *holder = sdbs__holder_at(self, shard->index);
    sdbs_error not_an_id;
    sdbs_id id;

    holder->items++;
    if (sdbs__id_parse(&id, self->layout->kind, item->name, item->name_length, &not_an_id) < 0 ||
        !sdbs__text_equal(id.text, id.length, item->name, item->name_length) ||
        !could_hold(self, holder, sdbs__id_tag(&id))) {
        note_foreign(self, holder, item);
        return;
    }

    const sdbs__tag tag = sdbs__id_tag(&id);
    const size_t cell = cell_of(sdbs__item_hash(self->layout, id.text, id.length));
    uint16_t *cells = cells_of(self, tag);
    if (!cells)
        return;
    if (cells[cell] && cells[cell] != shard->index + 1)
        note_rivals(self, holder, sdbs__holder_at(self, cells[cell] - 1U),
                    sdbs__excerpt(id.text, id.length).text, NULL);
    claim(cells, cell, holder);
    note_extent(holder, cell, item);
    note_number(self, sdbs__seen_tag_at(self, tag), &id);
    holder->last_tag = SDBS__MAX(holder->last_tag, tag);
    holder->has_own_tag = holder->has_own_tag || tag == home_tag(self, holder);
}

/* A layout names a domain once, so of two at different locations only one can be the table's. */
static sdbs_status set_twins_aside(const sdbs__leaf_finder *self, sdbs_error *error)
{
    for (size_t i = 0; i < sdbs__holder_count(self); i++) {
        for (size_t j = 0; j < i; j++) {
            sdbs__holder *later = sdbs__holder_at(self, i);
            sdbs__holder *earlier = sdbs__holder_at(self, j);

            if (!sdbs__shard_equal(&later->shard, &earlier->shard))
                continue;
            if (later->items > 0 && earlier->items > 0)
                return SDBS__FAIL(
                    error, SDBS_ERR_BAD_LAYOUT,
                    "two locations have a domain %s that holds items; in --locations, "
                    "name only the table's own, and each account and region once",
                    later->shard.place.domain);
            (later->items > 0 ? earlier : later)->is_twin = true;
        }
    }
    return SDBS_OK;
}

/* The first holder of any of the cells, other than `except`, or NOBODY. */
static size_t find_holder(const uint16_t *cells, block within, size_t except)
{
    for (size_t cell = within.start, end = block_end(within); cell < end; cell++) {
        if (cells[cell] && cells[cell] - 1U != except)
            return cells[cell] - 1U;
    }
    return NOBODY;
}

/* The newest domain that is named after the tag, or NOBODY. */
static size_t find_named(const sdbs__leaf_finder *self, sdbs__tag tag)
{
    const sdbs__holder *newest = NULL;

    for (size_t i = 0; i < sdbs__holder_count(self); i++) {
        const sdbs__holder *holder = sdbs__holder_at(self, i);

        if (!holder->is_twin && home_tag(self, holder) == tag &&
            (!newest || holder->shard.label.migration > newest->shard.label.migration))
            newest = holder;
    }
    return newest ? newest->shard.index : NOBODY;
}

/* Past the last tag that has items, empty domains count for as long as they follow on. */
static sdbs__tag count_tags(const sdbs__leaf_finder *self, sdbs__tag least)
{
    sdbs__tag count = SDBS__MAX(seen_tag_count(self), least);

    while (find_named(self, count) != NOBODY)
        count++;
    return SDBS__MAX(count, 1);
}

/* Hashes are spread evenly, so a large leaf with no items is in a domain that was not found. */
static sdbs_status check_tag_for_gaps(const sdbs__leaf_finder *self, sdbs__tag tag,
                                      sdbs_error *error)
{
    const sdbs__seen_tag *seen = sdbs__seen_tag_at(self, tag);
    size_t used = 0;

    if (seen->items == 0 && find_named(self, tag) == NOBODY)
        return SDBS__FAIL(error, SDBS_ERR_NO_SUCH_DOMAIN,
                          "tag %s of table %s has neither items nor a domain; " SDBS__GAP_ADVICE,
                          sdbs__tag_spell(tag).text, self->layout->table);
    for (size_t cell = 0; cell < CELL_COUNT; cell++)
        used += seen->cells[cell] != 0;
    for (unsigned depth = 1; used >> depth >= TELLING_GAP; depth++) {
        for (block gap = {0, depth}; gap.start < CELL_COUNT; gap.start = block_end(gap)) {
            if (find_holder(seen->cells, gap, NOBODY) == NOBODY)
                return SDBS__FAIL(error, SDBS_ERR_NO_SUCH_DOMAIN,
                                  "no domain of table %s holds any item of leaf %s/%s, so one is "
                                  "missing; " SDBS__GAP_ADVICE,
                                  self->layout->table,
                                  is_tagged(self) ? sdbs__tag_spell(tag).text : "",
                                  sdbs__leaf_spell(leaf_of(gap)).text);
        }
    }
    return SDBS_OK;
}

/* Until it is reshaped, a hashed table has a power of two of tags, each with a domain. */
static sdbs_status check_first_domains(const sdbs__leaf_finder *self, sdbs_error *error)
{
    size_t count = 0;
    size_t wanted = 1;

    for (size_t i = 0; i < sdbs__holder_count(self); i++) {
        const sdbs__holder *holder = sdbs__holder_at(self, i);

        if (!is_one_leaf(holder) || holder->shard.is_adopted)
            return SDBS_OK;
        while (holder->items > 0 && wanted <= holder->shard.label.tag)
            wanted *= 2;
    }
    for (size_t i = 0; i < sdbs__holder_count(self); i++)
        count += !sdbs__holder_at(self, i)->is_twin &&
                 sdbs__holder_at(self, i)->shard.label.tag < wanted;
    if (count == wanted)
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_NO_SUCH_DOMAIN,
                      "only %zu of the first %zu domains of table %s were found; " SDBS__GAP_ADVICE,
                      count, wanted, self->layout->table);
}

/* Where a domain of one leaf began. A split leaves it the half that holds this cell. */
static size_t anchor_of(const sdbs__leaf_finder *self, const sdbs__holder *holder)
{
    return is_tagged(self) ? 0 : cell_of(holder->shard.label.tag);
}

static void check_one_leaf(sdbs__leaf_finder *self, sdbs__holder *holder)
{
    uint16_t *cells = sdbs__seen_tag_at(self, home_tag(self, holder))->cells;
    const size_t anchor = holder->shard.is_adopted ? holder->first.cell : anchor_of(self, holder);

    holder->first.cell = SDBS__MIN(holder->first.cell, anchor);
    holder->last.cell = SDBS__MAX(holder->last.cell, anchor);

    size_t rival = find_holder(cells, span_of(holder), holder->shard.index);
    if (rival == NOBODY)
        claim(cells, anchor, holder);
    else
        note_rivals(self, holder, sdbs__holder_at(self, rival), holder->first.item.text,
                    holder->last.item.text);
}

/* Whether the cell lies among the items of a one-leaf domain or, if asked, of any domain. */
static bool is_spanned(const sdbs__leaf_finder *self, sdbs__tag tag, size_t cell, bool of_any)
{
    for (size_t i = 0; sdbs__seen_tag_at(self, tag)->items > 0 && i < sdbs__holder_count(self);
         i++) {
        const sdbs__holder *holder = sdbs__holder_at(self, i);

        if (holder->items > 0 && (is_one_leaf(holder) || of_any) && home_tag(self, holder) <= tag &&
            tag <= holder->last_tag && block_holds(span_of(holder), cell))
            return true;
    }
    return false;
}

/* A merged domain needs a leaf of the tag in its name, even if it has no such item left. */
static sdbs_status give_own_tag(const sdbs__leaf_finder *self, const sdbs__holder *holder,
                                sdbs_error *error)
{
    const sdbs__tag tag = home_tag(self, holder);
    uint16_t *cells = sdbs__seen_tag_at(self, tag)->cells;

    for (size_t cell = CELL_COUNT; cell-- > 0;) {
        if (!cells[cell] && !is_spanned(self, tag, cell, false)) {
            claim(cells, cell, holder);
            return SDBS_OK;
        }
    }
    return SDBS__FAIL(
        error, SDBS_ERR_BAD_LAYOUT,
        "domain %s is named after a tag that is wholly in other domains; if it is not "
        "the table's, leave it out with --ignore",
        holder->shard.place.domain);
}

/* An empty domain gets its leaf back, unless it is only left over from before a migration. */
static void give_anchor(const sdbs__leaf_finder *self, const sdbs__holder *holder)
{
    const sdbs__tag tag = home_tag(self, holder);
    const size_t anchor = anchor_of(self, holder);
    uint16_t *cells = sdbs__seen_tag_at(self, tag)->cells;

    if (!cells[anchor] && !is_spanned(self, tag, anchor, true))
        claim(cells, anchor, holder);
}

/* Adds what the domains' names say to what their items say. */
static sdbs_status apply_names(sdbs__leaf_finder *self, sdbs_error *error)
{
    /* An empty domain beyond these, such as users_BAK, only looks like a tag's. */
    const size_t tags_in_reach = is_tagged(self) ? seen_tag_count(self) : sdbs__holder_count(self);

    for (size_t i = 0; i < sdbs__holder_count(self); i++) {
        if (sdbs__holder_at(self, i)->items > 0 && is_one_leaf(sdbs__holder_at(self, i)))
            check_one_leaf(self, sdbs__holder_at(self, i));
    }
    if (self->flaw.status < 0)
        return (*error = self->flaw).status;
    for (size_t i = 0; i < sdbs__holder_count(self); i++) {
        const sdbs__holder *holder = sdbs__holder_at(self, i);

        if (holder->items > 0 && !holder->has_own_tag && give_own_tag(self, holder, error) < 0)
            return error->status;
        if (holder->items == 0 && is_one_leaf(holder) && !holder->is_twin &&
            holder->shard.label.tag < tags_in_reach)
            give_anchor(self, holder);
    }
    return SDBS_OK;
}

/*
 * Who takes a leaf with no items when no neighbour can: a migration's domain of that tag, or else a
 * new one. Tags of which nothing is left share one. NOBODY for lack of memory.
 */
static size_t find_heir(sdbs__leaf_finder *self, sdbs__tag tag, size_t *shared)
{
    const size_t named = find_named(self, tag);
    const sdbs__label label = {tag, self->layout->version};
    const sdbs__holder added = {
        {sdbs__label_place(self->layout, label, sdbs__tag_place(self->layout, tag).location), label,
         .index = sdbs__holder_count(self)},
        .is_new = true};

    if (named != NOBODY && !is_one_leaf(sdbs__holder_at(self, named)))
        return named;
    if (named == NOBODY && *shared != NOBODY)
        return *shared;
    sdbs__buffer_append(&self->holders, &added, sizeof(added));
    if (self->holders.failed)
        return NOBODY;
    if (named == NOBODY)
        *shared = added.shard.index;
    return added.shard.index;
}

/* The first holder of any of the cells that may have several leaves, or else `otherwise`. */
static size_t find_neighbour(const sdbs__leaf_finder *self, const uint16_t *cells, block within,
                             size_t otherwise)
{
    for (size_t cell = within.start, end = block_end(within); cell < end; cell++) {
        if (cells[cell] && !is_one_leaf(sdbs__holder_at(self, cells[cell] - 1U)))
            return cells[cell] - 1U;
    }
    return otherwise;
}

/* Lists the largest leaves that have one holder each. An empty one goes to a `neighbour`. */
static void divide(sdbs__leaf_finder *self, sdbs__tag tag, block within, size_t neighbour)
{
    const uint16_t *cells = sdbs__seen_tag_at(self, tag)->cells;
    const size_t holder = find_holder(cells, within, NOBODY);

    if (holder == NOBODY || find_holder(cells, within, holder) == NOBODY) {
        const sdbs__map_entry entry = {tag, leaf_of(within), holder == NOBODY ? neighbour : holder};

        sdbs__buffer_append(&self->leaves, &entry, sizeof(entry));
        return;
    }
    neighbour = find_neighbour(self, cells, within, neighbour);
    within.depth++;
    divide(self, tag, within, neighbour);
    within.start = block_end(within);
    divide(self, tag, within, neighbour);
}

static sdbs_status fill_map(sdbs__leaf_finder *self, sdbs_error *error)
{
    sdbs__map *map = &self->layout->map;
    sdbs__map_entry *leaves = (sdbs__map_entry *)(void *)self->leaves.data;
    const size_t count = self->leaves.length / sizeof(*leaves);
    size_t shared = NOBODY;

    for (size_t i = 0; i < count; i++) {
        if (leaves[i].shard == NOBODY)
            leaves[i].shard = find_heir(self, leaves[i].tag, &shared);
    }
    for (size_t i = 0; i < sdbs__holder_count(self); i++) {
        sdbs__holder *holder = sdbs__holder_at(self, i);

        for (const sdbs__map_entry *leaf = leaves; leaf < leaves + count; leaf++) {
            if (leaf->shard != i)
                continue;
            if (!holder->has_leaves)
                sdbs__map_add_shard(map, &holder->shard);
            holder->has_leaves = true;
            sdbs__map_add_leaf(map, leaf->tag, leaf->leaf);
        }
    }
    if (self->leaves.failed || self->holders.failed || sdbs__map_index(map) < 0)
        return SDBS__NO_MEMORY(error);
    return SDBS_OK;
}

sdbs_status sdbs__leaf_finder_solve(sdbs__tag *tag_count, sdbs__leaf_finder *finder,
                                    sdbs__tag least_tags, bool allow_gaps, sdbs_error *error)
{
    if (set_twins_aside(finder, error) < 0) {
        finder->rivals[0] = NULL; /* they are most likely one domain, seen twice */
        return error->status;
    }
    if (finder->flaw.status < 0)
        return (*error = finder->flaw).status;
    *tag_count = count_tags(finder, least_tags);
    for (sdbs__tag tag = 0; tag < *tag_count; tag++) {
        if (!cells_of(finder, tag))
            return SDBS__NO_MEMORY(error);
    }
    if (apply_names(finder, error) < 0 ||
        (!allow_gaps && !is_tagged(finder) && check_first_domains(finder, error) < 0))
        return error->status;
    for (sdbs__tag tag = 0; tag < *tag_count; tag++) {
        if (!allow_gaps && check_tag_for_gaps(finder, tag, error) < 0)
            return error->status;
        divide(finder, tag, (block){0}, NOBODY);
    }
    return fill_map(finder, error);
}

void sdbs__leaf_finder_dispose(sdbs__leaf_finder *finder)
{
    for (sdbs__tag tag = 0; tag < seen_tag_count(finder); tag++)
        free(sdbs__seen_tag_at(finder, tag)->cells);
    sdbs__buffer_dispose(&finder->holders);
    sdbs__buffer_dispose(&finder->tags);
    sdbs__buffer_dispose(&finder->leaves);
}
