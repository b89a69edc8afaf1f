/* What the decoders of numbers and times share. */
#ifndef SDBS_BASE_CODEC_H
#define SDBS_BASE_CODEC_H

#include "base/text.h"
#include "sdbshard/codec.h"

/* Reports that `text`, which may be NULL, is not what sdbs_encode_<type>() writes. */
static inline sdbs_status sdbs__report_not_encoded(const char *type, const char *example,
                                                   const char *text, size_t length,
                                                   sdbs_error **err)
{
    if (!text)
        return sdbs__report_new(err, SDBS_ERR_INVALID,
                                "the %s to decode is NULL; check that the item has the attribute",
                                type);
    return sdbs__report_new(err, SDBS_ERR_INVALID,
                            "\"%s\" is not an encoded %s, such as \"%s\"; write it with "
                            "sdbs_encode_%s()",
                            sdbs__excerpt(text, length).text, type, example, type);
}

#endif
