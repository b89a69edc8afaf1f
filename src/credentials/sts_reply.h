/* The XML with which STS gives credentials, or refuses to. */
#ifndef SDBS_CREDENTIALS_STS_REPLY_H
#define SDBS_CREDENTIALS_STS_REPLY_H

#include "base/buffer.h"
#include "wire/xml.h"

typedef enum sdbs__sts_field {
    SDBS__STS_KEY_ID,
    SDBS__STS_SECRET,
    SDBS__STS_TOKEN,
    SDBS__STS_EXPIRATION,
    SDBS__STS_ERROR_CODE,
    SDBS__STS_ERROR_MESSAGE,
    SDBS__STS_FIELD_COUNT
} sdbs__sts_field;

typedef struct sdbs__sts_reply {
    sdbs__buffer fields[SDBS__STS_FIELD_COUNT]; /* empty if the reply lacks one */
} sdbs__sts_reply;

/* Dispose of it even on failure. */
sdbs__xml_status sdbs__sts_reply_parse(sdbs__sts_reply *out, const sdbs__buffer *document);

static inline const char *sdbs__sts_reply_get(const sdbs__sts_reply *reply, sdbs__sts_field field)
{
    return sdbs__buffer_text(&reply->fields[field]);
}

/* Wipes it too. */
void sdbs__sts_reply_dispose(sdbs__sts_reply *reply);

#endif
