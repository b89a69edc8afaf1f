/* Writing a user's text into a reply. */
#ifndef SDBS_SERVER_XML_H
#define SDBS_SERVER_XML_H

#include "sdbshard/domain.h"
#include "server/text.h"

/* Appends <tag>text</tag>: escaped, or wholly in base64 if XML cannot hold it. */
void sdbs__server_xml_element(sdbs__buffer *xml, const char *tag, server_text text);

/* Appends one <Attribute>. */
void sdbs__server_xml_pair(sdbs__buffer *xml, server_text name, server_text value);

/* Appends a whole <DomainMetadataResult>. */
void sdbs__server_xml_metadata(sdbs__buffer *xml, const sdbs_domain_info *info);

/* Appends base64 with a line feed after every 76 characters. */
void sdbs__server_base64(sdbs__buffer *out, const void *bytes, size_t count);

/* Whether an element can hold the text without base64. */
bool sdbs__server_fits_xml(server_text text);

#endif
