/* Text settings that come from an option or the environment. */
#ifndef SDBS_NET_SETTING_H
#define SDBS_NET_SETTING_H

#include <stdbool.h>

/* The first that is set and not empty, or NULL. Any argument may be NULL. */
const char *sdbs__setting(const char *option, const char *variable, const char *second_variable);

/* Copies text that may be NULL; false for lack of memory. */
bool sdbs__setting_keep(char **out, const char *text);

#endif
