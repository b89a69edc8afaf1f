#include "server/xml.h"

#include <inttypes.h>

#include <openssl/evp.h>

enum {
    BASE64_LINE_LENGTH = 76,
    BASE64_LINE_BYTES = BASE64_LINE_LENGTH / 4 * 3
};

void sdbs__server_base64(sdbs__buffer *out, const void *bytes, size_t count)
{
    for (size_t at = 0; at < count; at += BASE64_LINE_BYTES) {
        unsigned char line[BASE64_LINE_LENGTH + 1];
        int length = EVP_EncodeBlock(line, (const unsigned char *)bytes + at,
                                     (int)SDBS__MIN(count - at, BASE64_LINE_BYTES));

        if (at > 0)
            sdbs__buffer_puts(out, "\n");
        sdbs__buffer_append(out, line, (size_t)length);
    }
}

/* NUL, the restricted characters of XML 1.1, and Unicode's non-characters. */
static bool is_restricted(uint32_t point)
{
    if (point < 0x20)
        return point != '\t' && point != '\n' && point != '\r';
    return (point >= 0x7F && point <= 0x9F && point != 0x85) ||
           (point >= 0xFDD0 && point <= 0xFDEF) || (point & 0xFFFE) == 0xFFFE;
}

bool sdbs__server_fits_xml(server_text text)
{
    for (size_t at = 0; at < text.length;) {
        uint32_t point = (unsigned char)text.bytes[at];
        size_t width =
            point < 0x80 ? 1 : sdbs__utf8_next(&point, text.bytes + at, text.length - at);

        if (width == 0 || is_restricted(point))
            return false;
        at += width;
    }
    return true;
}

/* CR has no entity here on purpose: a client must cope with a parser that would make it LF. */
static const char *entity_for(char c)
{
    switch (c) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    default:
        return NULL;
    }
}

static void append_escaped(sdbs__buffer *xml, server_text text)
{
    size_t copied = 0;

    for (size_t at = 0; at < text.length; at++) {
        const char *entity = entity_for(text.bytes[at]);

        if (entity) {
            sdbs__buffer_append(xml, text.bytes + copied, at - copied);
            sdbs__buffer_puts(xml, entity);
            copied = at + 1;
        }
    }
    sdbs__buffer_append(xml, text.bytes + copied, text.length - copied);
}

static bool is_plain(server_text text)
{
    for (size_t at = 0; at < text.length; at++) {
        if (text.bytes[at] < ' ' || text.bytes[at] > '~' || entity_for(text.bytes[at]))
            return false;
    }
    return text.length > 0;
}

/* Most of a reply is written here, so it makes room only once. */
static void append_plain(sdbs__buffer *xml, server_text tag, server_text text)
{
    size_t size = strlen("<></>") + 2 * tag.length + text.length;
    char *at = sdbs__buffer_reserve(xml, size);

    if (!at)
        return;
    at = mempcpy(stpcpy(at, "<"), tag.bytes, tag.length);
    at = mempcpy(stpcpy(at, ">"), text.bytes, text.length);
    at = mempcpy(stpcpy(at, "</"), tag.bytes, tag.length);
    *at = '>';
    sdbs__buffer_commit(xml, size);
}

void sdbs__server_xml_element(sdbs__buffer *xml, const char *tag, server_text text)
{
    if (is_plain(text)) {
        append_plain(xml, text_of(tag), text);
        return;
    }
    sdbs__buffer_puts(xml, "<");
    sdbs__buffer_puts(xml, tag);
    if (text.length == 0) {
        sdbs__buffer_puts(xml, "/>");
        return;
    }
    if (sdbs__server_fits_xml(text)) {
        sdbs__buffer_puts(xml, ">");
        append_escaped(xml, text);
    } else {
        sdbs__buffer_puts(xml, " encoding=\"base64\">");
        sdbs__server_base64(xml, text.bytes, text.length);
    }
    sdbs__buffer_puts(xml, "</");
    sdbs__buffer_puts(xml, tag);
    sdbs__buffer_puts(xml, ">");
}

void sdbs__server_xml_pair(sdbs__buffer *xml, server_text name, server_text value)
{
    sdbs__buffer_puts(xml, "<Attribute>");
    sdbs__server_xml_element(xml, "Name", name);
    sdbs__server_xml_element(xml, "Value", value);
    sdbs__buffer_puts(xml, "</Attribute>");
}

static void write_number(sdbs__buffer *xml, const char *tag, uint64_t number)
{
    sdbs__buffer_printf(xml, "<%s>%" PRIu64 "</%s>", tag, number, tag);
}

void sdbs__server_xml_metadata(sdbs__buffer *xml, const sdbs_domain_info *info)
{
    sdbs__buffer_puts(xml, "<DomainMetadataResult>");
    write_number(xml, "ItemCount", info->item_count);
    write_number(xml, "ItemNamesSizeBytes", info->item_name_bytes);
    write_number(xml, "AttributeNameCount", info->attr_name_count);
    write_number(xml, "AttributeNamesSizeBytes", info->attr_name_bytes);
    write_number(xml, "AttributeValueCount", info->value_count);
    write_number(xml, "AttributeValuesSizeBytes", info->value_bytes);
    write_number(xml, "Timestamp", info->timestamp);
    sdbs__buffer_puts(xml, "</DomainMetadataResult>");
}
