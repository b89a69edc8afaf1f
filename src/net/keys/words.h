/* Cutting a command line into words by a shell's rules of quoting, with none of its expansions. */
#ifndef SDBS_NET_KEYS_WORDS_H
#define SDBS_NET_KEYS_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* Works in place. `words` ends with NULL. False if a quote is open, or there are none or too many.
 */
bool sdbs__split_words(char **words, size_t capacity, char *line);

#endif
