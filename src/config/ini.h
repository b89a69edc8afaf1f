/* The syntax of AWS's config and credentials files. No I/O. */
#ifndef SDBS_CONFIG_INI_H
#define SDBS_CONFIG_INI_H

#include "base/error.h"

#define SDBS__INI_DEFAULTS "DEFAULT" /* the section whose settings all others inherit */

/* A setting or, with the key "", a section's header. No pointer is NULL. */
typedef struct sdbs__ini_entry {
    const char *section;
    const char *parent; /* the key that heads its indented sub-section, or "" */
    const char *key;    /* in lower case */
    const char *value;  /* up to the end of its line, or to a # or ; that follows a blank */
    const char *whole;  /* as botocore reads it: with such a comment, and any indented lines */
    size_t line;
    size_t runs_on_at; /* the first line whose indent puts it under this setting, or 0 */
} sdbs__ini_entry;

/* A zeroed one is an empty file. */
typedef struct sdbs__ini {
    sdbs__ini_entry *entries; /* in no useful order */
    size_t count;
    char *text;
    size_t size;
} sdbs__ini;

/* Copies what it keeps. An error gives the line, never its text. Dispose even on failure. */
sdbs_status sdbs__ini_parse(sdbs__ini *out, const char *text, size_t length, sdbs_error *error);

/* NULL if there is none, or if `section` is NULL. */
const sdbs__ini_entry *sdbs__ini_find(const sdbs__ini *ini, const char *section, const char *parent,
                                      const char *key);

/* The bytes of the quote, straight or curly, that starts `text`, or 0. */
size_t sdbs__ini_quote_length(const char *text);

/* Wipes the text too. */
void sdbs__ini_dispose(sdbs__ini *ini);

#endif
