#include "api/tallies.h"

#include "query/from.h"
#include "table/table.h"

/* False for opening a table, which like the renewal of a lease is no work on its items. */
static bool action_of(sdbs__action *out, sdbs_op_kind kind)
{
    switch (kind) {
    case SDBS_OP_DOMAIN_CREATE:
        *out = SDBS__CREATE_DOMAIN;
        return true;
    case SDBS_OP_DOMAIN_DROP:
        *out = SDBS__DELETE_DOMAIN;
        return true;
    case SDBS_OP_DOMAIN_LIST:
        *out = SDBS__LIST_DOMAINS;
        return true;
    case SDBS_OP_DOMAIN_METADATA:
        *out = SDBS__DOMAIN_METADATA;
        return true;
    case SDBS_OP_DOMAIN_PUT:
    case SDBS_OP_TABLE_INSERT:
    case SDBS_OP_TABLE_INSERT_NUMBERED:
    case SDBS_OP_TABLE_PUT:
        *out = SDBS__PUT_ATTRIBUTES;
        return true;
    case SDBS_OP_DOMAIN_GET:
    case SDBS_OP_TABLE_GET:
    case SDBS_OP_TABLE_NEXT_ID:
        *out = SDBS__GET_ATTRIBUTES;
        return true;
    case SDBS_OP_DOMAIN_DELETE_ATTRS:
    case SDBS_OP_DOMAIN_DELETE_ITEM:
    case SDBS_OP_TABLE_DELETE_ATTRS:
    case SDBS_OP_TABLE_DELETE_ITEM:
        *out = SDBS__DELETE_ATTRIBUTES;
        return true;
    case SDBS_OP_DOMAIN_BATCH_PUT:
    case SDBS_OP_TABLE_BATCH_PUT:
        *out = SDBS__BATCH_PUT_ATTRIBUTES;
        return true;
    case SDBS_OP_DOMAIN_BATCH_DELETE_ATTRS:
    case SDBS_OP_DOMAIN_BATCH_DELETE_ITEMS:
    case SDBS_OP_DOMAIN_BATCH_DELETE:
    case SDBS_OP_TABLE_BATCH_DELETE:
        *out = SDBS__BATCH_DELETE_ATTRIBUTES;
        return true;
    case SDBS_OP_DOMAIN_SELECT:
    case SDBS_OP_TABLE_SELECT:
    case SDBS_OP_TABLE_GET_MANY:
        *out = SDBS__SELECT;
        return true;
    case SDBS_OP_TABLE_OPEN:
        break;
    }
    return false;
}

sdbs__tally *sdbs__tally_for(sdbs_client *client, const sdbs_op *op)
{
    sdbs__name_kind kind = SDBS__NAME_OF_DOMAIN;
    char selected[SDBS_MAX_DOMAIN_NAME + 1];
    const char *name = NULL;
    sdbs__action action;

    if (!action_of(&action, op->kind))
        return NULL;
    if (op->kind >= SDBS_OP_TABLE_INSERT) {
        kind = SDBS__NAME_OF_TABLE;
        name = op->table ? op->table->opened->table : NULL;
    } else if (action == SDBS__SELECT) {
        sdbs__skim_from(selected, op->expression);
        name = selected;
    } else if (action != SDBS__LIST_DOMAINS) {
        name = op->domain;
    }
    return sdbs__tally_find(&client->stats.tables, kind, name, action);
}
