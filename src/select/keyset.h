/*
 * Reading a domain in the order of sort key and then name, from any such position, with no token
 * from an earlier page.
 *
 * SimpleDB sorts by one key, and promises no order among ties. So a page that is not the last is
 * good only before its last key, the frontier. Those items are sorted here, and the next page
 * starts at the frontier. A run of ties that fills much of a page is read by name instead, so no
 * run is ever held whole.
 *
 * Nor does SimpleDB say which of several values it sorts by. If that is not the first, an item that
 * belongs before the frontier may come after it. Such a straggler has values on both sides, so one
 * more select looks for those, and the frontier moves back to the first that the page lacks.
 */
#ifndef SDBS_SELECT_KEYSET_H
#define SDBS_SELECT_KEYSET_H

#include "select/stream.h"

/* Fails if a reply shows that the service sorts by UTF-16, so that going on would lose items. */
sdbs_status sdbs__keyset_check(const sdbs__stream *stream, const sdbs__plan *plan,
                               const sdbs_page *page, sdbs_error *error);

/*
 * Moves the stream on by a reply, and takes that over. Gives the items that are now sure to come
 * next, in order, or NULL. False for lack of memory, and then the request can be made again.
 */
bool sdbs__keyset_accept(sdbs_page **out, sdbs__stream *stream, const sdbs__plan *plan,
                         sdbs_page *page);

#endif
