/* A client's counters in Prometheus's text format. No number goes through the locale. */
#include <inttypes.h>
#include <stdlib.h>

#include "client/client.h"

#define NS_PER_HOUR 3.6e12

enum {
    US_DIGITS = 6,
    NS_DIGITS = 9
};

/* A number of 10^-digits. */
typedef struct decimal {
    uint64_t units;
    int digits;
} decimal;

/* The operations of one action on one table. */
typedef struct series {
    const char *table;
    sdbs__action action;
    sdbs__tally tally;
} series;

typedef struct writer {
    sdbs__buffer text;
    sdbs__buffer labels; /* of the samples being written */
    const char *family;
    sdbs__buffer series;  /* an array of them */
    sdbs__buffer domains; /* an array of sdbs__domain_stats */
} writer;

static void begin_family(writer *self, const char *name, const char *type, const char *help)
{
    self->family = name;
    sdbs__buffer_printf(&self->text, "# HELP sdbshard_%s %s\n# TYPE sdbshard_%s %s\n", name, help,
                        name, type);
}

static void add_label(sdbs__buffer *labels, const char *name, const char *value)
{
    sdbs__buffer_printf(labels, "%s%s=\"", labels->length > 0 ? "," : "", name);
    for (; *value; value++) {
        if (strchr("\\\"\n", *value))
            sdbs__buffer_puts(labels, "\\");
        sdbs__buffer_append(labels, *value == '\n' ? "n" : value, 1);
    }
    sdbs__buffer_puts(labels, "\"");
}

static void put_decimal(sdbs__buffer *text, decimal number)
{
    uint64_t one = 1;

    for (; number.digits > 0 && number.units % 10 == 0; number.digits--)
        number.units /= 10;
    for (int i = 0; i < number.digits; i++)
        one *= 10;
    sdbs__buffer_printf(text, "%" PRIu64, number.units / one);
    if (number.digits > 0)
        sdbs__buffer_printf(text, ".%0*" PRIu64, number.digits, number.units % one);
}

/* More labels may follow. */
static void begin_sample(writer *self, const char *suffix)
{
    self->text.failed = self->text.failed || self->labels.failed;
    sdbs__buffer_printf(&self->text, "sdbshard_%s%s{%s", self->family, suffix,
                        sdbs__buffer_text(&self->labels));
}

static void end_sample(writer *self, decimal value)
{
    sdbs__buffer_puts(&self->text, "} ");
    put_decimal(&self->text, value);
    sdbs__buffer_puts(&self->text, "\n");
}

static void put_sample(writer *self, const char *suffix, decimal value)
{
    begin_sample(self, suffix);
    end_sample(self, value);
}

static void put_operations(writer *self, const sdbs__tally *tally)
{
    put_sample(self, "", (decimal){tally->operations});
}

static void put_errors(writer *self, const sdbs__tally *tally)
{
    for (int slot = 0; slot < SDBS__STATUS_SLOTS; slot++) {
        if (tally->errors[slot] == 0)
            continue;
        begin_sample(self, "");
        add_label(&self->text, "status", sdbs_status_name((sdbs_status)-slot));
        end_sample(self, (decimal){tally->errors[slot]});
    }
}

static void put_requests(writer *self, const sdbs__tally *tally)
{
    put_sample(self, "", (decimal){tally->cost.requests});
}

static void put_throttles(writer *self, const sdbs__tally *tally)
{
    put_sample(self, "", (decimal){tally->cost.throttles});
}

static void put_box_usage(writer *self, const sdbs__tally *tally)
{
    double nanoseconds = tally->cost.box_usage * NS_PER_HOUR + 0.5;

    put_sample(self, "",
               (decimal){nanoseconds < 0x1p64 ? (uint64_t)nanoseconds : UINT64_MAX, NS_DIGITS});
}

static void put_durations(writer *self, const sdbs__tally *tally)
{
    uint64_t so_far = 0;

    for (size_t i = 0; i <= SDBS__LATENCY_BOUNDS; i++) {
        so_far += tally->within[i];
        begin_sample(self, "_bucket");
        sdbs__buffer_puts(&self->text, ",le=\"");
        if (i < SDBS__LATENCY_BOUNDS)
            put_decimal(&self->text, (decimal){(uint64_t)sdbs__latency_bounds[i], US_DIGITS});
        else
            sdbs__buffer_puts(&self->text, "+Inf");
        sdbs__buffer_puts(&self->text, "\"");
        end_sample(self, (decimal){so_far});
    }
    put_sample(self, "_sum", (decimal){tally->latency_us, US_DIGITS});
    put_sample(self, "_count", (decimal){tally->operations});
}

static const struct {
    const char *name;
    const char *type;
    const char *help;
    void (*put)(writer *self, const sdbs__tally *tally);
} operation_families[] = {
    {"operations_total", "counter", "Operations that have ended.", put_operations},
    {"errors_total", "counter", "Operations that have failed.", put_errors},
    {"requests_total", "counter", "Requests that operations sent to SimpleDB, with retries.",
     put_requests},
    {"throttles_total", "counter", "Requests that SimpleDB told to slow down.", put_throttles},
    {"box_usage_seconds_total", "counter", "The machine time that SimpleDB charged for them.",
     put_box_usage},
    {"operation_duration_seconds", "histogram",
     "How long operations took, with queues and retries.", put_durations},
};

