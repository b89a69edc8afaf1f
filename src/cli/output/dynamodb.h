/* Items as DynamoDB's JSON, which its import from S3 reads. */
#ifndef CLI_DYNAMODB_H
#define CLI_DYNAMODB_H

#include <jansson.h>

#include "values/codecs.h"

/*
 * A new {"Item": ...}, or NULL after a report. `key` is the partition key, whose value is the ID.
 * The pairs are decoded, UTF-8 and sorted by name.
 */
json_t *dynamodb_item(const sdbs_attr *key, const sdbs_attr *attrs, size_t count,
                      const codec_list *codecs);

#endif
