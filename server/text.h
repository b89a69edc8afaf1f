/* Text with a length, as a request carries it. */
#ifndef SDBS_SERVER_TEXT_H
#define SDBS_SERVER_TEXT_H

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "query/query.h"

/* Borrowed bytes, which may include NUL. NULL `bytes` mean "absent", which is not "empty". */
typedef sdbs__span server_text;

static inline server_text text_of(const char *string)
{
    return (server_text){string, string ? strlen(string) : 0};
}

static inline server_text text_in(const sdbs__buffer *buffer)
{
    return (server_text){sdbs__buffer_text(buffer), buffer->length};
}

static inline bool text_equal(server_text a, server_text b)
{
    return sdbs__text_equal(a.bytes, a.length, b.bytes, b.length);
}

static inline bool text_is(server_text text, const char *string)
{
    return text_equal(text, text_of(string));
}

/* A user's text as a short C string, to pass to a message's %s. */
#define EXCERPT(given) (sdbs__excerpt((given).bytes, (given).length).text)

/* For text that is followed by a NUL: whether a C string would lose some of it. */
static inline bool text_has_nul(server_text text)
{
    return text.bytes && strlen(text.bytes) != text.length;
}

static inline server_text name_of(const sdbs_attr *pair)
{
    return (server_text){pair->name, pair->name_length};
}

static inline server_text value_of(const sdbs_attr *pair)
{
    return (server_text){pair->value, pair->value_length};
}

#endif
