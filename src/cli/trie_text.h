/* A table's tries, drawn as trees. */
#ifndef CLI_TRIE_TEXT_H
#define CLI_TRIE_TEXT_H

#include <sdbshard/admin.h>

/* Prints nothing for a table or tag that has one domain. */
void trie_print_all(const sdbs_table_info *info);

#endif
