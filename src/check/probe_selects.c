/*
 * Probes of selects and their order. A probe gives only a user's query. The planner writes what is
 * sent, and says what order the merge expects, so that neither can drift from the library's own.
 */
#include "check/answer.h"
#include "domain/walk.h"
#include "query/rewrite.h"

enum {
    PAGE_SIZE_AT_FIRST = 4, /* so that most answers take several pages */
    JOURNAL_PAGE_SIZE = 2
};

typedef struct question question;

/* Gets each page as some part of the library does, and hands it to the answer. */
typedef sdbs_status read_fn(sdbs__answer *answer, const question *asked);

struct question {
    read_fn *read;
    const sdbs__row *sample;
    const char *query;
    const char *matches;              /* as in sdbs__answer */
    const sdbs__page_request *by_key; /* which select of a plan `by_key` to send, or NULL */
};

/* Adds the select to a failure that is its own. */
static sdbs_status blame(sdbs__checker *checker, const char *select)
{
    sdbs_error *error = &checker->task.error;

    if (error->status == SDBS_ERR_INVALID || error->status == SDBS_ERR_SERVICE)
        sdbs__error_reword(error, error->status, "%s; the select was: %s", error->message, select);
    return error->status;
}

/* A count has a limit only if the user gave one. A stream's limit changes from page to page. */
static uint64_t limit_for(const sdbs__answer *answer)
{
    const sdbs__query *query = &answer->plan->query;

    return query->output == SDBS__OUTPUT_COUNT ? query->limit : PAGE_SIZE_AT_FIRST + answer->pages;
}

/* A stream goes on by name if it can, or else by a token. */
static sdbs_status as_stream(sdbs__answer *answer, const question *asked)
{
    sdbs__checker *checker = answer->checker;
    const sdbs__plan *plan = answer->plan;
    sdbs__task *task = &checker->task;
    sdbs__buffer text = {0};
    sdbs_page *page = NULL;
    sdbs__page_request request = asked->by_key ? *asked->by_key : (sdbs__page_request){0};
    const char *token = NULL;

    do {
        request.limit = limit_for(answer);
        sdbs__buffer_clear(&text);
        sdbs__plan_print(&text, plan, checker->scratch.domain, &request);
        if (text.failed)
            sdbs__task_out_of_memory(task, SDBS__AWAITED);
        else
            sdbs__select(&page, task, &checker->scratch, text.data, text.length, token, true,
                         SDBS__AWAITED);
        if (sdbs__await(task) < 0 || sdbs__answer_take(answer, page) < 0)
            break;

        bool goes_by_name = plan->by_name && sdbs_page_count(page) > 0;
        if (goes_by_name)
            request.after = sdbs__plan_key(plan, answer->last);
        token = goes_by_name ? NULL : sdbs_page_next_token(page);
    } while (sdbs_page_next_token(page));
    blame(checker, sdbs__buffer_text(&text));
    sdbs__buffer_dispose(&text);
    sdbs_page_free(page);
    return task->error.status;
}

/* A split, verify and adopt read a domain so. A query with a comparison stands for a journal's,
 * and any other asks for the largest page. */
static sdbs_status as_walk(sdbs__answer *answer, const question *asked)
{
    sdbs__checker *checker = answer->checker;
    const char *where = strstr(asked->query, "where ");
    sdbs__walk walk = {&checker->scratch,
                       answer->plan->query.output == SDBS__OUTPUT_ALL ? "*" : "itemName()",
                       where ? where + strlen("where ") : NULL, where ? JOURNAL_PAGE_SIZE : 0};

    while (sdbs__walk_next(&walk, &checker->task, checker->options.timeout_ms) == SDBS_OK) {
        if (sdbs__answer_take(answer, walk.page) < 0)
            break;
    }
    sdbs__walk_dispose(&walk);
    return checker->task.error.status;
}

/* Tables are listed so, and a new domain is found to be empty. */
static sdbs_status as_listing(sdbs__answer *answer, const question *asked)
{
    sdbs__checker *checker = answer->checker;
    sdbs_page *page = NULL;

    (void)asked;
    do {
        sdbs__select_names(&page, &checker->task, &checker->scratch, PAGE_SIZE_AT_FIRST,
                           page ? sdbs_page_next_token(page) : NULL, SDBS__AWAITED);
    } while (sdbs__await(&checker->task) == SDBS_OK && sdbs__answer_take(answer, page) == SDBS_OK &&
             sdbs_page_next_token(page));
    sdbs_page_free(page);
    return checker->task.error.status;
}

static sdbs_status ask(sdbs__checker *self, const question *asked)
{
    sdbs__plan plan;
    sdbs__answer answer = {self, &plan, asked->matches};

    if (sdbs__plan_init(&plan, SDBS_QUERY(asked->query), &self->task.error) == SDBS_OK &&
        sdbs__answer_expect(&answer, asked->sample) == SDBS_OK) {
        if (!asked->by_key)
            sdbs__plan_keep_whole(&plan);
        plan.by_name = plan.by_name && asked->read != as_listing; /* which has no order */
        sdbs__task_renew(&self->task, self->options.timeout_ms);
        asked->read(&answer, asked);
    }
    sdbs__answer_dispose(&answer);
    sdbs__query_dispose(&plan.query);
    return self->task.error.status;
}

static sdbs_status ask_each(sdbs__checker *self, const void *data)
{
    for (const question *asked = data; asked->query; asked++) {
        if (sdbs__sample_store(self, asked->sample) < 0 || ask(self, asked) < 0)
            break;
    }
    return self->task.error.status;
}

