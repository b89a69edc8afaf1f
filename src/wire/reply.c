#include "wire/reply.h"

#include <stdlib.h>
#include <string.h>

#include "base/item.h"
#include "base/text.h"

enum {
    USAGE_DECIMALS = 10
};

/* Where in a document an element stands. */
typedef enum place {
    IGNORED,
    RESPONSE,
    GET_RESULT,
    SELECT_RESULT,
    LIST_RESULT,
    METADATA_RESULT,
    ITEM,
    ITEM_NAME,
    ATTRIBUTE,
    ATTRIBUTE_NAME,
    ATTRIBUTE_VALUE,
    PAGE_TOKEN,
    DOMAIN_NAME,
    LIST_TOKEN,
    FIGURE,
    RESPONSE_METADATA,
    BOX_USAGE,
    FAILURE,
    ERRORS,
    ERROR,
    ERROR_CODE,
    ERROR_MESSAGE,
    REQUEST_ID
} place;

/* The commonest elements come first. */
static const struct rule {
    const char *name;
    place parent;
    place child;
    size_t figure; /* the field that a FIGURE fills */
} grammar[] = {
    {"Name", ATTRIBUTE, ATTRIBUTE_NAME},
    {"Value", ATTRIBUTE, ATTRIBUTE_VALUE},
    {"Attribute", ITEM, ATTRIBUTE},
    {"Attribute", GET_RESULT, ATTRIBUTE},
    {"Name", ITEM, ITEM_NAME},
    {"Item", SELECT_RESULT, ITEM},
    {"NextToken", SELECT_RESULT, PAGE_TOKEN},
    {"DomainName", LIST_RESULT, DOMAIN_NAME},
    {"NextToken", LIST_RESULT, LIST_TOKEN},
    {"ResponseMetadata", RESPONSE, RESPONSE_METADATA},
    {"BoxUsage", RESPONSE_METADATA, BOX_USAGE},
    {"GetAttributesResult", RESPONSE, GET_RESULT},
    {"SelectResult", RESPONSE, SELECT_RESULT},
    {"ListDomainsResult", RESPONSE, LIST_RESULT},
    {"DomainMetadataResult", RESPONSE, METADATA_RESULT},
    {"ItemCount", METADATA_RESULT, FIGURE, offsetof(sdbs_domain_info, item_count)},
    {"ItemNamesSizeBytes", METADATA_RESULT, FIGURE, offsetof(sdbs_domain_info, item_name_bytes)},
    {"AttributeNameCount", METADATA_RESULT, FIGURE, offsetof(sdbs_domain_info, attr_name_count)},
    {"AttributeNamesSizeBytes", METADATA_RESULT, FIGURE,
     offsetof(sdbs_domain_info, attr_name_bytes)},
    {"AttributeValueCount", METADATA_RESULT, FIGURE, offsetof(sdbs_domain_info, value_count)},
    {"AttributeValuesSizeBytes", METADATA_RESULT, FIGURE, offsetof(sdbs_domain_info, value_bytes)},
    {"Timestamp", METADATA_RESULT, FIGURE, offsetof(sdbs_domain_info, timestamp)},
    {"Errors", FAILURE, ERRORS},
    {"Error", ERRORS, ERROR},
    {"Code", ERROR, ERROR_CODE},
    {"Message", ERROR, ERROR_MESSAGE},
    {"BoxUsage", ERROR, BOX_USAGE},
    {"RequestID", FAILURE, REQUEST_ID},
};

typedef struct parser {
    sdbs__reply *reply;
    sdbs__action action;
    place path[SDBS__XML_MAX_DEPTH];
    size_t figure;
    bool has_result;
    size_t errors;

    const char *matched[SDBS__COUNT(grammar)]; /* the last name that each rule took */

    /* The item under way. A text is NULL until it has come. */
    sdbs__item_parts item;
    sdbs_attr *pairs;
} parser;

static sdbs__xml_status stored(bool enough_memory)
{
    return enough_memory ? SDBS__XML_OK : SDBS__XML_NO_MEMORY;
}

static sdbs__xml_status required(bool holds)
{
    return holds ? SDBS__XML_OK : SDBS__XML_REFUSED;
}

static bool is_action_and(const parser *self, const char *name, const char *suffix)
{
    const char *action = sdbs__action_name(self->action);

    return strncmp(name, action, strlen(action)) == 0 && strcmp(name + strlen(action), suffix) == 0;
}

static place enter(parser *self, size_t depth, const char *name)
{
    if (depth == 0 && strcmp(name, "Response") == 0)
        return FAILURE;
    if (depth == 0)
        return is_action_and(self, name, "Response") ? RESPONSE : IGNORED;

    for (size_t i = 0; i < SDBS__COUNT(grammar); i++) {
        const struct rule *rule = &grammar[i];

        /* libxml2 keeps one copy of each name, so its address mostly settles the matter. */
        if (rule->parent == self->path[depth - 1] &&
            (name == self->matched[i] || (*name == *rule->name && strcmp(name, rule->name) == 0))) {
            self->matched[i] = name;
            self->figure = rule->figure;
            return rule->child;
        }
    }
    return IGNORED;
}

static sdbs__xml_status open_result(parser *self, place result, const char *name)
{
    sdbs__reply *reply = self->reply;

    if (self->has_result || !is_action_and(self, name, "Result"))
        return SDBS__XML_REFUSED;
    self->has_result = true;
    if (result == SELECT_RESULT)
        return stored((reply->page = calloc(1, sizeof(*reply->page))) != NULL);
    if (result == LIST_RESULT)
        return stored((reply->names = calloc(1, sizeof(*reply->names))) != NULL);
    return SDBS__XML_OK;
}

