#include "sdbshard/trie.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "route/leaf.h"

_Static_assert(SDBS_MAX_LEAF_BITS == SDBS__MAX_LEAF_DEPTH, "the header must give the real limit");

#define NO_INDEX SIZE_MAX

/* A fork, a leaf or, only while a trie is being built, a gap. */
typedef struct trie_node {
    sdbs__leaf path;
    size_t children; /* of a fork: where the node for bit 0 is, with that for bit 1 next; else 0 */
    size_t index;    /* of a leaf; else NO_INDEX */
} trie_node;

typedef struct trie_leaf {
    size_t node;
    sdbs__leaf_name name;
} trie_leaf;

struct sdbs_trie {
    sdbs__buffer nodes;  /* an array of trie_node; the root is first */
    sdbs__buffer leaves; /* an array of trie_leaf, by index */
};

static trie_node *nodes_of(const sdbs_trie *trie)
{
    return (trie_node *)(void *)trie->nodes.data;
}

static size_t node_count(const sdbs_trie *trie)
{
    return trie->nodes.length / sizeof(trie_node);
}

static trie_leaf *leaves_of(const sdbs_trie *trie)
{
    return (trie_leaf *)(void *)trie->leaves.data;
}

/* Follows `bits`, lowest first, to the given depth or to a node that is no fork. */
static size_t descend(const sdbs_trie *trie, uint64_t bits, unsigned depth)
{
    const trie_node *nodes = nodes_of(trie);
    size_t at = 0;

    for (; depth > 0 && nodes[at].children; depth--, bits >>= 1)
        at = nodes[at].children + (bits & 1);
    return at;
}

/* Makes room for one more fork and one more leaf, so that adding them cannot fail halfway. */
static sdbs_status reserve(sdbs_trie *trie, sdbs_error *error)
{
    if (sdbs_trie_count(trie) == SDBS_MAX_TRIE_LEAVES)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "a trie has at most %d leaves; spread the keys over several tries",
                          SDBS_MAX_TRIE_LEAVES);
    if (sdbs__buffer_reserve(&trie->nodes, 2 * sizeof(trie_node)) &&
        sdbs__buffer_reserve(&trie->leaves, sizeof(trie_leaf)))
        return SDBS_OK;
    trie->nodes.failed = trie->leaves.failed = false; /* a split may be tried again */
    return SDBS__NO_MEMORY(error);
}

/* Turns a node into a fork over two gaps, and returns where the first is. */
static size_t fork_node(sdbs_trie *trie, size_t at)
{
    sdbs__leaf path = nodes_of(trie)[at].path;
    const trie_node halves[] = {{sdbs__leaf_staying(path), 0, NO_INDEX},
                                {sdbs__leaf_moving(path), 0, NO_INDEX}};
    size_t children = node_count(trie);

    sdbs__buffer_append(&trie->nodes, halves, sizeof(halves));
    nodes_of(trie)[at] = (trie_node){path, children, NO_INDEX};
    return children;
}

static void set_leaf(sdbs_trie *trie, size_t index, size_t at)
{
    nodes_of(trie)[at].index = index;
    leaves_of(trie)[index] = (trie_leaf){at, sdbs__leaf_spell(nodes_of(trie)[at].path)};
}

static void append_leaf(sdbs_trie *trie, size_t at)
{
    sdbs__buffer_commit(&trie->leaves, sizeof(trie_leaf));
    set_leaf(trie, sdbs_trie_count(trie) - 1, at);
}

/* The name of the first leaf that shares keys with this one, as some leaf must. */
static const char *first_overlapping(const sdbs_trie *trie, sdbs__leaf leaf)
{
    for (const trie_leaf *other = leaves_of(trie);; other++) {
        sdbs__leaf path = nodes_of(trie)[other->node].path;

        if (sdbs__leaf_holds(path, leaf.bits) || sdbs__leaf_holds(leaf, path.bits))
            return other->name.text;
    }
}

static sdbs_status add_leaf(sdbs_trie *trie, sdbs__leaf leaf, sdbs_error *error)
{
    size_t at = descend(trie, leaf.bits, leaf.depth);
    sdbs_status status = SDBS_OK;

    if (nodes_of(trie)[at].children || nodes_of(trie)[at].index != NO_INDEX)
        return SDBS__FAIL(
            error, SDBS_ERR_INVALID,
            "leaves \"%s\" and \"%s\" overlap, as one ends in the other; keep one of them",
            first_overlapping(trie, leaf), sdbs__leaf_spell(leaf).text);
    while ((status = reserve(trie, error)) == SDBS_OK) {
        unsigned depth = nodes_of(trie)[at].path.depth;

        if (depth == leaf.depth) {
            append_leaf(trie, at);
            break;
        }
        at = fork_node(trie, at) + (leaf.bits >> depth & 1);
    }
    return status;
}

static sdbs_status check_no_gap(const sdbs_trie *trie, sdbs_error *error)
{
    for (size_t at = 0; at < node_count(trie); at++) {
        const trie_node *node = &nodes_of(trie)[at];

        if (!node->children && node->index == NO_INDEX)
            return SDBS__FAIL(error, SDBS_ERR_INVALID,
                              "no leaf holds the keys whose hashes end in \"%s\"; add that leaf",
                              sdbs__leaf_spell(node->path).text);
    }
    return SDBS_OK;
}

