#include "output/planned_domains.h"

#include <inttypes.h>

#include "output/output.h"

json_t *planned_domains_json(const sdbs_planned_domain *const *planned, size_t count)
{
    json_t *domains = json_array();

    for (size_t i = 0; i < count; i++) {
        const sdbs_planned_domain *domain = planned[i];

        json_array_append_new(
            domains, json_pack("{s:s, s:s, s:s, s:s, s:I, s:I}", "name", domain->domain, "location",
                               domain->location, "leaves", domain->leaves, "fate",
                               sdbs_domain_fate_name(domain->fate), "items",
                               (json_int_t)domain->items, "bytes", (json_int_t)domain->bytes));
    }
    return domains;
}

void planned_domains_print(const sdbs_planned_domain *const *planned, size_t count)
{
    json_t *rows =
        json_pack("[[s, s, s, s, s, s]]", "DOMAIN", "FATE", "LOCATION", "ITEMS", "SIZE", "LEAVES");

    for (size_t i = 0; i < count; i++) {
        const sdbs_planned_domain *domain = planned[i];

        json_array_append_new(rows, json_pack("[s, s, s, o, o, s]", domain->domain,
                                              sdbs_domain_fate_name(domain->fate),
                                              *domain->location ? domain->location : ".",
                                              json_sprintf("%" PRIu64, domain->items),
                                              readable_size(domain->bytes), domain->leaves));
    }
    output_table(rows, "lllrr");
}
