#include "config/ini.h"

#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

#include "base/buffer.h"
#include "base/text.h"

#define UTF8_BOM "\xEF\xBB\xBF"

typedef struct parser {
    sdbs__buffer entries;
    size_t line;
    const char *section;  /* NULL before the first header */
    bool has_setting;     /* in this section; if so, the next two describe the latest */
    size_t setting_index; /* into `entries` */
    size_t setting_indent;
    char *whole_end;    /* the NUL of the latest whole value; there is room after it */
    size_t blank_lines; /* since that value last grew */
    sdbs_error *error;
} parser;

static sdbs_status refuse(sdbs_error *error, size_t line, const char *fault)
{
    return SDBS__FAIL(error, SDBS_ERR_CONFIG, "line %zu %s", line, fault);
}

/* What Python strips, and so botocore. Text that is copied from a web page has the wider ones. */
static bool is_blank(uint32_t c)
{
    return c == ' ' || (c >= '\t' && c <= '\r') || (c >= 0x1C && c <= 0x1F) || c == 0x85 ||
           c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 ||
           c == 0x202F || c == 0x205F || c == 0x3000;
}

/* The bytes of the blank that starts `text`, or 0. */
static size_t blank_length(const char *text)
{
    uint32_t c = 0;
    size_t length = *text ? sdbs__utf8_next(&c, text, strnlen(text, 4)) : 0;

    return is_blank(c) ? length : 0;
}

static char *skip_blanks(char *text)
{
    for (size_t length; (length = blank_length(text)) > 0;)
        text += length;
    return text;
}

static size_t measure_indent(const char *line)
{
    size_t count = 0;

    for (size_t length; (length = blank_length(line)) > 0; line += length)
        count++;
    return count;
}

static char *trim(char *text)
{
    text = skip_blanks(text);

    char *end = text;
    for (char *at = text; *at; at = skip_blanks(at))
        end = ++at;
    *end = '\0';
    return text;
}

/* Within a word, such as a URL or a secret, the marks are ordinary characters. */
static char *cut_comment(char *text)
{
    for (char *at = text; *at; at++) {
        size_t blank = blank_length(at);

        if (blank > 0 && (at[blank] == '#' || at[blank] == ';')) {
            *at = '\0';
            break;
        }
    }
    return text;
}

static char *to_lower_case(char *text)
{
    for (char *at = text; *at; at++) {
        if (*at >= 'A' && *at <= 'Z')
            *at += 'a' - 'A';
    }
    return text;
}

static sdbs_status add(parser *p, const char *parent, const char *key, const char *value,
                       const char *whole)
{
    const sdbs__ini_entry entry = {p->section, parent, key, value, whole, p->line, 0};

    sdbs__buffer_append(&p->entries, &entry, sizeof(entry));
    return p->entries.failed ? SDBS__NO_MEMORY(p->error) : SDBS_OK;
}

static sdbs_status read_header(parser *p, char *text)
{
    cut_comment(text + strcspn(text, "]")); /* the name itself may hold the marks */

    char *end = strrchr(text, ']');
    if (!end || end == text + 1)
        return refuse(p->error, p->line, "is not a whole header; write it like [default]");
    *end = '\0';
    p->section = trim(text + 1);
    p->has_setting = false;
    return add(p, "", "", "", "");
}

static sdbs_status refuse_setting(const parser *p)
{
    return refuse(p->error, p->line, "is not a setting; write it like name = value");
}

static sdbs_status read_setting(parser *p, char *text)
{
    char *separator = strpbrk(text, "=:");

    if (!separator || separator == text)
        return refuse_setting(p);
    *separator = '\0';

    char *whole = p->whole_end + 1;
    p->whole_end = stpcpy(whole, skip_blanks(separator + 1));
    p->blank_lines = 0;
    return add(p, "", to_lower_case(trim(text)), trim(cut_comment(separator + 1)), whole);
}

/* An indented line is more of the setting above. If that has no value, it is a setting within it.
 */
static sdbs_status read_indented(parser *p, char *text)
{
    sdbs__ini_entry *above = (sdbs__ini_entry *)(void *)p->entries.data + p->setting_index;
    char *separator = strchr(text, '=');

    if (!above->runs_on_at)
        above->runs_on_at = p->line;
    if (*above->whole) {
        memset(p->whole_end, '\n', p->blank_lines + 1);
        p->whole_end = stpcpy(p->whole_end + p->blank_lines + 1, text);
        p->blank_lines = 0;
    } else if (!separator) {
        return refuse_setting(p);
    }
    if (*above->value || !separator || separator == text)
        return SDBS_OK;
    *separator = '\0';

    const char *value = trim(cut_comment(separator + 1));
    return add(p, above->key, to_lower_case(trim(text)), value, value);
}

static sdbs_status read_line(parser *p, char *line)
{
    size_t indent = measure_indent(line);
    char *text = trim(line);

    p->blank_lines += !*text;
    if (!*text || *text == '#' || *text == ';')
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
    return read_setting(p, text);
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

/* As in botocore. */
static bool may_repeat(const sdbs__ini_entry *entry)
{
    return *entry->parent || (!*entry->key && strcmp(entry->section, SDBS__INI_DEFAULTS) == 0);
}

/* Sorting keeps a large file fast. */
static sdbs_status refuse_repeats(sdbs__ini *ini, sdbs_error *error)
{
    if (ini->count > 1)
        qsort(ini->entries, ini->count, sizeof(*ini->entries), compare_entries);
    for (size_t i = 1; i < ini->count; i++) {
        const sdbs__ini_entry *entry = &ini->entries[i];

        if (!may_repeat(entry) && compare_names(entry - 1, entry) == 0)
            return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                              "line %zu repeats the %s of line %zu; keep one", entry->line,
                              *entry->key ? "setting" : "section", entry[-1].line);
    }
    return SDBS_OK;
}

sdbs_status sdbs__ini_parse(sdbs__ini *out, const char *text, size_t length, sdbs_error *error)
{
    parser p = {.error = error};

    /* The first half is cut into names and values. Whole values are gathered in the second. */
    *out = (sdbs__ini){.text = calloc(length + 1, 2), .size = (length + 1) * 2};
    if (!out->text)
        return SDBS__NO_MEMORY(error);
    if (length > 0)
        memcpy(out->text, text, length);
    p.whole_end = out->text + length;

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

size_t sdbs__ini_quote_length(const char *text)
{
    uint32_t c = 0;
    size_t length = *text ? sdbs__utf8_next(&c, text, strnlen(text, 4)) : 0;

    return c == '"' || c == '\'' || (c >= 0x2018 && c <= 0x201F) ? length : 0;
}

void sdbs__ini_dispose(sdbs__ini *ini)
{
    if (ini->text)
        OPENSSL_cleanse(ini->text, ini->size);
    free(ini->text);
    free(ini->entries);
    *ini = (sdbs__ini){0};
}
