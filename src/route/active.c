#include "route/active.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "route/id.h"
#include "sdbshard/id.h"

static sdbs_status reserve(sdbs_active_list *list, size_t count, sdbs_error *error)
{
    sdbs__active_tag *tags = realloc(list->tags, SDBS__MAX(count, 1) * sizeof(*tags));

    if (!tags)
        return SDBS__NO_MEMORY(error);
    list->tags = tags;
    return SDBS_OK;
}

static void append(sdbs_active_list *list, sdbs__tag tag)
{
    list->tags[list->count++] = (sdbs__active_tag){tag, sdbs__tag_spell(tag)};
}

static size_t position(const sdbs_active_list *list, sdbs__tag tag)
{
    size_t at = 0;

    while (at < list->count && list->tags[at].tag != tag)
        at++;
    return at;
}

static sdbs_status check_unused_tags(const sdbs_active_list *list, size_t wanted, sdbs_error *error)
{
    if (wanted <= SDBS_MAX_TAGS - list->next)
        return SDBS_OK;
    return SDBS__FAIL(
        error, SDBS_ERR_TABLE_LIMIT,
        "a table can use %d tags in all, so it has %u left, not %zu; ask for fewer, or "
        "use another table",
        SDBS_MAX_TAGS, SDBS_MAX_TAGS - list->next, wanted);
}

sdbs_status sdbs__active_parse(sdbs_active_list *out, const char *tags, const char *next_tag,
                               sdbs_error *error)
{
    bool seen[SDBS_MAX_TAGS] = {false};
    sdbs_status status = sdbs__tag_argument(&out->next, next_tag, error);

    if (status < 0)
        return status;
    if (out->next > SDBS_MAX_TAGS)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "the next tag, %s, is past the limit of %d tags",
                          next_tag, SDBS_MAX_TAGS);
    if ((status = reserve(out, SDBS__MIN(out->next, strlen(tags)), error)) < 0)
        return status;

    for (const char *at = tags;; at++) {
        size_t length = strcspn(at, ",");
        sdbs__tag tag = 0;

        if (!sdbs__tag_parse(&tag, at, length) || tag >= out->next || seen[tag])
            return SDBS__FAIL(error, SDBS_ERR_INVALID,
                              "\"%s\" cannot be in the active list, which is distinct tags before "
                              "%s, joined by commas",
                              sdbs__excerpt(at, length).text, next_tag);
        seen[tag] = true;
        append(out, tag);
        at += length;
        if (*at == '\0')
            return SDBS_OK;
    }
}

sdbs_status sdbs__active_copy(sdbs_active_list *out, const sdbs_active_list *list,
                              sdbs_error *error)
{
    sdbs_status status = reserve(out, list->count, error);

    if (status < 0)
        return status;
    memcpy(out->tags, list->tags, list->count * sizeof(*list->tags));
    out->count = list->count;
    out->next = list->next;
    return SDBS_OK;
}

void sdbs__active_print(sdbs__buffer *out, const sdbs_active_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        sdbs__buffer_puts(out, i > 0 ? "," : "");
        sdbs__buffer_puts(out, list->tags[i].name.text);
    }
}

bool sdbs__active_contains(const sdbs_active_list *list, sdbs__tag tag)
{
    return position(list, tag) < list->count;
}

void sdbs__active_remove(sdbs_active_list *list, sdbs__tag tag)
{
    size_t at = position(list, tag);

    list->count--;
    memmove(&list->tags[at], &list->tags[at + 1], (list->count - at) * sizeof(*list->tags));
}

sdbs_status sdbs__active_rotate(sdbs_active_list *list, sdbs__tag tag, sdbs_error *error)
{
    if (!sdbs__active_contains(list, tag))
        return SDBS__FAIL(error, SDBS_ERR_NO_SUCH_TAG, "tag %s is not in the active list",
                          sdbs__tag_spell(tag).text);

    sdbs_status status = check_unused_tags(list, 1, error);
    if (status < 0)
        return status;
    sdbs__active_remove(list, tag);
    append(list, list->next++);
    return SDBS_OK;
}

