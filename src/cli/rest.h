/*
 * What an import that stops leaves behind, so that no row is lost or stored twice: a file of the
 * rows that were not stored, as they were written, and one of those that may have been, with IDs.
 */
#ifndef CLI_REST_H
#define CLI_REST_H

#include <sdbshard/item.h>

#include "input.h"

typedef struct rest rest;

/* Makes no file until there is a row for it. The arguments are borrowed. */
rest *rest_new(input *in, const char *table, const char *extension);

void rest_add_unstored(rest *self, const char *text, size_t length);

void rest_add_unsure(rest *self, const char *id, const sdbs_attr *attrs, size_t attr_count);

/* Adds all of the input that has not been released. A pipe is read to its end, or until Ctrl-C. */
void rest_add_unread(rest *self);

/* Each frees the rest. The first says how to import its files, and the second deletes them. */
void rest_keep(rest *self);
void rest_discard(rest *self);

#endif
