/* A circular, doubly linked list whose links live inside its members. The head is a link too. */
#ifndef SDBS_BASE_LIST_H
#define SDBS_BASE_LIST_H

#include <stdbool.h>

typedef struct sdbs__link {
    struct sdbs__link *previous;
    struct sdbs__link *next;
} sdbs__link;

static inline void sdbs__list_init(sdbs__link *head)
{
    head->previous = head;
    head->next = head;
}

static inline bool sdbs__list_is_empty(const sdbs__link *head)
{
    return head->next == head;
}

static inline void sdbs__list_append(sdbs__link *head, sdbs__link *link)
{
    link->previous = head->previous;
    link->next = head;
    head->previous->next = link;
    head->previous = link;
}

/* Harmless on a link that is initialised but in no list. */
static inline void sdbs__list_remove(sdbs__link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    sdbs__list_init(link);
}

/* Removes and returns the first link of a list that is not empty. */
static inline sdbs__link *sdbs__list_shift(sdbs__link *head)
{
    sdbs__link *first = head->next;

    head->next = first->next;
    first->next->previous = head;
    sdbs__list_init(first);
    return first;
}

#endif
