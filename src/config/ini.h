/* The syntax of AWS's config and credentials files. No I/O. */
#ifndef SDBS_CONFIG_INI_H
#define SDBS_CONFIG_INI_H

#include "base/error.h"

/* A setting or, with the key "", a section's header. No pointer is NULL. */
typedef struct sdbs__ini_entry {
    const char *section;
    const char *parent; /* the key that heads its indented sub-section, or "" */
    const char *key;    /* in lower case */
    const char *value;
    size_t line;
    size_t runs_on_at; /* a line whose indent makes it more of this value, or 0; it is not kept */
} sdbs__ini_entry;

/* A zeroed one is an empty file. */
typedef struct sdbs__ini {
    sdbs__ini_entry *entries; /* in no useful order */
    size_t count;
    char *text;
    size_t length;
} sdbs__ini;

/* Copies what it keeps. An error gives the line, never its text. Dispose even on failure. */
sdbs_status sdbs__ini_parse(sdbs__ini *out, const char *text, size_t length, sdbs_error *error);

/* NULL if there is none, or if `section` is NULL. */
const sdbs__ini_entry *sdbs__ini_find(const sdbs__ini *ini, const char *section, const char *parent,
                                      const char *key);

/* Wipes the text too. */
void sdbs__ini_dispose(sdbs__ini *ini);

#endif
