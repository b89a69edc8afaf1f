/* Writing a user's text into a reply. */
#ifndef SDBS_MOCK_XML_H
#define SDBS_MOCK_XML_H

#include "common.h"

/* Appends <tag>text</tag>: escaped, or wholly in base64 if XML cannot hold it. */
void sdbs__mock_xml_element(sdbs__buffer *xml, const char *tag, mock_text text);

/* Appends base64 with a line feed after every 76 characters. */
void sdbs__mock_base64(sdbs__buffer *out, const void *bytes, size_t count);

#endif
