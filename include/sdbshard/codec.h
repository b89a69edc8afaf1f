/*
 * Numbers and times as text that sorts in their real order, and values over SDBS_MAX_TEXT_BYTES.
 * These are stored formats, given in docs/codecs.md. None of this needs a client.
 *
 * A decoder takes a length or SDBS_NUL_TERMINATED. It refuses NULL, which is what
 * sdbs_item_value() gives for an absent attribute, and any text that its encoder would not write.
 */
#ifndef SDBSHARD_CODEC_H
#define SDBSHARD_CODEC_H

#include "sdbshard/error.h"
#include "sdbshard/item.h"

SDBS_BEGIN_DECLS

/* An encoded number or time, empty after a failure. It is a plain value: free nothing. */
typedef struct sdbs_encoded {
    char text[32];
} sdbs_encoded;

/* Writes 42 to your struct as "00000000000000000042". Cannot fail; thread-safe. */
SDBS_API void sdbs_encode_uint64(sdbs_encoded *out, uint64_t value);

/* Reads it back into your variable. Errors: SDBS_ERR_INVALID. Threads: safe. */
SDBS_API sdbs_status sdbs_decode_uint64(uint64_t *out, const char *text, size_t length,
                                        sdbs_error **err);

/*
 * Writes 42 to your struct as sdbs_encode_uint64() does, and -42 as "-9999999999999999958".
 * Cannot fail; thread-safe.
 */
SDBS_API void sdbs_encode_int64(sdbs_encoded *out, int64_t value);

/* Reads it back into your variable. Errors: SDBS_ERR_INVALID. Threads: safe. */
SDBS_API sdbs_status sdbs_decode_int64(int64_t *out, const char *text, size_t length,
                                       sdbs_error **err);

/*
 * Writes a double to your struct, exactly, as 16 hex digits. -0.0 is written as 0.
 * Errors: SDBS_ERR_INVALID for NaN. Threads: safe.
 */
SDBS_API sdbs_status sdbs_encode_double(sdbs_encoded *out, double value, sdbs_error **err);

/* Reads it back into your variable. Errors: SDBS_ERR_INVALID. Threads: safe. */
SDBS_API sdbs_status sdbs_decode_double(double *out, const char *text, size_t length,
                                        sdbs_error **err);

/*
 * Writes Unix time, in microseconds, to your struct as "2009-02-13T23:31:30.000000Z".
 * Errors: SDBS_ERR_INVALID outside the years 1 to 9999. Threads: safe.
 */
SDBS_API sdbs_status sdbs_encode_time(sdbs_encoded *out, int64_t unix_us, sdbs_error **err);

/* Reads it back into your variable. Errors: SDBS_ERR_INVALID. Threads: safe. */
SDBS_API sdbs_status sdbs_decode_time(int64_t *out, const char *text, size_t length,
                                      sdbs_error **err);

/* A value in pieces. It takes about one of the item's SDBS_MAX_PAIRS for each 1,000 bytes. */
#define SDBS_MAX_LONG_VALUE_BYTES 250000

/*
 * Cuts a value into pairs of the attribute `name`, marked SDBS_PUT_REPLACE, so that one put swaps
 * them for all its old pieces. The value is UTF-8, may hold NUL and may be short or empty.
 *
 * The result is a nameless item that holds the pieces and then a copy of `others`, the rest of the
 * put, which may be NULL or the pairs of an earlier result. Pass its sdbs_item_attrs() to the put,
 * and free it with sdbs_item_free().
 * Errors: SDBS_ERR_TOO_LONG, SDBS_ERR_BAD_UTF8, SDBS_ERR_TOO_MANY_PAIRS, SDBS_ERR_NO_MEMORY;
 * SDBS_ERR_INVALID if `others` uses `name` too. Threads: safe.
 */
SDBS_API sdbs_status sdbs_pieces_cut(sdbs_item **out, const char *name, const char *value,
                                     size_t length, const sdbs_attr *others, size_t other_count,
                                     sdbs_error **err);

/*
 * Joins the pieces of the attribute `name`, and writes the value's length to `out_length` unless
 * that is NULL. The value ends in a NUL that its length does not count. Release it with free().
 * Errors: SDBS_ERR_NOT_FOUND if the item lacks the attribute; SDBS_ERR_INVALID if a piece is
 * missing, extra, altered or from another write; SDBS_ERR_NO_MEMORY. Threads: safe.
 */
SDBS_API sdbs_status sdbs_pieces_join(char **out, size_t *out_length, const sdbs_item *item,
                                      const char *name, sdbs_error **err);

SDBS_END_DECLS

#endif