#define QUESTIONS(...) ask_each, ((const question[]){__VA_ARGS__, {NULL}})
#define PLAIN(query, matches)                         \
    {                                                 \
        as_stream, sdbs__plain_sample, query, matches \
    }
#define BY_KEY(sample, query, matches, ...)                            \
    {                                                                  \
        as_stream, sample, query, matches, &(const sdbs__page_request) \
        {                                                              \
            __VA_ARGS__                                                \
        }                                                              \
    }
#define NINETEEN_IDS "'c','d','e','f','g','h','i','j','k','l','m','n','o','p','q','r','s','t','u'"

/* A query with no `where` finds every item, so the plain sample comes before the others. */
const sdbs__probe sdbs__select_probes[] = {
    {"select-all", QUESTIONS(PLAIN("select * from t", NULL)),
     "a select can go on after the last name",
     "unsorted queries, exports and backups can fail or miss items; do not rely on them"},
    {"select-descending", QUESTIONS(PLAIN("select * from t order by itemName() desc", NULL)),
     "a select can go on backwards from the last name", "do not use order by itemName() desc"},
    {"select-where",
     QUESTIONS(PLAIN("select k, m from t where k = '2' or m = 'y'", "bcdefg"),
               PLAIN("select itemName() from t where k is null", "gh"),
               PLAIN("select * from t where every(m) = 'y'", "dfg")),
     "a where in parentheses can be joined to a test of the name",
     "unsorted queries with a where like that one can fail or give the wrong items"},
    {"select-intersection",
     QUESTIONS(PLAIN("select * from t where m = 'x' intersection m = 'y'", "b")),
     "an intersection can be joined to a test of the name", "use intersection only in a count"},
    {"select-quoting", QUESTIONS(PLAIN("select * from t where `it``s` = 'it''s \"so\"'", "h")),
     "a doubled quote or backtick stands for itself",
     "queries, backups and splits can go wrong if an ID, a name or an argument holds one"},
    {"select-ids",
     QUESTIONS(PLAIN("select * from t where itemName() in (" NINETEEN_IDS ")", "cdefgh"),
               PLAIN("select * from t where itemName() in (" NINETEEN_IDS ",'a')", "acdefgh")),
     "a select can have 20 comparisons",
     "getting many items by ID can fail or miss some, as can a query with many comparisons"},
    {"select-sorted",
     QUESTIONS(PLAIN("select itemName() from t where k is not null order by k", "abcdef"),
               PLAIN("select m from t where k >= '0' order by k desc", "abcdef")),
     "a sorted select goes on by its token, among ties and with a new limit",
     "queries that are sorted on an attribute can fail, or miss or repeat items"},
    {"select-count",
     QUESTIONS(PLAIN("select count(*) from t", NULL),
               PLAIN("select count(*) from t where k > '0' limit 2", "abcde"),
               PLAIN("select count(*) from t limit 2147483647", NULL)),
     "the parts of a count add up", "counts can fail or be wrong; count the items of a query"},
    {"select-walk",
     QUESTIONS({as_walk, sdbs__plain_sample, "select * from t"},
               {as_walk, sdbs__plain_sample, "select itemName() from t where m = 'y'", "bdfg"}),
     "a domain and a journal can be read from the empty name on",
     "a split can lose items, and verify and adopt can miss some; do not split or maintain"},
    {"select-names", QUESTIONS({as_listing, sdbs__plain_sample, "select itemName() from t"}),
     "a select with no where lists every name",
     "tables can go unlisted, and a domain that holds items can be taken for empty"},
    {"order-ascii",
     QUESTIONS({as_stream, sdbs__ascii_sample, "select * from t where ascii > ''"},
               {as_stream, sdbs__ascii_sample, "select * from t where ascii > '' order by ascii"}),
     "ASCII names and values sort by their bytes",
     "queries over several domains come out of order, and with a limit or a cursor can miss items"},
    {"order-unicode",
     QUESTIONS(
         {as_stream, sdbs__unicode_sample, "select * from t where unicode > ''"},
         {as_stream, sdbs__unicode_sample, "select * from t where unicode > '' order by unicode"}),
     "other text sorts by its UTF-8 bytes",
     "such IDs and sort keys come out of order, and a limit or a cursor can miss them"},
    {"order-multi-valued",
     QUESTIONS(
         {as_stream, sdbs__multi_valued_sample, "select * from t where multi > '' order by multi"},
         {as_stream, sdbs__multi_valued_sample,
          "select * from t where multi > '' order by multi desc"}),
     "an item with several values sorts once, by the first in that order",
     "sort only on attributes that have one value"},
    {"select-by-key",
     QUESTIONS(BY_KEY(sdbs__plain_sample, "select * from t where k > '' order by k desc", "cd",
                      .range = SDBS__AT_KEY, .key = {"2", 1}, .after = {"e", 1}),
               BY_KEY(sdbs__multi_valued_sample, "select * from t where multi > '' order by multi",
                      "n", .range = SDBS__PAST_KEY, .key = {"2", 1}),
               BY_KEY(sdbs__multi_valued_sample, "select * from t where multi > '3' order by multi",
                      "m", .range = SDBS__AT_KEY, .key = {"2", 1}),
               BY_KEY(sdbs__multi_valued_sample, "select * from t where multi > '' order by multi",
                      "m", .key = {"2", 1}, .straddled = {"4", 1})),
     "a sorted select can go on from a key and a name",
     "queries that are sorted on an attribute can fail or miss items after their first page"},
    {NULL},
};
