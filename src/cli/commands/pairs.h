/* NAME=VALUE on the command line. The pairs borrow the arguments' text. */
#ifndef CLI_PAIRS_H
#define CLI_PAIRS_H

#include "cli.h"

/* Splits NAME=VALUE, or reports a usage error. A bare NAME gets a NULL value. */
bool parse_pair(sdbs_attr *out, invocation *cli, const char *word, bool needs_value);

/* The same for the operands from `first` on, through any codecs. Free them even on failure. */
bool parse_pairs(coded_attrs *out, invocation *cli, size_t first, bool needs_values);

/* Whether the item has this pair or, for a NULL value, this name. NULL is an absent item. */
bool item_has_pair(const sdbs_item *item, const sdbs_attr *pair);

/* SimpleDB deletes what is absent without a word, which would hide a misspelling. */
void warn_of_absent_pairs(const sdbs_item *item, const coded_attrs *pairs);

#endif
