/* Rows from the XML of boto's sdbadmin: Domain, Item, attribute and value, one inside the other. */
#include <stdlib.h>
#include <string.h>

#include <jansson.h>
#include <libxml/parser.h>

#include "import/row_reader.h"
#include "str.h"

enum {
    IN_DOMAIN = 1,
    IN_ITEM,
    IN_ATTRIBUTE,
    IN_VALUE,
    ATTRIBUTE_FIELDS = 5 /* libxml2 gives a name, prefix, URI, value and the value's end */
};

typedef struct xml_reader {
    input *in;
    xmlParserCtxt *parser;
    size_t depth;
    bool failed; /* and reported */
    bool has_domain, has_item;
    uint64_t first_line; /* of the item */
    json_t *name, *attribute;
    json_t *pairs; /* names and values in turn */
    FILE *value;
    char *text; /* of `value` */
    size_t length;
} xml_reader;

static void refuse(xml_reader *self, const char *cause, const char *name)
{
    if (!self->failed)
        input_fault(self->in, self->in->line_number + 1,
                    "this XML %s%s, so it is no dump of sdbadmin, the only XML that import reads; "
                    "convert it to CSV or JSON Lines",
                    cause, name);
    self->failed = true;
    xmlStopParser(self->parser);
}

static json_t *find_id(const xmlChar **fields, int count)
{
    for (; count > 0; count--, fields += ATTRIBUTE_FIELDS) {
        if (xmlStrEqual(fields[0], (const xmlChar *)"id"))
            return json_stringn((const char *)fields[3], (size_t)(fields[4] - fields[3]));
    }
    return NULL;
}

static void on_start(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int default_count, const xmlChar **attributes)
{
    static const char *const nesting[] = {"Domain", "Item", "attribute", "value", ""};
    xml_reader *self = data;

    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)default_count;
    if (strcmp((const char *)name, nesting[self->depth]) != 0) {
        refuse(self, "has an unexpected element, ", (const char *)name);
    } else if (++self->depth == IN_DOMAIN) {
        self->has_domain = true;
    } else if (self->depth == IN_VALUE) {
        self->value = or_exit(open_memstream(&self->text, &self->length));
    } else {
        json_t **id = self->depth == IN_ITEM ? &self->name : &self->attribute;

        json_decref(*id);
        *id = find_id(attributes, attribute_count);
        if (!*id)
            refuse(self, "has no id in an element ", (const char *)name);
    }
}

static void on_text(void *data, const xmlChar *text, int length)
{
    xml_reader *self = data;

    if (self->value)
        fwrite(text, 1, (size_t)length, self->value);
    else if (str_span((const char *)text, (size_t)length, BLANKS) < (size_t)length)
        refuse(self, "has text outside a value", "");
}

/* sdbadmin writes a blank before each value. */
static void end_value(xml_reader *self)
{
    close_memstream(self->value);

    size_t blank = *self->text == ' ';
    json_array_append(self->pairs, self->attribute);
    json_array_append_new(self->pairs,
                          json_stringn_nocheck(self->text + blank, self->length - blank));
    free(self->text);
    self->value = NULL;
}

static void on_end(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    xml_reader *self = data;

    (void)name, (void)prefix, (void)uri;
    if (self->depth == IN_VALUE)
        end_value(self);
    self->has_item = self->depth-- == IN_ITEM;
}

/* With no DTD there are no entities, so the parser reads nothing but its input. */
static void on_dtd(void *data, const xmlChar *name, const xmlChar *public_id,
                   const xmlChar *system_id)
{
    (void)name, (void)public_id, (void)system_id;
    refuse(data, "has a DTD", "");
}

static void ignore_message(void *data, const char *format, ...)
{
    (void)data, (void)format;
}

static bool parse(xml_reader *self, const char *text, size_t length, bool is_last)
{
    if (xmlParseChunk(self->parser, text, (int)length, is_last) == 0 || self->failed)
        return !self->failed;

    const xmlError *error = xmlCtxtGetLastError(self->parser);
    const char *message = error && error->message ? error->message : "";

    if (is_last)
        return input_fault(self->in, self->in->line_number + 1,
                           "the XML ends early, so the dump was cut short; get it again");
    return input_fault(self->in, self->in->line_number + 1,
                       "the XML is malformed (%.*s); mend it, name any other --encoding, or dump "
                       "the domain as JSON with \"sdbadmin --dump -j\"",
                       (int)strcspn(message, "\n"), message);
}

static bool pass_item(xml_reader *self, row_fn *on_row, void *data)
{
    file_row row;

    row_start(&row, (line_range){self->first_line, self->in->line_number + 1});
    row.name = json_string_value(self->name);
    row.is_from_dump = true;
    for (size_t i = 0; !row.is_bad && i < json_array_size(self->pairs); i += 2) {
        const json_t *name = json_array_get(self->pairs, i);
        const json_t *value = json_array_get(self->pairs, i + 1);

        row.is_bad = !row_add(&row, self->in,
                              (sdbs_attr){json_string_value(name), json_string_length(name),
                                          json_string_value(value), json_string_length(value)});
    }

    bool goes_on = on_row(&row, data);
    json_array_clear(self->pairs);
    self->has_item = false;
    return goes_on;
}

/* The parser gets the text up to each ">", so that an item ends where its text does. */
static bool read_tags(xml_reader *self, row_fn *on_row, void *data)
{
    input *in = self->in;

    while (input_fill(in, 1)) {
        const char *text = in->buffer + in->start, *end = memchr(text, '>', in->end - in->start);
        size_t length = end ? (size_t)(end - text) + 1 : in->end - in->start;
        bool was_between_items = self->depth < IN_ITEM;

        if (length == 0)
            return parse(self, NULL, 0, true);
        input_take(in, length);
        if (!parse(self, text, length, false))
            return false;
        if (was_between_items)
            self->first_line = in->line_number + 1;
        if (self->has_domain && !in->preamble)
            input_end_preamble(in);
        if (self->has_item && !pass_item(self, on_row, data))
            return false;
    }
    return false;
}

bool read_xml_rows(input *in, row_fn *on_row, void *data)
{
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .characters = on_text,
                             .ignorableWhitespace = on_text,
                             .cdataBlock = on_text,
                             .internalSubset = on_dtd,
                             .warning = ignore_message,
                             .error = ignore_message};
    xml_reader self = {in, .pairs = json_array()};

    in->postamble = "</Domain>";
    input_take(in, str_span(in->buffer + in->start, in->end - in->start, BLANKS));
    self.parser = or_exit(xmlCreatePushParserCtxt(&handler, &self, NULL, 0, NULL));
    /* The input is already decoded. Without NOENT, an id would keep "&#38;" for "&amp;". */
    xmlCtxtUseOptions(self.parser, XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_IGNORE_ENC);

    bool ok = read_tags(&self, on_row, data);
    if (self.value)
        end_value(&self);
    xmlFreeDoc(self.parser->myDoc);
    xmlFreeParserCtxt(self.parser);
    json_decref(self.name);
    json_decref(self.attribute);
    json_decref(self.pairs);
    return ok;
}
