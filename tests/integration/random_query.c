#include "random_query.h"

#include <stdio.h>
#include <string.h>

#define PICK(array) ((array)[random_below(sizeof(array) / sizeof((array)[0]))])
#define LONG "0123456789012345678901234567890123456789012345678901234567890123456789"

static const char *const names[] = {"a", "b", "m", KEY_ATTRIBUTE};
static const char *const values[] = {"",   "1", "10", "2",        "B",       "a",
                                     "ab", "é", "中", (LONG "x"), (LONG "y")};
static const char *const keys[] = {"1", "10", "2", "B", "ab", "é"};

static uint64_t state;

void seed_random(uint64_t seed)
{
    state = seed;
}

size_t random_below(size_t bound)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % bound;
}

size_t make_random_pairs(sdbs_attr out[MOST_RANDOM_PAIRS])
{
    size_t count = 0;

    out[count++] = (sdbs_attr)SDBS_ATTR(KEY_ATTRIBUTE, PICK(keys));
    if (random_below(10) > 0)
        out[count++] = (sdbs_attr)SDBS_ATTR("a", PICK(values));
    if (random_below(2) > 0)
        out[count++] = (sdbs_attr)SDBS_ATTR("b", PICK(keys));
    for (size_t left = random_below(4); left > 0; left--)
        out[count++] = (sdbs_attr)SDBS_ATTR("m", PICK(values));
    return count;
}

typedef struct writer {
    random_query *query;
    const sdbs_id *ids;
    size_t id_count;
} writer;

static void say(const writer *self, const char *text)
{
    char *clauses = self->query->clauses;

    snprintf(clauses + strlen(clauses), sizeof(self->query->clauses) - strlen(clauses), "%s", text);
}

static void say_values(const writer *self, bool ids, size_t count, const char *separator)
{
    for (size_t i = 0; i < count; i++) {
        say(self, i > 0 ? separator : "");
        say(self, "'");
        say(self, ids ? self->ids[random_below(self->id_count)].text : PICK(values));
        say(self, "'");
    }
}

static void say_list(const writer *self, bool ids, size_t count)
{
    say(self, " in (");
    say_values(self, ids, count, ",");
    say(self, ")");
}

static void say_comparison(const writer *self)
{
    static const char *const operators[] = {" = ", " = ", " != ", " < ", " <= ", " > ", " >= "};
    static const char *const wholes[] = {" is null", " is not null", " like '1%'",
                                         " not like '%b'"};
    bool ids = random_below(5) == 0;
    size_t form = random_below(6);

    say(self, ids ? "itemName()" : random_below(8) == 0 ? "every(m)" : PICK(names));
    if (form == 0) {
        say(self, PICK(wholes));
    } else if (form == 1) {
        say_list(self, ids, 1 + random_below(2));
    } else {
        say(self, form == 2 ? " between " : PICK(operators));
        say_values(self, ids, form == 2 ? 2 : 1, " and ");
    }
}

/* Parentheses are often left out, to check that pruning holds without them. */
static void say_expression(const writer *self, size_t depth)
{
    static const char *const joins[] = {" and ", " or ", " or ", " intersection "};
    bool parenthesised = random_below(2) == 0;

    say(self, random_below(8) == 0 ? "not " : "");
    say(self, parenthesised ? "(" : "");
    if (depth == 0 || random_below(3) == 0) {
        say_comparison(self);
    } else {
        say_expression(self, depth - 1);
        say(self, PICK(joins));
        say_expression(self, depth - 1);
    }
    say(self, parenthesised ? ")" : "");
}

static void say_filter(const writer *self, size_t form, bool sorted)
{
    if (form > 1) {
        say_expression(self, 2);
        return;
    }
    /* With all 20 comparisons used, the library cannot add one of its own. */
    say(self, form == 0 ? "itemName()" : "a");
    say_list(self, form == 0, sorted ? 19 : 20);
}

void make_random_query(random_query *out, const sdbs_id *ids, size_t id_count)
{
    static const char *const outputs[] = {"*", "*", "itemName()", "count(*)", "a", "b, m"};
    static const char *const sort_keys[] = {NULL, NULL, "a", "a", "b", "m", "itemName()"};
    const writer self = {out, ids, id_count};
    size_t form = random_below(12);
    bool filtered = form < 10;

    *out = (random_query){.output = PICK(outputs)};
    out->sort_key = PICK(sort_keys);
    out->limit = random_below(2) ? 1 + random_below(30) : 0;
    say(&self, filtered || out->sort_key ? " where " : "");
    if (filtered) {
        say(&self, out->sort_key ? "(" : "");
        say_filter(&self, form, out->sort_key != NULL);
        say(&self, out->sort_key ? ") and " : "");
    }
    if (out->sort_key) {
        out->descending = random_below(2) == 0;
        say(&self, out->sort_key);
        say(&self, " is not null order by ");
        say(&self, out->sort_key);
        say(&self, out->descending ? " desc" : "");
    }
}
