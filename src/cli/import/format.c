#include "import/format.h"

#include <string.h>
#include <strings.h>

#include "str.h"

static const struct {
    const char *extension;
    file_format format;
} extensions[] = {{".csv", FORMAT_CSV},        {".tsv", FORMAT_TSV}, {".jsonl", FORMAT_JSONL},
                  {".json", FORMAT_JSON_DUMP}, {".xml", FORMAT_XML}, {".tab", FORMAT_TSV},
                  {".ndjson", FORMAT_JSONL}};

file_format format_named(const char *name)
{
    for (file_format format = FORMAT_CSV; format <= FORMAT_JSONL; format++) {
        if (strcmp(name, format_extension(format) + 1) == 0)
            return format;
    }
    return FORMAT_UNKNOWN;
}

const char *format_extension(file_format format)
{
    for (size_t i = 0; i < sizeof(extensions) / sizeof(*extensions); i++) {
        if (extensions[i].format == format)
            return extensions[i].extension;
    }
    return "";
}

static file_format format_of_extension(const char *path)
{
    const char *extension = strrchr(path, '.');

    for (size_t i = 0; extension && i < sizeof(extensions) / sizeof(*extensions); i++) {
        if (strcasecmp(extension, extensions[i].extension) == 0)
            return extensions[i].format;
    }
    return FORMAT_UNKNOWN;
}

typedef struct sniffer {
    input *in;
    bool failed;
} sniffer;

/*
 * Whether the text starts so, but for the bytes that are `ignored`. It reads no further than the
 * first difference, since the writer of a pipe may be waiting for that row's ID.
 */
static bool starts_with(sniffer *self, const char *prefix, const char *ignored)
{
    input *in = self->in;

    for (size_t at = str_span(in->buffer + in->start, in->end - in->start, BLANKS); *prefix; at++) {
        self->failed = self->failed || !input_fill(in, at + 1);
        if (self->failed || in->start + at == in->end)
            return false;

        char c = in->buffer[in->start + at];
        if (!str_is_one_of(c, ignored) && c != *prefix++)
            return false;
    }
    return true;
}

static bool is_json_dump(sniffer *self)
{
    return starts_with(self, "[", "") || starts_with(self, "{\n", " \t") ||
           starts_with(self, "{\r", " \t") || starts_with(self, "{\"Items\":[{", BLANKS) ||
           starts_with(self, "{\"Items\":[]}", BLANKS);
}

bool format_detect(file_format *format, input *in)
{
    sniffer sniffing = {in};
    char first;

    if (!input_begin(in, &first))
        return false;
    if (*format == FORMAT_UNKNOWN)
        *format = format_of_extension(in->source.name);
    if (*format == FORMAT_UNKNOWN && str_is_one_of(first, "{["))
        *format = FORMAT_JSONL;

    if (starts_with(&sniffing, "<?xml", "") || starts_with(&sniffing, "<!--", "") ||
        starts_with(&sniffing, "<Domain ", ""))
        *format = FORMAT_XML;
    else if (*format == FORMAT_JSONL || *format == FORMAT_JSON_DUMP)
        *format = is_json_dump(&sniffing) ? FORMAT_JSON_DUMP : FORMAT_JSONL;
    else if (*format == FORMAT_UNKNOWN || (*format == FORMAT_XML && first != '<'))
        *format = FORMAT_CSV;
    /* Enough for csv_starts_like_export(). */
    starts_with(&sniffing, "\"id\",", "");
    return !sniffing.failed;
}
