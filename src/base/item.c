#include "base/item.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static const char *copy_text(char **room, const char *text, size_t length)
{
    char *copy = *room;

    if (!text)
        return NULL;
    memcpy(copy, text, length);
    copy[length] = '\0';
    *room += length + 1;
    return copy;
}

static size_t size_for(size_t name_length, size_t attr_count, size_t text_size)
{
    return sizeof(sdbs_item) + attr_count * sizeof(sdbs_attr) + text_size + name_length + 1;
}

size_t sdbs__item_size(const sdbs_item *item)
{
    return size_for(item->name_length, item->attr_count, item->text_size);
}

/* All but the pairs and their text. */
static sdbs_item *allocate(const char *name, size_t name_length, size_t attr_count,
                           size_t text_size)
{
    sdbs_item *item = malloc(size_for(name_length, attr_count, text_size));

    if (!item)
        return NULL;

    char *room = (char *)&item->attrs[attr_count] + text_size;
    *item = (sdbs_item){copy_text(&room, name, name_length), name_length, attr_count, text_size};
    return item;
}

sdbs_item *sdbs__item_new(const char *name, size_t name_length, const sdbs_attr *attrs,
                          size_t attr_count)
{
    size_t text_size = 0;

    for (size_t i = 0; i < attr_count; i++)
        text_size += attrs[i].name_length + 1 + attrs[i].value_length + 1;

    sdbs_item *item = allocate(name, name_length, attr_count, text_size);
    if (!item)
        return NULL;

    char *room = (char *)&item->attrs[attr_count];
    for (size_t i = 0; i < attr_count; i++) {
        item->attrs[i] = attrs[i];
        item->attrs[i].name = copy_text(&room, attrs[i].name, attrs[i].name_length);
        item->attrs[i].value = copy_text(&room, attrs[i].value, attrs[i].value_length);
    }
    return item;
}

sdbs_item *sdbs__item_assemble(const sdbs__item_parts *parts)
{
    sdbs_item *item =
        allocate(parts->name, parts->name_length, parts->attr_count, parts->text_size);

    if (!item || parts->attr_count == 0)
        return item;

    const char *text = memcpy(&item->attrs[parts->attr_count], parts->text, parts->text_size);
    for (size_t i = 0; i < parts->attr_count; i++) {
        const sdbs_attr *from = &parts->attrs[i];

        item->attrs[i] = *from;
        item->attrs[i].name = text + (from->name - parts->text);
        item->attrs[i].value = from->value ? text + (from->value - parts->text) : NULL;
    }
    return item;
}

sdbs_item *sdbs__item_copy(const sdbs_item *item)
{
    return sdbs__item_assemble(
        &(sdbs__item_parts){item->name, item->name_length, item->attrs, item->attr_count,
                            (const char *)&item->attrs[item->attr_count], item->text_size});
}

sdbs_item *sdbs__item_with(const sdbs_item *item, const sdbs_attr *pair)
{
    sdbs_attr attrs[SDBS_MAX_PAIRS];

    assert(item->attr_count < SDBS_MAX_PAIRS);
    memcpy(attrs, item->attrs, item->attr_count * sizeof(*attrs));
    attrs[item->attr_count] = *pair;
    return sdbs__item_new(item->name, item->name_length, attrs, item->attr_count + 1);
}

/* The pair's text stays where it is, and the room that the pair took counts as text too. */
void sdbs__item_remove(sdbs_item *item, size_t index)
{
    assert(index < item->attr_count);
    item->attr_count--;
    memmove(&item->attrs[index], &item->attrs[index + 1],
            (item->attr_count - index) * sizeof(sdbs_attr));
    item->text_size += sizeof(sdbs_attr);
}

static bool same_pair(const sdbs_attr *a, const sdbs_attr *b)
{
    return sdbs__text_equal(a->name, a->name_length, b->name, b->name_length) &&
           sdbs__text_equal(a->value, a->value_length, b->value, b->value_length);
}

bool sdbs__item_has_pair(const sdbs_item *item, const sdbs_attr *pair)
{
    for (size_t i = 0; i < item->attr_count; i++) {
        if (same_pair(&item->attrs[i], pair))
            return true;
    }
    return false;
}

bool sdbs__item_includes(const sdbs_item *item, const sdbs_item *part)
{
    for (size_t i = 0; i < part->attr_count; i++) {
        if (!sdbs__item_has_pair(item, &part->attrs[i]))
            return false;
    }
    return true;
}

