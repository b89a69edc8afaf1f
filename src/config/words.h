/* Cutting a line into words, as a command or a profile's header is cut. */
#ifndef SDBS_CONFIG_WORDS_H
#define SDBS_CONFIG_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Works in place, by a shell's rules of quoting and with none of its expansions. `words` ends with
 * NULL. False if a quote is open, or there are no words or too many.
 */
bool sdbs__split_words(char **words, size_t capacity, char *line);

#endif
