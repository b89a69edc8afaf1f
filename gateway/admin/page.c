/* The page. Text from anywhere but this file goes through put_text(). */
#include <inttypes.h>
#include <string.h>

#include "views.h"

enum {
    RELOAD_S = 10,
    FILLING_PERCENT = 75,
    NEARLY_FULL_PERCENT = 90
};

typedef struct page {
    FILE *out;
    const survey *findings;
    traffic_sample now;
} page;

/* Of one domain, or of all of a table's. */
typedef struct figures {
    uint64_t capacity;
    uint64_t bytes;
    uint64_t items;
    rates traffic;
} figures;

static void put_text(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&' || *text == '"' || *text == '\'')
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}

static void put_count(FILE *out, uint64_t count)
{
    uint64_t unit = 1;

    while (count / unit >= 1000)
        unit *= 1000;
    fprintf(out, "%" PRIu64, count / unit);
    while ((unit /= 1000) > 0)
        fprintf(out, ",%03" PRIu64, count / unit % 1000);
}

static void put_counted(FILE *out, uint64_t count, const char *noun)
{
    put_count(out, count);
    fprintf(out, " %s%s", noun, count == 1 ? "" : "s");
}

static void put_bytes(FILE *out, uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    double size = (double)bytes;
    size_t unit = 0;

    for (; size >= 999.5; unit++)
        size /= 1000;
    fprintf(out, "%.*f %s", unit > 0 && size < 99.95 ? 1 : 0, size, units[unit]);
}

static void put_age(FILE *out, double seconds)
{
    if (seconds < 1)
        fputs("just now", out);
    else if (seconds < 120)
        fprintf(out, "%.0f s ago", seconds);
    else if (seconds < 7200)
        fprintf(out, "%.0f min ago", seconds / 60);
    else
        fprintf(out, "%.0f h ago", seconds / 3600);
}

static void put_name(FILE *out, const char *domain, const char *location)
{
    fputs("<code>", out);
    put_text(out, domain);
    fputs("</code>", out);
    if (*location) {
        fputs(" <small>at ", out);
        put_text(out, location);
        fputs("</small>", out);
    }
}

static void put_badge(FILE *out, const char *tone, const char *text)
{
    fprintf(out, "<span class=\"badge %s\">", tone);
    put_text(out, text);
    fputs("</span>\n", out);
}

static void begin_note(FILE *out, const char *tone, const char *title)
{
    fprintf(out, "<p class=\"note %s\"><b>%s</b> <span>", tone, title);
}

static void end_note(FILE *out)
{
    fputs("</span></p>\n", out);
}

static void put_failure(FILE *out, const char *title, const char *message)
{
    begin_note(out, "bad", title);
    put_text(out, message);
    end_note(out);
}

static void put_places(FILE *out, const char *first, const char *location, size_t count)
{
    put_name(out, first, location);
    if (count > 1)
        fprintf(out, " and %zu more", count - 1);
}

static void put_migration(FILE *out, const sdbs_split_info *split)
{
    begin_note(out, "info", "Migration");
    fputs("from ", out);
    put_places(out, split->source, "", split->source_count);
    fputs(" to ", out);
    put_places(out, split->destination, split->location, split->destination_count);
    fputs(": <b>", out);
    put_text(out, sdbs_split_phase_name(split->phase));
    fputs("</b>", out);
    if (split->phase == SDBS_SPLIT_COPYING)
        fprintf(out, ", round %u", split->round);
    end_note(out);
}

static void put_report(FILE *out, const sdbs_throttling *report)
{
    begin_note(out, "warn", "Throttling");
    fputs("was reported ", out);
    put_age(out, (double)report->seconds_ago);
    fprintf(out, ", for %u%% of a writer's writes. Cause: ", report->percent);
    put_text(out, sdbs_throttling_cause_name(report->cause));
    fputs(".", out);
    end_note(out);
}

static void put_fill(FILE *out, const figures *row)
{
    double percent = row->capacity ? 100 * (double)row->bytes / (double)row->capacity : 0;
    const char *tone = percent >= FILLING_PERCENT ? "warn" : "info";

    fprintf(out, "<td><span class=\"bar %s\"><span style=\"width: %.1f%%\"></span></span>%.0f%%",
            percent >= NEARLY_FULL_PERCENT ? "bad" : tone, percent < 100 ? percent : 100, percent);
    fputs("</td><td>", out);
    put_bytes(out, row->bytes);
    fputs("</td><td>", out);
    put_count(out, row->items);
    fputs("</td>", out);
}

static void put_traffic(FILE *out, const rates *traffic)
{
    fprintf(out, "<td>%.1f</td>", traffic->writes);
    if (traffic->throttles <= 0 && traffic->pace <= 0) {
        fputs("<td><small>no</small></td>", out);
        return;
    }
    fputs("<td class=\"warn\">", out);
    if (traffic->pace > 0)
        fprintf(out, "<small>paced at %.0f/s</small> ", traffic->pace);
    fprintf(out, "%.0f%%</td>", 100 * traffic->throttles / traffic->requests);
}

static figures figures_of(const page *self, const sdbs_table_info *info, size_t index)
{
    const sdbs_shard_info *domain = info->shards[index];

    return (figures){domain->error || domain->missing ? 0 : info->capacity, domain->bytes,
                     domain->items, traffic_between(&self->findings->baseline, &self->now, domain)};
}

