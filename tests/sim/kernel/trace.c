#include "kernel/trace.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_PRINTED_LINES = 120
};

typedef struct line {
    sim_time time;
    sim_topic topic;
    const char *who;
    char text[];
} line;

static SIM_ARRAY(const line *) lines;
static bool echoes;
static uint64_t digest = UINT64_C(0xCBF29CE484222325);

/* FNV-1a, on units of any size. */
static void digest_number(uint64_t number)
{
    digest = (digest ^ number) * UINT64_C(0x100000001B3);
}

void sim_digest_add(const char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        digest_number((unsigned char)bytes[i]);
}

uint64_t sim_digest(void)
{
    return digest;
}

static void print_line(const line *entry)
{
    static const char *const topics[] = {
        [SIM_PLAN] = "plan",     [SIM_FAULT] = "fault",    [SIM_ADMIN] = "admin",
        [SIM_LAYOUT] = "layout", [SIM_OPERATION] = "call", [SIM_REQUEST] = "request",
        [SIM_LOG] = "log",
    };

    printf("%4" PRId64 ".%06" PRId64 " %-7s %-10s %s\n", entry->time / SIM_SECONDS(1),
           entry->time % SIM_SECONDS(1), topics[entry->topic], entry->who, entry->text);
}

void sim_trace(sim_topic topic, const char *who, const char *format, ...)
{
    char text[2048];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);

    size_t size = strlen(text) + 1;
    line *added = sim_alloc(sizeof(*added) + size);
    *added = (line){sim_now(), topic, who};
    memcpy(added->text, text, size);
    SIM_PUSH(lines, added);
    if (topic != SIM_LOG) {
        digest_number((uint64_t)added->time);
        sim_digest_add(who, strlen(who));
        sim_digest_add(text, size);
    }
    if (echoes)
        print_line(added);
}

void sim_trace_echo(void)
{
    echoes = true;
}

static bool has_word(const char *text, const char *word)
{
    size_t length = strlen(word);

    for (const char *at = text; (at = strstr(at, word)); at++) {
        if ((at == text || at[-1] == ' ') && strchr(" :,", at[length]))
            return true;
    }
    return false;
}

static bool bears_on(const line *entry, const char *word, sim_time end)
{
    if (entry->topic == SIM_PLAN || entry->time > end)
        return false;
    return entry->topic < SIM_OPERATION || (word && has_word(entry->text, word));
}

void sim_trace_print(const char *word, sim_time end)
{
    size_t left = 0;

    for (size_t i = 0; i < lines.count; i++) {
        left += bears_on(lines.at[i], word, end);
        if (lines.at[i]->topic == SIM_PLAN)
            print_line(lines.at[i]);
    }
    if (left > MAX_PRINTED_LINES)
        printf("(%zu earlier lines are left out)\n", left - MAX_PRINTED_LINES);
    for (size_t i = 0; i < lines.count; i++) {
        if (bears_on(lines.at[i], word, end) && left-- <= MAX_PRINTED_LINES)
            print_line(lines.at[i]);
    }
}
