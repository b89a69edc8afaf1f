#include "trie_text.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_DEPTH = 64
};

typedef struct trie_drawing {
    const sdbs_shard_info *const *leaves;
    size_t leaf_count;
    char path[MAX_DEPTH + 1]; /* a node's bits are its last `depth` characters */
} trie_drawing;

static const sdbs_shard_info *find_leaf(const trie_drawing *trie, const char *bits)
{
    for (size_t i = 0; i < trie->leaf_count; i++) {
        if (strcmp(trie->leaves[i]->bits, bits) == 0)
            return trie->leaves[i];
    }
    return NULL;
}

/* Draws the two halves of the node at `depth`. A branch's line runs on until its 1 half. */
static void print_halves(trie_drawing *trie, size_t depth)
{
    char *bits = trie->path + MAX_DEPTH - depth - 1;

    for (const char *bit = "01"; *bit; bit++) {
        *bits = *bit;

        const sdbs_shard_info *leaf = find_leaf(trie, bits);
        for (size_t above = depth; above > 0; above--)
            fputs(bits[above] == '0' ? "│  " : "   ", stdout);
        printf("%s %s%s%s\n", *bit == '0' ? "├─" : "└─", bits, leaf ? "  " : "",
               leaf ? leaf->domain : "");
        if (!leaf && depth + 1 < MAX_DEPTH)
            print_halves(trie, depth + 1);
    }
}

void trie_print_all(const sdbs_table_info *info)
{
    bool per_tag = strcmp(info->kind, "tagged") == 0;

    for (size_t first = 0, end = 0; first < info->shard_count; first = end) {
        const char *tag = info->shards[first]->tag;

        while (end < info->shard_count && (!per_tag || strcmp(info->shards[end]->tag, tag) == 0))
            end++;
        if (end - first == 1)
            continue;
        if (per_tag)
            printf("\nTag %s, by the last bits of md5(ID)\n", tag);
        else
            printf("\nBy the last bits of md5(%s)\n", info->key ? "key" : "ID");
        print_halves(&(trie_drawing){info->shards + first, end - first}, 0);
    }
}