static sdbs_status add_named_leaves(sdbs_trie *trie, const char *names, sdbs_error *error)
{
    for (const char *at = names;; at++) {
        size_t length = strcspn(at, ",");
        sdbs__leaf leaf;

        if (!sdbs__leaf_parse(&leaf, at, length) || (length == 0 && *names != '\0'))
            return SDBS__FAIL(error, SDBS_ERR_INVALID,
                              "\"%s\" is not a leaf; give names of 1 to %d binary digits, joined "
                              "by commas, such as \"1,00,10\"",
                              sdbs__excerpt(at, length).text, SDBS_MAX_LEAF_BITS);

        sdbs_status status = add_leaf(trie, leaf, error);
        if (status < 0)
            return status;
        at += length;
        if (*at == '\0')
            return check_no_gap(trie, error);
    }
}

static sdbs_status add_equal_leaves(sdbs_trie *trie, size_t count, sdbs_error *error)
{
    sdbs_status status = SDBS_OK;
    unsigned depth = 0;

    if (count == 0 || count > SDBS_MAX_TRIE_LEAVES || (count & (count - 1)) != 0)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "a trie cannot start with %zu leaves; ask for a power of two up to %d, "
                          "then split some",
                          count, SDBS_MAX_TRIE_LEAVES);
    while (count >> depth > 1)
        depth++;
    for (size_t bits = 0; bits < count && status == SDBS_OK; bits++)
        status = add_leaf(trie, (sdbs__leaf){bits, depth}, error);
    return status;
}

/* Makes a trie that is one gap. */
static sdbs_status start(sdbs_trie **out, sdbs_error *error)
{
    const trie_node root = {.index = NO_INDEX};

    *out = calloc(1, sizeof(**out));
    if (!*out)
        return SDBS__NO_MEMORY(error);
    sdbs__buffer_append(&(*out)->nodes, &root, sizeof(root));
    return (*out)->nodes.failed ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

static sdbs_status finish(sdbs_trie **out, sdbs_status status, const sdbs_error *error,
                          sdbs_error **err)
{
    if (status < 0) {
        sdbs_trie_free(*out);
        *out = NULL;
    }
    return sdbs__report(status, error, err);
}

sdbs_status sdbs_trie_new(sdbs_trie **out, size_t count, sdbs_error **err)
{
    sdbs_error error;

    if (!out)
        return sdbs__report_null_argument(err);

    sdbs_status status = start(out, &error);
    if (status == SDBS_OK)
        status = add_equal_leaves(*out, count, &error);
    return finish(out, status, &error, err);
}

sdbs_status sdbs_trie_parse(sdbs_trie **out, const char *leaves, sdbs_error **err)
{
    sdbs_error error;

    if (!out)
        return sdbs__report_null_argument(err);

    sdbs_status status = start(out, &error);
    if (status == SDBS_OK)
        status = leaves ? add_named_leaves(*out, leaves, &error) : SDBS__NULL_ARGUMENT(&error);
    return finish(out, status, &error, err);
}

sdbs_status sdbs_trie_print(char **out, const sdbs_trie *trie, sdbs_error **err)
{
    sdbs__buffer text = {0};
    sdbs_error error;

    if (out)
        *out = NULL;
    if (!out || !trie)
        return sdbs__report_null_argument(err);
    for (size_t i = 0; i < sdbs_trie_count(trie); i++) {
        sdbs__buffer_puts(&text, i > 0 ? "," : "");
        sdbs__buffer_puts(&text, sdbs_trie_leaf(trie, i));
    }
    if (text.failed) {
        sdbs__buffer_dispose(&text);
        return sdbs__report(SDBS__NO_MEMORY(&error), &error, err);
    }
    *out = text.data;
    return SDBS_OK;
}

size_t sdbs_trie_count(const sdbs_trie *trie)
{
    return trie->leaves.length / sizeof(trie_leaf);
}

const char *sdbs_trie_leaf(const sdbs_trie *trie, size_t index)
{
    return index < sdbs_trie_count(trie) ? leaves_of(trie)[index].name.text : NULL;
}

size_t sdbs_trie_find(const sdbs_trie *trie, const char *key, size_t length)
{
    uint64_t hash = sdbs__hash(key, sdbs__text_length(key, length));

    return nodes_of(trie)[descend(trie, hash, SDBS__MAX_LEAF_DEPTH)].index;
}

static sdbs_status split(sdbs_trie *trie, size_t index, sdbs_error *error)
{
    if (index >= sdbs_trie_count(trie))
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "no leaf has index %zu; use 0 to %zu", index,
                          sdbs_trie_count(trie) - 1);

    size_t at = leaves_of(trie)[index].node;
    if (nodes_of(trie)[at].path.depth == SDBS__MAX_LEAF_DEPTH)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "leaf \"%s\" has %d bits, the most that one can; split another",
                          sdbs_trie_leaf(trie, index), SDBS_MAX_LEAF_BITS);

    sdbs_status status = reserve(trie, error);
    if (status < 0)
        return status;

    size_t children = fork_node(trie, at);
    set_leaf(trie, index, children);
    append_leaf(trie, children + 1);
    return SDBS_OK;
}

sdbs_status sdbs_trie_split(sdbs_trie *trie, size_t index, sdbs_error **err)
{
    sdbs_error error;

    if (!trie)
        return sdbs__report_null_argument(err);
    return sdbs__report(split(trie, index, &error), &error, err);
}

void sdbs_trie_free(sdbs_trie *trie)
{
    if (!trie)
        return;
    sdbs__buffer_dispose(&trie->nodes);
    sdbs__buffer_dispose(&trie->leaves);
    free(trie);
}
