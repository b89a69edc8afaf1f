/* The meaning of a reply's body. */
#ifndef SDBS_WIRE_REPLY_H
#define SDBS_WIRE_REPLY_H

#include "sdbshard/domain.h"
#include "wire/action.h"
#include "wire/xml.h"

#define SDBS__USAGE_PER_HOUR UINT64_C(10000000000)

/* Zeroed is empty. Take a result by setting its field to NULL. */
typedef struct sdbs__reply {
    sdbs_item *item;       /* GetAttributes; NULL if there were no attributes */
    sdbs_page *page;       /* Select */
    sdbs_names *names;     /* ListDomains */
    sdbs_domain_info info; /* DomainMetadata */
    uint64_t box_usage;    /* in ten-billionths of a machine hour */

    /* From an error reply, in which the code is never empty. Of several errors, the first. */
    sdbs__buffer code;
    sdbs__buffer message;
    sdbs__buffer request_id;
} sdbs__reply;

/*
 * Reads either an error or this action's whole response into an empty reply; any other document
 * is refused. A get's response does not name its item, so the caller does.
 */
sdbs__xml_status sdbs__reply_parse(sdbs__reply *reply, sdbs__xml_parser *xml, sdbs__action action,
                                   const char *item_name, size_t item_name_length, const char *body,
                                   size_t length);

/* Frees the contents, and leaves the reply empty. */
void sdbs__reply_clear(sdbs__reply *reply);

#endif
