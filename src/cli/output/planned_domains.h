/* The domains of a migration's or a recovery's plan. */
#ifndef CLI_PLANNED_DOMAINS_H
#define CLI_PLANNED_DOMAINS_H

#include <jansson.h>
#include <sdbshard/split.h>

/* A new array. */
json_t *planned_domains_json(const sdbs_planned_domain *const *planned, size_t count);

/* Prints an aligned table. */
void planned_domains_print(const sdbs_planned_domain *const *planned, size_t count);

#endif