const char *sdbs_item_name(const sdbs_item *item)
{
    return item->name;
}

size_t sdbs_item_name_length(const sdbs_item *item)
{
    return item->name_length;
}

size_t sdbs_item_attr_count(const sdbs_item *item)
{
    return item->attr_count;
}

const sdbs_attr *sdbs_item_attrs(const sdbs_item *item)
{
    return item->attrs;
}

const sdbs_attr *sdbs_item_find(const sdbs_item *item, const char *name, const sdbs_attr *previous)
{
    const sdbs_attr *end = item->attrs + item->attr_count;
    size_t length = strlen(name);

    for (const sdbs_attr *attr = previous ? previous + 1 : item->attrs; attr < end; attr++) {
        if (sdbs__text_equal(attr->name, attr->name_length, name, length))
            return attr;
    }
    return NULL;
}

const char *sdbs_item_value(const sdbs_item *item, const char *name)
{
    const sdbs_attr *attr = sdbs_item_find(item, name, NULL);

    return attr ? attr->value : NULL;
}

void sdbs_item_free(sdbs_item *item)
{
    free(item);
}

static sdbs_item **items_of(const sdbs_page *page)
{
    return (sdbs_item **)(void *)page->items.data;
}

bool sdbs__page_add(sdbs_page *page, sdbs_item *item)
{
    sdbs__buffer_append(&page->items, &item, sizeof(sdbs_item *));
    if (page->items.failed)
        sdbs_item_free(item);
    return !page->items.failed;
}

size_t sdbs_page_count(const sdbs_page *page)
{
    return page->items.length / sizeof(sdbs_item *);
}

const sdbs_item *sdbs_page_item(const sdbs_page *page, size_t index)
{
    return index < sdbs_page_count(page) ? items_of(page)[index] : NULL;
}

const char *sdbs_page_next_token(const sdbs_page *page)
{
    return page->next_token;
}

void sdbs__page_clear(sdbs_page *page)
{
    /* Newest first: then glibc mostly keeps the memory, and the next page faults none of it in. */
    for (size_t i = sdbs_page_count(page); i-- > 0;)
        sdbs_item_free(items_of(page)[i]);
    sdbs__buffer_dispose(&page->items);
    free(page->next_token);
    page->next_token = NULL;
}

void sdbs_page_free(sdbs_page *page)
{
    if (page)
        sdbs__page_clear(page);
    free(page);
}

sdbs_status sdbs__add_partial_count(uint64_t *total, const sdbs_page *page, sdbs_error *error)
{
    for (size_t i = 0; i < sdbs_page_count(page); i++) {
        const sdbs_item *item = sdbs_page_item(page, i);
        uint64_t part = 0;

        if (strcmp(sdbs_item_name(item), "Domain") != 0 ||
            !sdbs__parse_u64(&part, sdbs_item_value(item, "Count"), SDBS_NUL_TERMINATED))
            return SDBS__FAIL(
                error, SDBS_ERR_INVALID,
                "the answer is not a count; start the expression with select count(*)");
        *total += part;
    }
    return SDBS_OK;
}

static char **array_of(const sdbs_names *names)
{
    return (char **)(void *)names->names.data;
}

bool sdbs__names_add(sdbs_names *names, const char *name)
{
    if (!sdbs__buffer_reserve(&names->names, sizeof(char *)))
        return false;

    char *copy = strdup(name);
    if (!copy)
        return false;
    array_of(names)[sdbs_names_count(names)] = copy;
    sdbs__buffer_commit(&names->names, sizeof(char *));
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void sdbs__names_sort(sdbs_names *names)
{
    if (sdbs_names_count(names) > 1)
        qsort(array_of(names), sdbs_names_count(names), sizeof(char *), compare_names);
}

size_t sdbs_names_count(const sdbs_names *names)
{
    return names->names.length / sizeof(char *);
}

const char *sdbs_names_at(const sdbs_names *names, size_t index)
{
    return index < sdbs_names_count(names) ? array_of(names)[index] : NULL;
}

const char *sdbs_names_next_token(const sdbs_names *names)
{
    return names->next_token;
}

void sdbs_names_free(sdbs_names *names)
{
    if (!names)
        return;
    for (size_t i = 0; i < sdbs_names_count(names); i++)
        free(array_of(names)[i]);
    sdbs__buffer_dispose(&names->names);
    free(names->next_token);
    free(names);
}