static int by_table_and_action(const void *first, const void *second)
{
    const series *a = first;
    const series *b = second;
    int order = strcmp(a->table, b->table);

    return order ? order : (int)a->action - (int)b->action;
}

static void write_operations(writer *self)
{
    series *all = (void *)self->series.data;
    size_t count = self->series.length / sizeof(*all);

    if (count > 0)
        qsort(all, count, sizeof(*all), by_table_and_action);
    for (size_t family = 0; family < SDBS__COUNT(operation_families); family++) {
        begin_family(self, operation_families[family].name, operation_families[family].type,
                     operation_families[family].help);
        for (size_t i = 0; i < count; i++) {
            sdbs__buffer_clear(&self->labels);
            add_label(&self->labels, "table", all[i].table);
            add_label(&self->labels, "action", sdbs__action_name(all[i].action));
            operation_families[family].put(self, &all[i].tally);
        }
    }
}

#define FIELD(name) offsetof(sdbs__domain_stats, name)

static const struct {
    const char *name;
    const char *type;
    const char *help;
    size_t offset; /* of a uint64_t */
} domain_families[] = {
    {"domain_bytes", "gauge", "What a domain held when it was last measured.", FIELD(fill.bytes)},
    {"domain_items", "gauge", "The items that it held then.", FIELD(fill.items)},
    {"domain_capacity_bytes", "gauge", "What its table takes a full domain to hold.",
     FIELD(fill.capacity)},
    {"domain_measured_timestamp_seconds", "gauge", "When it was last measured.",
     FIELD(fill.measured_unix_s)},
    {"domain_requests_total", "counter", "All the requests that were sent to it.",
     FIELD(counters.requests)},
    {"domain_throttles_total", "counter", "The requests that it told to slow down.",
     FIELD(counters.throttles)},
};

static void write_domains(writer *self)
{
    sdbs__domain_stats *all = (void *)self->domains.data;
    size_t count = self->domains.length / sizeof(*all);

    if (count > 0)
        qsort(all, count, sizeof(*all), sdbs__domain_stats_by_place);
    for (size_t family = 0; family < SDBS__COUNT(domain_families); family++) {
        begin_family(self, domain_families[family].name, domain_families[family].type,
                     domain_families[family].help);
        for (size_t i = 0; i < count; i++) {
            decimal value = {0};

            memcpy(&value.units, (char *)&all[i] + domain_families[family].offset,
                   sizeof(value.units));
            sdbs__buffer_clear(&self->labels);
            add_label(&self->labels, "table", all[i].table->name);
            add_label(&self->labels, "domain", all[i].place.domain);
            add_label(&self->labels, "location", all[i].place.location);
            put_sample(self, "", value);
        }
    }
}

/* These copy a bucket at a time, so that operations never wait long for the lock. */
static void copy_series(writer *self, sdbs__table_stats *const *bucket)
{
    sdbs__lock();
    for (const sdbs__table_stats *table = *bucket; table; table = table->next) {
        for (size_t i = 0; i < SDBS__COUNT(table->by_action); i++) {
            if (table->by_action[i].operations > 0)
                sdbs__buffer_append(&self->series,
                                    &(series){table->name, (sdbs__action)i, table->by_action[i]},
                                    sizeof(series));
        }
    }
    sdbs__unlock();
}

static void copy_domains(writer *self, sdbs__domain_stats *const *bucket)
{
    sdbs__lock();
    for (const sdbs__domain_stats *domain = *bucket; domain; domain = domain->next) {
        if (domain->table && domain->survey >= domain->table->survey)
            sdbs__buffer_append(&self->domains, domain, sizeof(*domain));
    }
    sdbs__unlock();
}

sdbs_status sdbs_client_metrics(char **out, sdbs_client *client, sdbs_error **err)
{
    writer self = {0};
    sdbs_error error;

    if (out)
        *out = NULL;
    if (!out || !client)
        return sdbs__report_null_argument(err);

    sdbs__stats_map *map = &client->stats;
    copy_series(&self, &(sdbs__table_stats *){&map->tables.rest});
    for (size_t i = 0; i < SDBS__COUNT(map->tables.buckets); i++)
        copy_series(&self, &map->tables.buckets[i]);
    for (size_t i = 0; i < SDBS__COUNT(map->buckets); i++)
        copy_domains(&self, &map->buckets[i]);
    write_operations(&self);
    write_domains(&self);

    if (self.text.failed || self.series.failed || self.domains.failed)
        sdbs__buffer_dispose(&self.text);
    else
        *out = self.text.data;
    sdbs__buffer_dispose(&self.labels);
    sdbs__buffer_dispose(&self.series);
    sdbs__buffer_dispose(&self.domains);
    return *out ? SDBS_OK : sdbs__report(SDBS__NO_MEMORY(&error), &error, err);
}
