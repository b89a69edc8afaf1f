#include "config/words.h"

#include <string.h>

#define BLANKS " \t\r\n"

/* Unquotes the word at `*line` where it stands, and moves past it. */
static bool take_word(char **line)
{
    char *in = *line;
    char *out = in;
    char quote = '\0';

    for (; *in && (quote || !strchr(BLANKS, *in)); in++) {
        if (*in == '\\' && !in[1] && quote != '\'')
            return false;
        if (*in == '\\' && (!quote || (quote == '"' && strchr("\"\\", in[1]))))
            *out++ = *++in;
        else if (*in == quote)
            quote = '\0';
        else if (!quote && strchr("\"'", *in))
            quote = *in;
        else
            *out++ = *in;
    }
    *line = *in ? in + 1 : in;
    *out = '\0';
    return !quote;
}

bool sdbs__split_words(char **words, size_t capacity, char *line)
{
    size_t count = 0;

    while (*(line += strspn(line, BLANKS))) {
        words[count] = line;
        if (++count == capacity || !take_word(&line))
            return false;
    }
    words[count] = NULL;
    return count > 0;
}
