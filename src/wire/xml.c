#include "wire/xml.h"

#include <stdlib.h>
#include <string.h>

#include <libxml/parser.h>
#include <openssl/evp.h>

#include "base/emit.h"
#include "base/text.h"

/* libxml2 copies each chunk, and shifts what is left of it as it reads, so small ones cost less. */
enum {
    SLICE_BYTES = 16 * 1024
};

/* A parser remembers every name that it has met, and SimpleDB has fewer than this. */
enum {
    MAX_KEPT_NAMES = 256
};

typedef struct reader {
    xmlParserCtxtPtr parser;
    const sdbs__xml_handler *handler;
    void *data;
    sdbs__xml_status status;
    size_t depth;
    bool base64;
    /* The texts of closed elements lie before `text`, which grows at `text_end`. */
    char *text;
    char *text_end;
    const char *room_end;
} reader;

static void keep_status(reader *self, sdbs__xml_status status)
{
    if (status != SDBS__XML_OK && self->status == SDBS__XML_OK) {
        self->status = status;
        xmlStopParser(self->parser);
    }
}

static bool says_base64(const xmlChar **attributes, int count)
{
    enum {
        NAME = 0,
        VALUE = 3,
        VALUE_END = 4,
        FIELDS = 5
    };

    for (const xmlChar **at = attributes; count > 0; count--, at += FIELDS) {
        if (strcmp((const char *)at[NAME], "encoding") == 0)
            return sdbs__text_equal((const char *)at[VALUE], (size_t)(at[VALUE_END] - at[VALUE]),
                                    "base64", strlen("base64"));
    }
    return false;
}

static void on_open(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                    int namespace_count, const xmlChar **namespaces, int attribute_count,
                    int defaulted_count, const xmlChar **attributes)
{
    reader *self = context;

    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    self->text_end = self->text;
    self->base64 = says_base64(attributes, attribute_count);
    if (self->depth == SDBS__XML_MAX_DEPTH)
        keep_status(self, SDBS__XML_TOO_DEEP);
    else
        keep_status(self, self->handler->open(self->data, self->depth++, (const char *)name));
}

static void on_text(void *context, const xmlChar *text, int length)
{
    reader *self = context;

    if (length < self->room_end - self->text_end)
        self->text_end = sdbs__emit_bytes(self->text_end, (const char *)text, (size_t)length);
    else
        keep_status(self, SDBS__XML_REFUSED);
}

static sdbs__xml_status decode_base64(reader *self)
{
    int length = (int)(self->text_end - self->text);
    unsigned char *decoded = malloc((size_t)length + 1);
    EVP_ENCODE_CTX *decoder = decoded ? EVP_ENCODE_CTX_new() : NULL;
    sdbs__xml_status status = decoder ? SDBS__XML_REFUSED : SDBS__XML_NO_MEMORY;
    int body = 0;
    int tail = 0;

    if (decoder)
        EVP_DecodeInit(decoder);
    if (decoder &&
        EVP_DecodeUpdate(decoder, decoded, &body, (unsigned char *)self->text, length) >= 0 &&
        EVP_DecodeFinal(decoder, decoded + body, &tail) >= 0) {
        self->text_end = sdbs__emit_bytes(self->text, (char *)decoded, (size_t)body + (size_t)tail);
        status = SDBS__XML_OK;
    }
    EVP_ENCODE_CTX_free(decoder);
    free(decoded);
    return status;
}

static void on_close(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    reader *self = context;
    const char *text = self->text;

    (void)name, (void)prefix, (void)uri;
    if (self->base64)
        keep_status(self, decode_base64(self));
    if (self->text_end == self->room_end)
        keep_status(self, SDBS__XML_REFUSED);
    if (self->status != SDBS__XML_OK)
        return;

    size_t length = (size_t)(self->text_end - text);
    *self->text_end++ = '\0';
    self->text = self->text_end;
    self->base64 = false;
    keep_status(self, self->handler->close(self->data, --self->depth, text, length));
}

static void on_doctype(void *context, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id)
{
    (void)name, (void)public_id, (void)system_id;
    keep_status(context, SDBS__XML_HAS_DTD);
}

