#ifndef CLI_DUPLICATES_H
#define CLI_DUPLICATES_H

#include <sdbshard/index.h>

/* Prints one line on stdout for two items that share an indexed value. */
void print_duplicate(const sdbs_duplicate *duplicate, bool as_json);

#endif
