#include "history.h"

#include <inttypes.h>

static void end_line(FILE *file)
{
    require(fputc('\n', file) != EOF && fflush(file) == 0, "writing the history", NULL);
}

static const char *or_dash(const char *text)
{
    return *text ? text : "-";
}

static void print_pairs(FILE *file, const sdbs_attr *attrs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fprintf(file, "%s%s=%s", i ? "," : "", attrs[i].name, attrs[i].value ? attrs[i].value : "");
}

static const char *patience_of(const sdbs_call_options *options)
{
    if (options->settle)
        return "settle";
    return options->timeout_ms ? "hasty" : "plain";
}

void history_begin(const change *write)
{
    FILE *file = write->lane->history;

    fprintf(file, "begin %s %" PRId64 " %s %s %s:", write->token, now_ns(),
            patience_of(&write->options), write->options.condition ? or_dash(write->expected) : "*",
            or_dash(write->target.id));
    print_pairs(file, write->attrs, write->attr_count);
    end_line(file);
}

void history_end(const change *write, sdbs_status status, const sdbs_error *error)
{
    FILE *file = write->lane->history;

    fprintf(file, "end %s %" PRId64 " %s %s %d %s", write->token, now_ns(),
            or_dash(write->target.id), sdbs_status_name(status), sdbs_error_may_have_applied(error),
            status < 0 ? sdbs_error_message(error) : "");
    end_line(file);
}

void history_row(lane *reader, const sdbs_item *item)
{
    fprintf(reader->history, " %s:", sdbs_item_name(item));
    print_pairs(reader->history, sdbs_item_attrs(item), sdbs_item_attr_count(item));
}

void history_get(lane *reader, int64_t start, const char *const *ids, sdbs_item *const *items,
                 size_t count)
{
    fprintf(reader->history, "get %" PRId64 " %" PRId64, start, now_ns());
    for (size_t i = 0; i < count; i++) {
        fprintf(reader->history, " %s:", ids[i]);
        if (items[i])
            print_pairs(reader->history, sdbs_item_attrs(items[i]), sdbs_item_attr_count(items[i]));
    }
    end_line(reader->history);
}

void history_count(lane *reader, int64_t start, const question *asked, uint64_t count)
{
    fprintf(reader->history, "count %" PRId64 " %" PRId64 " %s %" PRIu64, start, now_ns(),
            asked->scope, count);
    end_line(reader->history);
}

void history_page_head(lane *reader, int64_t since, const question *asked)
{
    fprintf(reader->history, "page %s %s %s %" PRId64, asked->token, asked->order, asked->scope,
            since);
}

void history_page_end(lane *reader, sdbs_status status)
{
    fprintf(reader->history, " %" PRId64 " %s", now_ns(), sdbs_status_name(status));
    end_line(reader->history);
}

sdbs_status history_page(lane *reader, int64_t since, const question *asked, sdbs_status status,
                         const sdbs_page *page)
{
    history_page_head(reader, since, asked);
    for (size_t i = 0; page && i < sdbs_page_count(page); i++)
        history_row(reader, sdbs_page_item(page, i));
    if (page && !sdbs_page_next_token(page))
        status = SDBS_DONE;
    history_page_end(reader, status);
    return status;
}

void history_failed_read(lane *reader, const sdbs_error *error)
{
    fprintf(reader->history, "failure %" PRId64 " %s %s", now_ns(),
            sdbs_status_name(sdbs_error_status(error)), sdbs_error_message(error));
    end_line(reader->history);
}
