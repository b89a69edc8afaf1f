/* Probes of the permission for each action. They make the scratch domain on the way. */
#include "check/sample.h"
#include "check/scratch.h"

static sdbs_status read_with(sdbs__checker *self, sdbs__action action)
{
    sdbs__task *task = &self->task;
    const sdbs__get get = {self->item, strlen(self->item)};
    sdbs_domain_info info;
    sdbs_names *names = NULL;
    sdbs_page *page = NULL;
    sdbs_item *item = NULL;

    if (action == SDBS__LIST_DOMAINS)
        sdbs__list_domains(&names, task, self->scratch.location, 1, NULL, SDBS__AWAITED);
    else if (action == SDBS__DOMAIN_METADATA)
        sdbs__domain_metadata(&info, task, &self->scratch, SDBS__AWAITED);
    else if (action == SDBS__SELECT)
        sdbs__select_names(&page, task, &self->scratch, 1, NULL, SDBS__AWAITED);
    else
        sdbs__get_attributes(&item, task, &self->scratch, &get, SDBS__AWAITED);
    sdbs__await(task);
    sdbs_names_free(names);
    sdbs_page_free(page);
    sdbs_item_free(item);
    return task->error.status;
}

static sdbs_status perform(sdbs__checker *self, sdbs__action action)
{
    switch (action) {
    case SDBS__DELETE_DOMAIN:
        return sdbs__scratch_try_deleting(self);
    case SDBS__CREATE_DOMAIN:
        return sdbs__scratch_create(self);
    case SDBS__PUT_ATTRIBUTES:
    case SDBS__BATCH_PUT_ATTRIBUTES:
        /* This leaves nothing for the selects to find but a row of their own. */
        return sdbs__row_put(self, &sdbs__plain_sample[0], action);
    case SDBS__DELETE_ATTRIBUTES:
    case SDBS__BATCH_DELETE_ATTRIBUTES:
        return sdbs__checker_write(self, NULL, (sdbs__change){action});
    default:
        return read_with(self, action);
    }
}

/* Even with no domain to act on, a denial is an answer. */
static sdbs_status is_allowed(sdbs__checker *self, const void *data)
{
    sdbs_error *error = &self->task.error;
    sdbs_status status = perform(self, *(const sdbs__action *)data);

    if (status < 0 && sdbs__is_denial(error)) {
        self->uncertainty = (sdbs__uncertainty){0}; /* no lost write explains that */
        return sdbs__checker_refute(self, "%s", error->message);
    }
    if (status == SDBS_ERR_NO_SUCH_DOMAIN && !self->exists)
        return sdbs__checker_skip(self, "it was not denied, but there is no scratch domain");
    return status;
}

static sdbs_status is_reported_missing(sdbs__checker *self, const void *data)
{
    (void)data;
    return sdbs__scratch_check_absent(self);
}

#define PERMISSION(name, action, purpose, consequence)                                        \
    {                                                                                         \
        name, is_allowed, &(const sdbs__action){action}, "the keys may " purpose, consequence \
    }

const sdbs__probe sdbs__action_probes[] = {
    {"absent-domain", is_reported_missing, NULL, "an absent domain gives NoSuchDomain",
     "nothing can take a new domain into use, so create, grow, rotation and split fail"},
    PERMISSION("DeleteDomain", SDBS__DELETE_DOMAIN, "delete domains",
               "split, maintain, drop and most of this check need other keys, but reads and writes "
               "do not; if the policy covers only one table, check with that table's name"),
    PERMISSION("CreateDomain", SDBS__CREATE_DOMAIN, "create domains",
               "create, grow and split fail, and so may an insert that meets a full domain"),
    PERMISSION("ListDomains", SDBS__LIST_DOMAINS, "list domains",
               "verify, adopt, split, maintain and drop fail; this action needs the resource *"),
    PERMISSION("DomainMetadata", SDBS__DOMAIN_METADATA, "measure domains",
               "status, verify, adopt, split and maintain fail"),
    PERMISSION("GetAttributes", SDBS__GET_ATTRIBUTES, "get items",
               "gets fail, and so does all that measures the grace, such as create and split"),
    PERMISSION("Select", SDBS__SELECT, "select",
               "queries, exports and backups fail, as does all that takes a new domain into use"),
    PERMISSION("PutAttributes", SDBS__PUT_ATTRIBUTES, "put items", "inserts and puts fail"),
    PERMISSION("DeleteAttributes", SDBS__DELETE_ATTRIBUTES, "delete items", "deletes fail"),
    PERMISSION("BatchPutAttributes", SDBS__BATCH_PUT_ATTRIBUTES, "put batches",
               "import, restore, split and the bulk writer's puts fail"),
    PERMISSION("BatchDeleteAttributes", SDBS__BATCH_DELETE_ATTRIBUTES, "delete batches",
               "split and the bulk writer's deletes fail"),
    {NULL},
};
