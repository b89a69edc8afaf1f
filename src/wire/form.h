/* A request's parameters, encoded once for both signing and sending. Zeroed is empty. */
#ifndef SDBS_WIRE_FORM_H
#define SDBS_WIRE_FORM_H

#include "base/buffer.h"

enum {
    SDBS__WORST_ENCODING = 3 /* the most bytes that one byte becomes */
};

typedef struct sdbs__form {
    sdbs__buffer text;   /* each "name=value&", back to back */
    sdbs__buffer params; /* an array that indexes them, in signing order */
} sdbs__form;

/* Percent-encodes all but the bytes that Signature V2 spares: A-Z a-z 0-9 - _ . ~ */
void sdbs__percent_encode(sdbs__buffer *out, const char *bytes, size_t length);
/* The same, into room for the worst case and one byte more. Returns the end of what it wrote. */
char *sdbs__emit_encoded(char *out, const char *bytes, size_t length);

/* The name must need no encoding. `length` may be SDBS_NUL_TERMINATED. */
void sdbs__form_add(sdbs__form *form, const char *name, const char *value, size_t length);
void sdbs__form_add_text(sdbs__form *form, const char *name, const char *value);

/*
 * A group is all the parameters whose names start with some prefix. The caller writes them in
 * signing order, each as "name=value&", and they are then sorted as one. Opening gives room to
 * write in, or NULL for lack of memory; closing takes the end of what was written.
 */
char *sdbs__form_open_group(sdbs__form *form, size_t most_bytes);
void sdbs__form_close_group(sdbs__form *form, const char *end, size_t prefix_length);

/*
 * Appends the parameters of both forms, in signing order and joined by '&'. If either form ran
 * out of memory, `out` is marked as failed.
 */
void sdbs__form_merge(sdbs__buffer *out, const sdbs__form *first, const sdbs__form *second);

static inline bool sdbs__form_has_failed(const sdbs__form *form)
{
    return form->text.failed || form->params.failed;
}

/* The text of the parameter with this name, or of the group with this prefix. NULL if absent. */
const char *sdbs__form_find(const sdbs__form *form, const char *name, size_t *length);

void sdbs__form_clear(sdbs__form *form);
void sdbs__form_dispose(sdbs__form *form);

#endif
