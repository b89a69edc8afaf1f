/* The key of a table that is hashed by an attribute: every item has it, with its ID's one value. */
#ifndef SDBS_TABLE_KEY_H
#define SDBS_TABLE_KEY_H

#include "table/write.h"

/* Refuses a write that would break that rule, and adds the key to a put that leaves it out. */
sdbs_status sdbs__key_enforce(sdbs__write *write, const char *key, sdbs_error *error);

#endif
