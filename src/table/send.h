/* Seeing one write through: numbering, routing, and rotation when its domain is full. */
#ifndef SDBS_TABLE_SEND_H
#define SDBS_TABLE_SEND_H

#include "table/write.h"

/* `write` is borrowed until the wait ends. Pass the outcome to sdbs__write_conclude(). */
void sdbs__send_write(sdbs__task *parent, sdbs_table *table, sdbs__write *write, sdbs__step *next);

#endif
