/* The credentials file: each profile is one client's keys. */
#ifndef SDBS_GATEWAY_KEYS_H
#define SDBS_GATEWAY_KEYS_H

#include "server/auth.h"

/* Replaces the list with the file's keys. If the file is bad, it says why and changes nothing. */
bool keys_load(server_credentials **list, const char *path);

#endif
