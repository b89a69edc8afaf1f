/* sdbshard: many Amazon SimpleDB domains as one table. common.h gives the conventions. */
#ifndef SDBSHARD_SDBSHARD_H
#define SDBSHARD_SDBSHARD_H

#include "sdbshard/admin.h"
#include "sdbshard/adopt.h"
#include "sdbshard/backup.h"
#include "sdbshard/bulk.h"
#include "sdbshard/check.h"
#include "sdbshard/client.h"
#include "sdbshard/codec.h"
#include "sdbshard/common.h"
#include "sdbshard/cursor.h"
#include "sdbshard/domain.h"
#include "sdbshard/error.h"
#include "sdbshard/health.h"
#include "sdbshard/id.h"
#include "sdbshard/index.h"
#include "sdbshard/item.h"
#include "sdbshard/loop.h"
#include "sdbshard/matching.h"
#include "sdbshard/migrate.h"
#include "sdbshard/select.h"
#include "sdbshard/shape.h"
#include "sdbshard/split.h"
#include "sdbshard/stats.h"
#include "sdbshard/table.h"
#include "sdbshard/trie.h"
#include "sdbshard/update.h"

#endif
