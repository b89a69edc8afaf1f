/* The routes under /_mock/: the C API's controls, with parameters in and JSON out. */
#ifndef SDBS_MOCK_CONTROL_H
#define SDBS_MOCK_CONTROL_H

#include "common.h"
#include "server/request.h"

#define CONTROL_PREFIX "/_mock/"

typedef struct mock_control_reply {
    int http_status;
    const char *allow; /* for a 405, the methods that the path takes; static */
    sdbs__buffer body;
} mock_control_reply;

/* Fills in a zeroed reply, whose body is the caller's to dispose of. It takes the server's lock. */
void sdbs__mock_control(mock_control_reply *reply, sdbs_mock *mock, const char *method,
                        const char *path, const server_request *request);

#endif
