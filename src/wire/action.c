#include "wire/action.h"

static const struct {
    const char *name;
    bool writes;
} actions[] = {
    [SDBS__CREATE_DOMAIN] = {"CreateDomain", true},
    [SDBS__DELETE_DOMAIN] = {"DeleteDomain", true},
    [SDBS__LIST_DOMAINS] = {"ListDomains", false},
    [SDBS__DOMAIN_METADATA] = {"DomainMetadata", false},
    [SDBS__PUT_ATTRIBUTES] = {"PutAttributes", true},
    [SDBS__GET_ATTRIBUTES] = {"GetAttributes", false},
    [SDBS__DELETE_ATTRIBUTES] = {"DeleteAttributes", true},
    [SDBS__BATCH_PUT_ATTRIBUTES] = {"BatchPutAttributes", true},
    [SDBS__BATCH_DELETE_ATTRIBUTES] = {"BatchDeleteAttributes", true},
    [SDBS__SELECT] = {"Select", false},
};

const char *sdbs__action_name(sdbs__action action)
{
    return actions[action].name;
}

bool sdbs__action_writes(sdbs__action action)
{
    return actions[action].writes;
}

bool sdbs__action_writes_items(sdbs__action action)
{
    return actions[action].writes && action != SDBS__CREATE_DOMAIN && action != SDBS__DELETE_DOMAIN;
}

bool sdbs__action_is_batch(sdbs__action action)
{
    return action == SDBS__BATCH_PUT_ATTRIBUTES || action == SDBS__BATCH_DELETE_ATTRIBUTES;
}
