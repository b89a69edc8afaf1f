/* Opening sockets, and telling a shortage of descriptors from a fault of the network. */
#ifndef SDBS_HTTP_DESCRIPTORS_H
#define SDBS_HTTP_DESCRIPTORS_H

#include <stdbool.h>

/* As socket(), but no program that this one runs inherits it. */
int sdbs__socket_open(int family, int type, int protocol);

/* The same for a connected pair, neither of which blocks. After a failure both are -1. */
bool sdbs__socket_pair_open(int fds[2]);

/* The shortage that an errno stands for, as a static clause, or NULL if it is something else. */
const char *sdbs__shortage_named_by(int error_number);

/* The same if the process has too few descriptors left to set up a connection. */
const char *sdbs__shortage_now(void);

#endif
