/* The two things that the admin port shows. Neither makes a request; false is lack of memory. */
#ifndef SDBS_GATEWAY_ADMIN_VIEWS_H
#define SDBS_GATEWAY_ADMIN_VIEWS_H

#include <stdio.h>

#include "admin.h"
#include "survey.h"

typedef bool view_fn(FILE *out, sdbs_client *client, const gateway_vitals *vitals,
                     const survey *findings);

view_fn write_metrics;
view_fn write_page;

extern const char page_style[];

#endif
