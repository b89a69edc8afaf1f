/*
 * Before 7.87, libcurl lets OpenSSL write() to the socket, so a reset raises SIGPIPE and ends the
 * process. Its own cure changes the handler for every thread. This blocks the signal in just one.
 */
#ifndef SDBS_OS_SIGPIPE_H
#define SDBS_OS_SIGPIPE_H

#include <stdbool.h>

typedef struct sdbs__sigpipe {
    bool was_blocked;
    bool was_pending; /* so it is the program's own */
} sdbs__sigpipe;

sdbs__sigpipe sdbs__sigpipe_block(void);

/* Discards a SIGPIPE that was raised meanwhile. */
void sdbs__sigpipe_restore(sdbs__sigpipe before);

#endif
