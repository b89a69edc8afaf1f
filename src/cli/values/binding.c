#include "values/binding.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <sdbshard/domain.h>

#include "report.h"
#include "str.h"

/* In SimpleDB's language a value always follows its attribute, so one pass over tokens will do. */
typedef struct binder {
    binding *out;
    binding_style style;
    const codec_list *codecs;
    FILE *text;
    size_t placeholders;
    char *attribute;       /* the latest name */
    bool is_like, is_from; /* the latest word was that one */
} binder;

static bool is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c > 0x7F;
}

/* An unclosed quote is a token of one byte. */
static size_t token_length(const char *text)
{
    size_t length = 1;

    if (!str_is_one_of(*text, "'\"`")) {
        while (is_name_byte(*text) && is_name_byte(text[length]))
            length++;
        return length;
    }
    for (; text[length]; length++) {
        if (text[length] == *text && text[++length] != *text)
            return length;
    }
    return 1;
}

/* For you to free. */
static char *unquote(const char *token, size_t length)
{
    char *text = allocate(length), *end = text;

    for (size_t at = 1; at + 1 < length; at += token[at] == *token ? 2 : 1)
        *end++ = token[at];
    return text;
}

static bool is_word(const char *token, size_t length, const char *word)
{
    return length == strlen(word) && strncasecmp(token, word, length) == 0;
}

static void note_word(binder *self, const char *token, size_t length)
{
    const char *next = token + length + strspn(token + length, " \t\r\n");

    if (is_word(token, length, "like")) {
        self->is_like = true;
    } else if (is_word(token, length, "limit")) {
        str_to_number(&self->out->limit, next, strspn(next, "0123456789"));
    } else if (!is_word(token, length, "between") && !is_word(token, length, "and") &&
               !is_word(token, length, "in") && !is_word(token, length, "not")) {
        bool follows_from = self->is_from;

        self->out->is_count |= is_word(token, length, "count") && *next == '(';
        self->is_like = false;
        self->is_from = is_word(token, length, "from");
        free(self->attribute);
        self->attribute = *token == '`' ? unquote(token, length) : duplicate(token, length);
        if (follows_from && !self->out->from)
            self->out->from = duplicate(self->attribute, strlen(self->attribute));
    }
}

/* Leaves `out` empty if the value stays as it is. */
static bool encode_value(sdbs_encoded *out, const binder *self, const char *value)
{
    const char *name = self->attribute ? self->attribute : "";
    codec_kind kind = codec_of(self->codecs, name, strlen(name));
    codec_fault fault;

    *out->text = '\0';
    self->out->uses_codec |= kind != CODEC_NONE;
    if (kind == CODEC_NONE || (self->is_like && kind == CODEC_TIME))
        return true;
    if (self->is_like && kind != CODEC_TEXT)
        return FAIL("\"%s\" is an encoded number, which \"like\" cannot match; use \"between\"",
                    name);
    return encode_scalar(out, kind, &(sdbs_attr){name, strlen(name), value, strlen(value)},
                         &fault) ||
           FAIL("%s", fault.text);
}

static bool bind_literal(binder *self, const char *token, size_t length)
{
    char *value = unquote(token, length);
    sdbs_encoded encoded;
    bool ok = encode_value(&encoded, self, value);

    if (*encoded.text)
        fprintf(self->text, "'%s'", encoded.text);
    else
        fwrite(token, 1, length, self->text);
    free(value);
    return ok;
}

static bool bind_placeholder(binder *self)
{
    binding *out = self->out;
    size_t at = self->placeholders++;

    if (at < out->argument_count) {
        if (!encode_value(&out->scalars[at], self, out->arguments[at]))
            return false;
        if (*out->scalars[at].text)
            out->arguments[at] = out->scalars[at].text;
    }
    if (at >= out->argument_count || self->style == BIND_FOR_TABLE) {
        fputc('?', self->text);
        return true;
    }

    char *quoted = or_exit(sdbs_quote_value(out->arguments[at]));
    fprintf(self->text, " %s ", quoted); /* without blanks, two quoted values would join */
    free(quoted);
    return true;
}

static bool bind_token(binder *self, const char *token, size_t length)
{
    if (*token == '?')
        return bind_placeholder(self);
    if (length > 1 && str_is_one_of(*token, "'\""))
        return bind_literal(self, token, length);
    if (*token == '`' || is_name_byte(*token))
        note_word(self, token, length);
    fwrite(token, 1, length, self->text);
    return true;
}

bool binding_make(binding *out, binding_style style, const codec_list *codecs,
                  const char *expression, const char *const *arguments, size_t argument_count)
{
    size_t size;
    bool ok = true;

    *out = (binding){.arguments = allocate(argument_count * sizeof(*arguments)),
                     .argument_count = argument_count,
                     .scalars = allocate(argument_count * sizeof(*out->scalars))};
    for (size_t i = 0; i < argument_count; i++)
        out->arguments[i] = arguments[i];

    binder self = {out, style, codecs, or_exit(open_memstream(&out->expression, &size))};
    for (const char *token = expression; ok && *token; token += token_length(token))
        ok = bind_token(&self, token, token_length(token));
    free(self.attribute);
    close_memstream(self.text);
    if (ok && style == BIND_FOR_DOMAIN && self.placeholders != argument_count)
        return FAIL("the select has %zu placeholder%s but %zu argument%s; give one for each ?",
                    self.placeholders, plural(self.placeholders), argument_count,
                    plural(argument_count));
    return ok;
}

void binding_free(binding *self)
{
    free(self->expression);
    free(self->from);
    free((void *)self->arguments);
    free(self->scalars);
}
