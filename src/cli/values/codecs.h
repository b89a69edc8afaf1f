/* --codec: values as people write them, and as the library's codecs store them. */
#ifndef CLI_CODECS_H
#define CLI_CODECS_H

#include <sdbshard/codec.h>

typedef enum codec_kind {
    CODEC_NONE,
    CODEC_INT,
    CODEC_DOUBLE,
    CODEC_TIME,
    CODEC_TEXT
} codec_kind;

/* It borrows the command line's text. */
typedef struct codec {
    const char *name;
    size_t name_length;
    codec_kind kind;
} codec;

typedef struct codec_list {
    codec *codecs;
    size_t count;
} codec_list;

/* Why a value cannot be converted, with the way out. */
typedef struct codec_fault {
    char text[1024];
} codec_fault;

/* Converted pairs, which may borrow from the originals. Free them even after a failure. */
typedef struct coded_attrs {
    const sdbs_attr *attrs;
    size_t count;
    sdbs_attr *array;
    sdbs_encoded *scalars;
    sdbs_item *pieces;
    char **texts; /* ends with NULL */
} coded_attrs;

/* Reads NAME=KIND, and returns whether it is that. */
bool codec_parse(codec *out, const char *word);

codec_kind codec_of(const codec_list *list, const char *name, size_t length);

/* Encodes a number or a time. Long text is refused, since it has no one stored value. */
bool encode_scalar(sdbs_encoded *out, codec_kind kind, const sdbs_attr *attr, codec_fault *fault);

/* The pairs as they are to be stored. They need exact lengths; a NULL value is left alone. */
bool encode_attrs(coded_attrs *out, const codec_list *list, const sdbs_attr *attrs, size_t count,
                  codec_fault *fault);

/* The item's pairs as people read them. */
bool decode_item(coded_attrs *out, const codec_list *list, const sdbs_item *item,
                 codec_fault *fault);

void coded_attrs_free(coded_attrs *self);

#endif