static sdbs__xml_status on_open(void *data, size_t depth, const char *name)
{
    parser *self = data;
    place here = self->path[depth] = enter(self, depth, name);

    switch (here) {
    case GET_RESULT:
    case SELECT_RESULT:
    case LIST_RESULT:
    case METADATA_RESULT:
        return open_result(self, here, name);
    case ITEM:
        self->item = (sdbs__item_parts){.attrs = self->pairs};
        return SDBS__XML_OK;
    case ATTRIBUTE:
        if (self->item.attr_count == SDBS_MAX_PAIRS)
            return SDBS__XML_REFUSED;
        self->pairs[self->item.attr_count] = (sdbs_attr){0};
        return SDBS__XML_OK;
    default:
        return required(depth > 0 || here != IGNORED);
    }
}

static const char *take_text(parser *self, const char *text, size_t length)
{
    if (!self->item.text)
        self->item.text = text;
    self->item.text_size = (size_t)(text - self->item.text) + length + 1;
    return text;
}

static sdbs__xml_status close_item(parser *self)
{
    if (!self->item.name)
        return SDBS__XML_REFUSED;

    sdbs_item *item = sdbs__item_assemble(&self->item);
    return stored(item && sdbs__page_add(self->reply->page, item));
}

static sdbs__xml_status keep_token(char **out, const char *text)
{
    free(*out);
    *out = *text ? strdup(text) : NULL;
    return stored(*out || !*text);
}

static sdbs__xml_status keep_detail(sdbs__buffer *out, bool wanted, const char *text)
{
    if (wanted)
        sdbs__buffer_puts(out, text);
    return stored(!out->failed);
}

/* Not strtod(), which follows the program's locale. Only statistics use it, so junk counts as 0. */
static uint64_t parse_usage(const char *text)
{
    const char *point = text + strspn(text, "0123456789");
    size_t decimals = *point == '.' ? SDBS__MIN(strlen(point + 1), USAGE_DECIMALS) : 0;
    uint64_t whole = 0;
    uint64_t fraction = 0;

    if (!sdbs__parse_u64(&whole, text, (size_t)(point - text)) ||
        (decimals > 0 && !sdbs__parse_u64(&fraction, point + 1, decimals)))
        return 0;
    for (; decimals < USAGE_DECIMALS; decimals++)
        fraction *= 10;
    return whole * SDBS__USAGE_PER_HOUR + fraction;
}

static sdbs__xml_status on_close(void *data, size_t depth, const char *text, size_t length)
{
    parser *self = data;
    sdbs__reply *reply = self->reply;
    sdbs__item_parts *item = &self->item;
    sdbs_attr *current = &self->pairs[item->attr_count];

    switch (self->path[depth]) {
    case ATTRIBUTE_NAME:
        current->name = take_text(self, text, length);
        current->name_length = length;
        return SDBS__XML_OK;
    case ATTRIBUTE_VALUE:
        current->value = take_text(self, text, length);
        current->value_length = length;
        return SDBS__XML_OK;
    case ATTRIBUTE:
        item->attr_count++;
        return required(current->name && current->value);
    case ITEM_NAME:
        item->name = text;
        item->name_length = length;
        return SDBS__XML_OK;
    case ITEM:
        return close_item(self);
    case GET_RESULT:
        return stored(item->attr_count == 0 || (reply->item = sdbs__item_assemble(item)) != NULL);
    case PAGE_TOKEN:
        return keep_token(&reply->page->next_token, text);
    case DOMAIN_NAME:
        return stored(sdbs__names_add(reply->names, text));
    case LIST_TOKEN:
        return keep_token(&reply->names->next_token, text);
    case FIGURE:
        return required(sdbs__parse_u64((uint64_t *)(void *)((char *)&reply->info + self->figure),
                                        text, length));
    case BOX_USAGE:
        reply->box_usage += parse_usage(text);
        return SDBS__XML_OK;
    case RESPONSE:
        return required(self->has_result || sdbs__action_writes(self->action));
    case ERROR_CODE:
        return keep_detail(&reply->code, self->errors == 0, text);
    case ERROR_MESSAGE:
        return keep_detail(&reply->message, self->errors == 0, text);
    case REQUEST_ID:
        return keep_detail(&reply->request_id, true, text);
    case ERROR:
        self->errors++;
        return SDBS__XML_OK;
    case FAILURE:
        return required(reply->code.length > 0);
    default:
        return SDBS__XML_OK;
    }
}

sdbs__xml_status sdbs__reply_parse(sdbs__reply *reply, sdbs__xml_parser *xml, sdbs__action action,
                                   const char *item_name, size_t item_name_length, const char *body,
                                   size_t length)
{
    static const sdbs__xml_handler handler = {on_open, on_close};
    sdbs_attr pairs[SDBS_MAX_PAIRS];
    parser self = {reply, action, .item = {item_name, item_name_length, pairs}, .pairs = pairs};
    sdbs__xml_status status = sdbs__xml_read(xml, body, length, &handler, &self);

    if (status != SDBS__XML_OK)
        sdbs__reply_clear(reply);
    return status;
}

void sdbs__reply_clear(sdbs__reply *reply)
{
    sdbs_item_free(reply->item);
    sdbs_page_free(reply->page);
    sdbs_names_free(reply->names);
    sdbs__buffer_dispose(&reply->code);
    sdbs__buffer_dispose(&reply->message);
    sdbs__buffer_dispose(&reply->request_id);
    *reply = (sdbs__reply){0};
}
