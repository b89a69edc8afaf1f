#ifndef SDBS_QUERY_PRINTER_H
#define SDBS_QUERY_PRINTER_H

#include "query/query.h"

/*
 * Appends the query with every name and value quoted. Parentheses stay just where they were, so the
 * service reads it by its own precedence, as it would have read the original.
 */
void sdbs__query_print(sdbs__buffer *out, const sdbs__query *query);

/* Appends the text between two marks, with that mark doubled inside it. */
void sdbs__print_quoted(sdbs__buffer *out, sdbs__span text, char mark);

#endif
