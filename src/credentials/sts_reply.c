#include "credentials/sts_reply.h"

#include <string.h>

static const struct {
    const char *parent;
    const char *name;
} places[SDBS__STS_FIELD_COUNT] = {
    [SDBS__STS_KEY_ID] = {"Credentials", "AccessKeyId"},
    [SDBS__STS_SECRET] = {"Credentials", "SecretAccessKey"},
    [SDBS__STS_TOKEN] = {"Credentials", "SessionToken"},
    [SDBS__STS_EXPIRATION] = {"Credentials", "Expiration"},
    [SDBS__STS_ERROR_CODE] = {"Error", "Code"},
    [SDBS__STS_ERROR_MESSAGE] = {"Error", "Message"},
};

typedef struct reader {
    sdbs__sts_reply *reply;
    const char *path[SDBS__XML_MAX_DEPTH + 1];
} reader;

static sdbs__xml_status on_open(void *data, size_t depth, const char *name)
{
    ((reader *)data)->path[depth] = name;
    return SDBS__XML_OK;
}

static sdbs__xml_status on_close(void *data, size_t depth, const char *text, size_t length)
{
    reader *self = data;

    for (size_t i = 0; depth > 0 && i < SDBS__COUNT(places); i++) {
        sdbs__buffer *field = &self->reply->fields[i];

        if (strcmp(self->path[depth], places[i].name) != 0 ||
            strcmp(self->path[depth - 1], places[i].parent) != 0)
            continue;
        sdbs__buffer_wipe(field);
        sdbs__buffer_append(field, text, length);
        if (field->failed)
            return SDBS__XML_NO_MEMORY;
    }
    return SDBS__XML_OK;
}

sdbs__xml_status sdbs__sts_reply_parse(sdbs__sts_reply *out, const sdbs__buffer *document)
{
    static const sdbs__xml_handler handler = {on_open, on_close};
    sdbs__xml_parser parser = {0}; /* not the loop's, which would keep the secrets for its life */
    reader self = {out};

    *out = (sdbs__sts_reply){0};

    sdbs__xml_status status =
        sdbs__xml_read(&parser, sdbs__buffer_text(document), document->length, &handler, &self);
    sdbs__xml_parser_dispose(&parser);
    return status;
}

void sdbs__sts_reply_dispose(sdbs__sts_reply *reply)
{
    for (size_t i = 0; i < SDBS__COUNT(reply->fields); i++)
        sdbs__buffer_wipe(&reply->fields[i]);
}
