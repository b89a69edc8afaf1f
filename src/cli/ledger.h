/*
 * What became of each row of an import. Results arrive in any order; the ledger puts them back in
 * row order, prints their IDs and, if any row fails, accounts for them all on stderr.
 */
#ifndef CLI_LEDGER_H
#define CLI_LEDGER_H

#include <sdbshard/bulk.h>

#include "reader.h"
#include "rest.h"

typedef struct ledger ledger;

/* Rows that fail go to `leftovers`, which is borrowed. */
ledger *ledger_new(bool print_ids, rest *leftovers);

/* Whether the results under way must all arrive before another row is added. */
bool ledger_is_full(const ledger *book);

/* Notes a row that the bulk writer has accepted, and whose lines the input still holds. */
void ledger_add(ledger *book, const file_row *row, const input *in);

/* The bulk writer's callback; its data is the ledger. Reports why a write failed. */
sdbs_bulk_fn ledger_record;

/* Prints what can be said of the oldest rows by now. */
void ledger_advance(ledger *book);

bool ledger_has_failure(const ledger *book);

/* Of the rows accounted for so far. */
uint64_t ledger_stored(const ledger *book);
bool ledger_may_have_stored(const ledger *book);

/* Ends the account, once every result is in, and frees the ledger. */
void ledger_close(ledger *book, bool read_everything);

#endif
