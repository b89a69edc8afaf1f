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
    case SDBS_OP_TABLE_UPDATE:
    case SDBS_OP_TABLE_INCREMENT:
        *out = SDBS__PUT_ATTRIBUTES;
        return true;
    case SDBS_OP_DOMAIN_GET:
    case SDBS_OP_TABLE_GET:
    case SDBS_OP_TABLE_LOOK_UP:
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
    char selected[SDBS_MAX_DOMAIN_NAME + 1];
    sdbs__action action;

    if (!action_of(&action, op->kind))
        return NULL;
    if (op->kind >= SDBS_OP_TABLE_INSERT)
        return op->table && op->table->client == client ? sdbs__table_tally(op->table, action)
                                                        : NULL;
    if (action != SDBS__SELECT)
        return sdbs__domain_tally(&client->stats, action == SDBS__LIST_DOMAINS ? NULL : op->domain,
                                  action);
    sdbs__skim_from(selected, op->expression);
    return sdbs__domain_tally(&client->stats, selected, action);
}