/* Without a handler, libxml2 would print to stderr. */
static void on_error(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

static void feed(reader *self, const char *bytes, size_t length)
{
    for (size_t at = 0; at < length && self->parser->wellFormed; at += SLICE_BYTES)
        xmlParseChunk(self->parser, bytes + at, (int)SDBS__MIN(length - at, SLICE_BYTES), 0);
}

/*
 * XML parsers turn a raw CR into LF, and the service may send the CR in a value raw. So each CR in
 * the text of a Name or Value is fed as a character reference, which keeps it.
 */
static void feed_keeping_returns(reader *self, const char *document, size_t length)
{
    const char *end = document + length;
    const char *fed = document;
    const char *tag = document;
    bool in_data = false;

    for (const char *at = document; at < end; at++) {
        if (*at == '<') {
            tag = at;
            in_data = false;
        } else if (*at == '>' && tag) {
            size_t tag_length = (size_t)(at - tag);
            in_data = sdbs__text_equal(tag, tag_length, "<Name", strlen("<Name")) ||
                      sdbs__text_equal(tag, tag_length, "<Value", strlen("<Value"));
            tag = NULL;
        } else if (*at == '\r' && in_data) {
            feed(self, fed, (size_t)(at - fed));
            feed(self, "&#13;", strlen("&#13;"));
            fed = at + 1;
        }
    }
    feed(self, fed, (size_t)(end - fed));
}

static sdbs__xml_status parse(reader *self, const char *document, size_t length)
{
    xmlCtxtUseOptions(self->parser, XML_PARSE_NONET | XML_PARSE_IGNORE_ENC);
    if (memchr(document, '\r', length))
        feed_keeping_returns(self, document, length);
    else
        feed(self, document, length);

    bool sound_so_far = self->parser->wellFormed;
    xmlParseChunk(self->parser, NULL, 0, 1);
    if (self->status != SDBS__XML_OK)
        return self->status;
    if (self->parser->errNo == XML_ERR_NO_MEMORY)
        return SDBS__XML_NO_MEMORY;
    if (self->parser->wellFormed && self->depth == 0)
        return SDBS__XML_OK;
    return sound_so_far ? SDBS__XML_TRUNCATED : SDBS__XML_REFUSED;
}

void sdbs__xml_init(void)
{
    xmlInitParser();
}

static xmlParserCtxtPtr new_context(void)
{
    xmlSAXHandler sax = {
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_open,
        .endElementNs = on_close,
        .characters = on_text,
        .ignorableWhitespace = on_text,
        .internalSubset = on_doctype,
        .warning = on_error,
        .error = on_error,
    };

    return xmlCreatePushParserCtxt(&sax, NULL, NULL, 0, NULL);
}

static xmlParserCtxtPtr fresh_context(sdbs__xml_parser *parser)
{
    if (parser->context && xmlCtxtResetPush(parser->context, NULL, 0, NULL, NULL) != 0)
        sdbs__xml_parser_dispose(parser);
    if (!parser->context)
        parser->context = new_context();
    return parser->context;
}

sdbs__xml_status sdbs__xml_read(sdbs__xml_parser *parser, const char *document, size_t length,
                                const sdbs__xml_handler *handler, void *data)
{
    /* Any other start could make libxml2 guess at an encoding, and print if that goes wrong. */
    if (length < 2 || document[0] != '<' || document[1] == '\0')
        return SDBS__XML_REFUSED;

    /* Decoding never lengthens a text, and its NUL is shorter than the tag that ends it. */
    char *room = malloc(length);
    reader self = {room ? fresh_context(parser) : NULL, handler, data};
    sdbs__xml_status status = SDBS__XML_NO_MEMORY;

    if (self.parser) {
        self.parser->userData = &self;
        self.text = self.text_end = room;
        self.room_end = room + length;
        status = parse(&self, document, length);
    }
    /* Only a parser that reached the end of a small, sound document is trusted with another. */
    if (status != SDBS__XML_OK || length > SLICE_BYTES ||
        xmlDictSize(self.parser->dict) > MAX_KEPT_NAMES)
        sdbs__xml_parser_dispose(parser);
    free(room);
    return status;
}

void sdbs__xml_parser_dispose(sdbs__xml_parser *parser)
{
    if (parser->context)
        xmlFreeParserCtxt(parser->context);
    parser->context = NULL;
}
