/* The values in a select or a condition: encoding them, and filling in each ?. */
#ifndef CLI_BINDING_H
#define CLI_BINDING_H

#include "values/codecs.h"

typedef struct binding {
    char *expression;
    const char **arguments; /* borrowed from the caller's, or from `scalars` */
    size_t argument_count;
    sdbs_encoded *scalars;
    char *from; /* the name after "from", or NULL */
    bool is_count;
    bool uses_codec; /* a value is compared with an attribute that has one */
    uint64_t limit;  /* 0 if it has none */
} binding;

typedef enum binding_style {
    BIND_FOR_TABLE, /* each ? stays, for the library */
    BIND_FOR_DOMAIN /* each ? becomes its argument, quoted, since SimpleDB knows no ? */
} binding_style;

/*
 * Encodes each argument or quoted value that is compared with an attribute which has a codec.
 * Other mistakes are left for the parser. Reports a failure; free the result even then.
 */
bool binding_make(binding *out, binding_style style, const codec_list *codecs,
                  const char *expression, const char *const *arguments, size_t argument_count);

void binding_free(binding *self);

#endif
