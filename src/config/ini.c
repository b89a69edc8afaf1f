#include "config/ini.h"

#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

#include "base/buffer.h"

#define BLANKS " \t\f\v"
#define UTF8_BOM "\xEF\xBB\xBF"

typedef struct parser {
    sdbs__buffer entries;
    size_t line;
    const char *section;  /* NULL before the first header */
    bool has_setting;     /* in this section; if so, the next two describe the latest */
    size_t setting_index; /* into `entries` */
    size_t setting_indent;
    sdbs_error *error;
} parser;

static sdbs_status refuse(sdbs_error *error, size_t line, const char *fault)
{
    return SDBS__FAIL(error, SDBS_ERR_CONFIG, "line %zu %s", line, fault);
}

static bool is_blank(char c)
{
    return c != '\0' && strchr(BLANKS, c);
}

static char *trim(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && is_blank(text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, BLANKS);
}

/* Within a word, such as a URL or a secret, the marks are ordinary characters. */
static void cut_comment(char *line)
{
    for (char *at = line; *at; at++) {
        if ((*at == '#' || *at == ';') && (at == line || is_blank(at[-1]))) {
            *at = '\0';
            return;
        }
    }
}

static sdbs_status add(parser *p, const char *parent, const char *key, const char *value)
{
    const sdbs__ini_entry entry = {p->section, parent, key, value, p->line, 0};

    sdbs__buffer_append(&p->entries, &entry, sizeof(entry));
    return p->entries.failed ? SDBS__NO_MEMORY(p->error) : SDBS_OK;
}

static sdbs_status read_header(parser *p, char *text)
{
    char *end = strrchr(text, ']');

    if (!end || end == text + 1)
        return refuse(p->error, p->line, "is not a whole header; write it like [default]");
    *end = '\0';
    p->section = trim(text + 1);
    p->has_setting = false;
    return add(p, "", "", "");
}

static sdbs_status read_setting(parser *p, char *text, const char *parent)
{
    char *separator = strpbrk(text, *parent ? "=" : "=:");

    if (!separator || separator == text)
        return refuse(p->error, p->line, "is not a setting; write it like name = value");
    *separator = '\0';
    for (char *at = text; *at; at++) {
        if (*at >= 'A' && *at <= 'Z')
            *at += 'a' - 'A';
    }
    return add(p, parent, trim(text), trim(separator + 1));
}

static sdbs_status read_indented(parser *p, char *text)
{
    sdbs__ini_entry *above = (sdbs__ini_entry *)(void *)p->entries.data + p->setting_index;

    if (!*above->value)
        return read_setting(p, text, above->key);
    if (!above->runs_on_at)
        above->runs_on_at = p->line;
    return SDBS_OK;
}

static sdbs_status read_line(parser *p, char *line)
{
    size_t indent = strspn(line, BLANKS);

    cut_comment(line);

    char *text = trim(line);
    if (!*text)
        return SDBS_OK;
    if (p->has_setting && indent > p->setting_indent)
        return read_indented(p, text);
    if (*text == '[')
        return read_header(p, text);
    if (!p->section)
        return refuse(p->error, p->line, "is in no section; put a header like [default] above it");
    p->has_setting = true;
    p->setting_index = p->entries.length / sizeof(sdbs__ini_entry);
    p->setting_indent = indent;
    return read_setting(p, text, "");
}

static sdbs_status read_lines(parser *p, char *at, const char *end)
{
    sdbs_status status = SDBS_OK;

    if (strncmp(at, UTF8_BOM, strlen(UTF8_BOM)) == 0)
        at += strlen(UTF8_BOM);
    for (p->line = 1; at < end && status == SDBS_OK; p->line++) {
        char *line = at;
        char *line_end = at + strcspn(at, "\r\n");

        if (line_end < end && !*line_end)
            return refuse(p->error, p->line, "holds a NUL byte; save the file as UTF-8");
        at = line_end + (line_end[0] == '\r' && line_end[1] == '\n' ? 2 : 1);
        *line_end = '\0';
        status = read_line(p, line);
    }
    return status;
}

/* Entries share their section's and parent's text, which may be long. */
static int compare_text(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(a, b);
}

static int compare_names(const sdbs__ini_entry *a, const sdbs__ini_entry *b)
{
    int order = compare_text(a->key, b->key);

    if (order == 0)
        order = compare_text(a->parent, b->parent);
    return order != 0 ? order : compare_text(a->section, b->section);
}

static int compare_entries(const void *left, const void *right)
{
    const sdbs__ini_entry *a = left;
    const sdbs__ini_entry *b = right;
    int order = compare_names(a, b);

    return order != 0 ? order : (a->line > b->line) - (a->line < b->line);
}

/* As in botocore, only a sub-section may repeat a name. Sorting keeps a large file fast. */
static sdbs_status refuse_repeats(sdbs__ini *ini, sdbs_error *error)
{
    if (ini->count > 1)
        qsort(ini->entries, ini->count, sizeof(*ini->entries), compare_entries);
    for (size_t i = 1; i < ini->count; i++) {
        const sdbs__ini_entry *entry = &ini->entries[i];

        if (!*entry->parent && compare_names(entry - 1, entry) == 0)
            return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                              "line %zu repeats the %s of line %zu; keep one", entry->line,
                              *entry->key ? "setting" : "section", entry[-1].line);
    }
    return SDBS_OK;
}

sdbs_status sdbs__ini_parse(sdbs__ini *out, const char *text, size_t length, sdbs_error *error)
{
    parser p = {.error = error};

    *out = (sdbs__ini){.text = calloc(length + 1, 1)};
    if (!out->text)
        return SDBS__NO_MEMORY(error);
    if (length > 0)
        memcpy(out->text, text, length);
    out->length = length;

    sdbs_status status = read_lines(&p, out->text, out->text + length);
    out->entries = (void *)p.entries.data;
    out->count = p.entries.length / sizeof(*out->entries);
    return status < 0 ? status : refuse_repeats(out, error);
}

const sdbs__ini_entry *sdbs__ini_find(const sdbs__ini *ini, const char *section, const char *parent,
                                      const char *key)
{
    const sdbs__ini_entry wanted = {section, parent, key};

    /* Backwards, so that the last of a repeated name wins. */
    for (size_t i = ini->count; section && i > 0; i--) {
        if (compare_names(&ini->entries[i - 1], &wanted) == 0)
            return &ini->entries[i - 1];
    }
    return NULL;
}

void sdbs__ini_dispose(sdbs__ini *ini)
{
    if (ini->text)
        OPENSSL_cleanse(ini->text, ini->length);
    free(ini->text);
    free(ini->entries);
    *ini = (sdbs__ini){0};
}