static figures total_of(const page *self, const sdbs_table_info *info)
{
    figures total = {0};

    for (size_t i = 0; i < info->shard_count; i++) {
        const figures row = figures_of(self, info, i);

        total.capacity += row.capacity;
        total.bytes += row.bytes;
        total.items += row.items;
        total.traffic.requests += row.traffic.requests;
        total.traffic.writes += row.traffic.writes;
        total.traffic.throttles += row.traffic.throttles;
    }
    return total;
}

static void put_domain(FILE *out, const sdbs_shard_info *domain, const figures *row)
{
    fputs("<tr><th scope=\"row\">", out);
    put_name(out, domain->domain, domain->location);
    fputs(domain->active ? "</th>" : " <small>retired</small></th>", out);
    if (domain->error || domain->missing) {
        fputs("<td colspan=\"3\" class=\"bad\">Not measured: ", out);
        put_text(out, domain->error ? sdbs_error_message(domain->error) : "it does not exist");
        fputs("</td>", out);
    } else {
        put_fill(out, row);
    }
    put_traffic(out, &row->traffic);
    fputs("</tr>\n", out);
}

static void put_domains(const page *self, const sdbs_table_info *info)
{
    FILE *out = self->out;

    fputs("<table>\n<thead><tr><th>Domain</th><th>Fill</th><th>Size</th><th>Items</th>"
          "<th>Writes/s</th><th>Throttled</th></tr></thead>\n<tbody>\n",
          out);
    for (size_t i = 0; i < info->shard_count; i++) {
        const figures row = figures_of(self, info, i);

        put_domain(out, info->shards[i], &row);
    }
    fputs("</tbody>\n", out);
    if (info->shard_count > 1) {
        const figures total = total_of(self, info);

        fputs("<tfoot><tr><th scope=\"row\">Total</th>", out);
        put_fill(out, &total);
        put_traffic(out, &total.traffic);
        fputs("</tr></tfoot>\n", out);
    }
    fputs("</table>\n", out);
}

static void put_summary(const page *self, const surveyed_table *table)
{
    const sdbs_table_info *info = table->info;
    FILE *out = self->out;

    fputs("<small>", out);
    put_text(out, info->kind);
    fputs(", ", out);
    put_counted(out, info->shard_count, "domain");
    fputs(" of ", out);
    put_bytes(out, info->capacity);
    fputs("</small>\n", out);
    if (strcmp(info->state, "stable") != 0)
        put_badge(out, "info", info->state);
    if (*table->failure || *self->findings->failure)
        put_badge(out, "bad", "stale");
    fputs("<small>measured ", out);
    put_age(out, (double)(self->now.taken_at_ms - table->measured_at_ms) / 1000);
    fputs("</small>", out);
}

static void put_table(const page *self, const surveyed_table *table)
{
    const sdbs_table_info *info = table->info;
    FILE *out = self->out;

    fputs("<section>\n<header><h2>", out);
    put_text(out, table->name);
    fputs("</h2>\n", out);
    if (info)
        put_summary(self, table);
    else
        fputs("<small>not measured yet</small>", out);
    fputs("</header>\n", out);
    if (*table->failure)
        put_failure(out, "Cannot read this table:", table->failure);
    if (info && info->split)
        put_migration(out, info->split);
    if (info && info->throttling)
        put_report(out, info->throttling);
    if (info)
        put_domains(self, info);
    fputs("</section>\n", out);
}

static void put_top(FILE *out, const gateway_vitals *vitals)
{
    bool draining = vitals->draining;

    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"refresh\" content=\"%d\">\n<title>sdbshard gateway</title>\n"
            "<style>\n%s</style>\n<header><h1>sdbshard gateway</h1>\n",
            RELOAD_S, page_style);
    put_badge(out, draining ? "warn" : "good", draining ? "draining" : "serving");
    fputs("<small>", out);
    put_counted(out, vitals->connections, "connection");
    fputs(", ", out);
    put_counted(out, vitals->requests_in_flight, "request");
    fputs(" in flight</small></header>\n", out);
}

static void put_state_of_survey(FILE *out, const survey *findings)
{
    if (*findings->failure) {
        put_failure(out, "Cannot read the catalog:", findings->failure);
    } else if (findings->is_under_way) {
        begin_note(out, "info", "Still measuring.");
        fputs("SimpleDB has yet to answer for some of the tables.", out);
        end_note(out);
    } else if (findings->has_ended && !findings->tables) {
        begin_note(out, "info", "No tables yet.");
        fputs("Make one with <code>sdbshard create</code> or <code>sdbshard adopt</code>.", out);
        end_note(out);
    }
    if (findings->tables_left_out > 0) {
        begin_note(out, "warn", "Not shown:");
        put_counted(out, findings->tables_left_out, "more table");
        end_note(out);
    }
}

bool write_page(FILE *out, sdbs_client *client, const gateway_vitals *vitals,
                const survey *findings)
{
    const page self = {out, findings, traffic_sample_take(client)};

    if (!self.now.stats)
        return false;
    put_top(out, vitals);
    fputs("<main>\n", out);
    put_state_of_survey(out, findings);
    for (const surveyed_table *table = findings->tables; table; table = table->next)
        put_table(&self, table);
    fprintf(out,
            "</main>\n<footer>Writes and throttling count this gateway's requests over the last "
            "%.0f s. A batch is one write, even of combined puts. See also <a "
            "href=\"metrics\">metrics</a>."
            "</footer>\n</html>\n",
            (double)(self.now.taken_at_ms - findings->baseline.taken_at_ms) / 1000);
    sdbs_stats_free(self.now.stats);
    return true;
}
