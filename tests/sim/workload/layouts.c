/* docs/placement.md has the formats. */
#include "workload/layouts.h"

#include <ctype.h>
#include <stdlib.h>

#include "workload/world.h"

const sim_layout *sim_layout_after(const sim_layout *before, const sim_request *put)
{
    sim_layout *after = SIM_NEW(sim_layout);
    sdbs_attr pair;

    after->put_at = sim_now();
    for (size_t i = 0; before && i < before->pairs.count; i++) {
        if (!sim_request_value(put, 0, before->pairs.at[i].name))
            SIM_PUSH(after->pairs, before->pairs.at[i]);
    }
    for (size_t i = 0; sim_request_pair(&pair, put, 0, i); i++)
        SIM_PUSH(after->pairs, (sdbs_attr)SDBS_ATTR(sim_keep(pair.name), sim_keep(pair.value)));
    return after;
}

/* Such as "2/3:". */
static size_t piece_label_length(const char *value)
{
    size_t length = strspn(value, "0123456789/");

    return value[length] == ':' && memchr(value, '/', length) ? length + 1 : 0;
}

/* One put brings all the pieces of a field, in order. */
const char *sim_layout_field(const sim_layout *layout, const char *name)
{
    const char *text = "";

    for (size_t i = 0; i < layout->pairs.count; i++) {
        const char *value = layout->pairs.at[i].value;

        if (strcmp(layout->pairs.at[i].name, name) != 0)
            continue;
        value += piece_label_length(value);
        text = *text ? sim_format("%s%s", text, value) : value;
    }
    return text;
}

sim_time sim_layout_duration(const sim_layout *layout, const char *name)
{
    return SIM_MS(strtoll(sim_layout_field(layout, name), NULL, 10));
}

bool sim_layout_is_format_1(const sim_layout *layout)
{
    return strcmp(sim_layout_field(layout, "format"), "1") == 0;
}

sdbs_split_phase sim_layout_phase(const sim_layout *layout)
{
    const char *split = sim_layout_field(layout, "split");

    for (sdbs_split_phase phase = SDBS_SPLIT_PREPARING; phase <= SDBS_SPLIT_ABORTING; phase++) {
        if (strncmp(split, sdbs_split_phase_name(phase), strlen(sdbs_split_phase_name(phase))) == 0)
            return phase;
    }
    return SDBS_SPLIT_NONE;
}

/* The 7 of "t_A.7-2.log", or 0. */
static unsigned long number_after_dot(const char *text)
{
    const char *dot = strchr(text, '.');

    return dot ? strtoul(dot + 1, NULL, 10) : 0;
}

/* After the phase, round and owner comes the number itself, or in format 1 a branch with it. */
bool sim_layout_migrates_with(const sim_layout *layout, const char *domain)
{
    const char *rest = sim_layout_field(layout, "split");

    if (*rest == '\0')
        return false;
    for (int i = 0; i < 3; i++)
        rest = strchr(rest, ':') + 1;
    return number_after_dot(domain) ==
           (isdigit((unsigned char)*rest) ? strtoul(rest, NULL, 10) : number_after_dot(rest));
}

bool sim_layout_keeps(const sim_layout *layout, const char *domain)
{
    bool is_own = strncmp(domain, SIM_TABLE "_", strlen(SIM_TABLE "_")) == 0;
    const char *wanted =
        is_own ? sim_format("=*%s", domain + strlen(SIM_TABLE)) : sim_format("=%s", domain);

    for (const char *at = sim_layout_field(layout, "domains"); (at = strstr(at, wanted)); at++) {
        if (strchr("~@,", at[strlen(wanted)]))
            return true;
    }
    return sim_layout_is_format_1(layout);
}

/* The field is such as "x=t_index-7:<identity>:ready". */
const char *sim_layout_index_table(const sim_layout *layout)
{
    const char *name = strchr(sim_layout_field(layout, "indexes"), '=');

    return name ? sim_format("%.*s", (int)strcspn(name + 1, ":"), name + 1) : NULL;
}

bool sim_layout_index_is(const sim_layout *layout, const char *state)
{
    const char *last = strrchr(sim_layout_field(layout, "indexes"), ':');

    return last && strcmp(last + 1, state) == 0;
}

static bool lists(const char *list, const char *word)
{
    return strstr(sim_format(",%s,", list), sim_format(",%s,", word));
}

bool sim_layout_mentions(const sim_layout *layout, const char *location)
{
    const char *listed = sim_layout_field(layout, "locations");
    const char *domain =
        sim_layout_field(layout, sim_layout_is_format_1(layout) ? "branches" : "domains");

    for (size_t length; *domain; domain += length + (domain[length] == ',')) {
        size_t before = strcspn(domain, "@,");

        length = strcspn(domain, ",");
        if (strcmp(sim_format("%.*s", (int)(length - before), domain + before),
                   *location ? sim_format("@%s", location) : "") == 0)
            return true;
    }
    return lists(*listed ? listed : ".", *location ? location : ".");
}

static const char *tag_of(const char *leaf)
{
    return sim_format("%.*s", (int)strcspn(leaf, "/+="), leaf);
}

static bool is_active(const sim_layout *layout, const char *tag)
{
    return lists(sim_layout_field(layout, "active"), tag);
}

/* The field is such as "A+B/1=*_A.7,B/0=*_B", so a plus joins two leaves of one domain. */
const char *sim_layout_crowded_tag(const sim_layout *layout)
{
    const char *leaf = sim_layout_field(layout, "domains");

    for (const char *end; (end = strpbrk(leaf, "+,")); leaf = end + 1) {
        if (*end != '+')
            continue;

        const char *first = tag_of(leaf);
        const char *second = tag_of(end + 1);
        if (strcmp(first, second) != 0 && (is_active(layout, first) || is_active(layout, second)))
            return is_active(layout, first) ? first : second;
    }
    return NULL;
}
