/* Reading a document as a series of elements, through libxml2's SAX parser. */
#ifndef SDBS_WIRE_XML_H
#define SDBS_WIRE_XML_H

#include "base/buffer.h"

enum {
    SDBS__XML_MAX_DEPTH = 16
};

typedef enum sdbs__xml_status {
    SDBS__XML_OK,
    SDBS__XML_REFUSED, /* not XML, or a handler said no */
    SDBS__XML_TOO_DEEP,
    SDBS__XML_HAS_DTD,
    SDBS__XML_TRUNCATED, /* sound so far, but its root never closes */
    SDBS__XML_NO_MEMORY
} sdbs__xml_status;

/*
 * Depth is 0 for the root. `text` is decoded, from base64 too, and followed by a NUL. The texts of
 * a document lie in order in one array. They last until the reading ends, and so does each `name`.
 */
typedef struct sdbs__xml_handler {
    sdbs__xml_status (*open)(void *data, size_t depth, const char *name);
    sdbs__xml_status (*close)(void *data, size_t depth, const char *text, size_t length);
} sdbs__xml_handler;

/* Keeps libxml2's state between the documents that one thread reads. Zeroed is ready. */
typedef struct sdbs__xml_parser {
    void *context;
} sdbs__xml_parser;

/* Call once, before any thread reads. */
void sdbs__xml_init(void);

sdbs__xml_status sdbs__xml_read(sdbs__xml_parser *parser, const char *document, size_t length,
                                const sdbs__xml_handler *handler, void *data);

void sdbs__xml_parser_dispose(sdbs__xml_parser *parser);

#endif
