/* A request as HTTP delivered it. It owns its memory, so it can outlive its connection. */
#ifndef SDBS_SERVER_REQUEST_H
#define SDBS_SERVER_REQUEST_H

#include <stdlib.h>

#include "server/params.h"

enum {
    /* Above the largest legal put, which is 1.6 MB if every byte is escaped. */
    LARGEST_BODY = 2000000,
    LONGEST_URI = 16384
};

typedef struct server_request {
    const char *method; /* "GET", "POST", "DELETE", or NULL for any other */
    char *host;         /* the Host header, or "" */
    bool has_root_path;
    bool has_form_type;
    bool declares_utf8;
    bool has_raw_nul;
    bool expected_continue;
    size_t uri_bytes;
    size_t body_bytes;
    uint64_t connection;
    sdbs__buffer form;    /* the query string, "&" and the body; empty if either is too large */
    server_params params; /* these point into the form */
} server_request;

/* This leaves it empty, so it may be done twice. */
static inline void request_dispose(server_request *request)
{
    free(request->host);
    free(request->params.first);
    sdbs__buffer_dispose(&request->form);
    *request = (server_request){0};
}

#endif