sdbs_status sdbs__active_grow(sdbs_active_list *list, size_t count, sdbs_error *error)
{
    sdbs_status status = check_unused_tags(list, count, error);

    if (status < 0 || (status = reserve(list, list->count + count, error)) < 0)
        return status;
    for (size_t i = 0; i < count; i++)
        append(list, list->next++);
    return SDBS_OK;
}

void sdbs__active_dispose(sdbs_active_list *list)
{
    free(list->tags);
}

/* Moves a list that was built on the stack to the heap, if building it worked. */
static sdbs_status hand_over(sdbs_active_list **out, sdbs_active_list *list, sdbs_status status,
                             sdbs_error *error, sdbs_error **err)
{
    *out = status < 0 ? NULL : malloc(sizeof(**out));
    if (*out) {
        **out = *list;
        return SDBS_OK;
    }
    sdbs__active_dispose(list);
    return sdbs__report(status < 0 ? status : SDBS__NO_MEMORY(error), error, err);
}

sdbs_status sdbs_active_list_new(sdbs_active_list **out, size_t count, sdbs_error **err)
{
    sdbs_active_list list = {0};
    sdbs_error error;

    if (!out)
        return sdbs__report_null_argument(err);

    sdbs_status status =
        count > 0 ? sdbs__active_grow(&list, count, &error)
                  : SDBS__FAIL(&error, SDBS_ERR_INVALID, "an active list needs at least one tag");
    return hand_over(out, &list, status, &error, err);
}

sdbs_status sdbs_active_list_parse(sdbs_active_list **out, const char *tags, const char *next_tag,
                                   sdbs_error **err)
{
    sdbs_active_list list = {0};
    sdbs_error error;

    if (!out)
        return sdbs__report_null_argument(err);

    sdbs_status status = sdbs__active_parse(&list, tags ? tags : "", next_tag, &error);
    return hand_over(out, &list, status, &error, err);
}

size_t sdbs_active_list_count(const sdbs_active_list *list)
{
    return list->count;
}

const char *sdbs_active_list_tag(const sdbs_active_list *list, size_t index)
{
    return index < list->count ? list->tags[index].name.text : NULL;
}

void sdbs_active_list_place(sdbs_id *out, const sdbs_active_list *list, uint64_t number)
{
    sdbs__id_make_named(out, number, &list->tags[number % list->count].name);
}

sdbs_status sdbs_active_list_rotate(sdbs_active_list *list, const char *tag, sdbs_error **err)
{
    sdbs__tag index = 0;
    sdbs_error error;

    if (!list)
        return sdbs__report_null_argument(err);

    sdbs_status status = sdbs__tag_argument(&index, tag, &error);
    if (status == SDBS_OK)
        status = sdbs__active_rotate(list, index, &error);
    return sdbs__report(status, &error, err);
}

sdbs_status sdbs_active_list_grow(sdbs_active_list *list, size_t count, sdbs_error **err)
{
    sdbs_error error;

    if (!list)
        return sdbs__report_null_argument(err);
    return sdbs__report(sdbs__active_grow(list, count, &error), &error, err);
}

void sdbs_active_list_free(sdbs_active_list *list)
{
    if (list)
        sdbs__active_dispose(list);
    free(list);
}

enum {
    DEFAULT_WRITES_PER_SECOND = 25,
    SECONDS_PER_HOUR = 3600
};

uint64_t sdbs_plan_domains(uint64_t requests_per_hour, uint32_t writes_per_second)
{
    uint64_t rate = writes_per_second ? writes_per_second : DEFAULT_WRITES_PER_SECOND;

    return requests_per_hour == 0 ? 1 : (requests_per_hour - 1) / (rate * SECONDS_PER_HOUR) + 1;
}
