/* A request's parameters, encoded once in the form that is both signed and sent. Zeroed is empty.
 */
#ifndef SDBS_WIRE_FORM_H
#define SDBS_WIRE_FORM_H

#include "base/buffer.h"

typedef struct sdbs__form {
    sdbs__buffer text;   /* each "name=value", back to back */
    sdbs__buffer params; /* an array that indexes them */
    bool sorted;
} sdbs__form;

/* Percent-encodes all but the bytes that Signature V2 spares: A-Z a-z 0-9 - _ . ~ */
void sdbs__percent_encode(sdbs__buffer *out, const char *bytes, size_t length);

/* The name must need no encoding. `length` may be SDBS_NUL_TERMINATED. */
void sdbs__form_add(sdbs__form *form, const char *name, const char *value, size_t length);
void sdbs__form_add_text(sdbs__form *form, const char *name, const char *value);

/*
 * Appends the parameters of both forms, in signing order and joined by '&'. If either form ran
 * out of memory, `out` is marked as failed.
 */
void sdbs__form_merge(sdbs__buffer *out, sdbs__form *first, sdbs__form *second);

void sdbs__form_clear(sdbs__form *form);
void sdbs__form_dispose(sdbs__form *form);

#endif
