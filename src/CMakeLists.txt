# The lowest layer and the select parser are a target of their own, since the mock uses them too.
add_library(sdbshard_base OBJECT
  base/attrs.c
  base/buffer.c
  base/codec_number.c
  base/codec_pieces.c
  base/codec_time.c
  base/error.c
  base/item.c
  base/options.c
  base/text.c
  query/lexer.c
  query/parser.c
  query/query.c)
target_include_directories(sdbshard_base PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(sdbshard_base PUBLIC OpenSSL::Crypto)

add_library(sdbshard_core OBJECT
  base/log.c
  base/tickets.c
  route/active.c
  route/branch_codec.c
  route/claim.c
  route/directory.c
  route/id.c
  route/layout.c
  route/layout_codec.c
  route/leaf.c
  route/map.c
  route/map_codec.c
  route/migration_codec.c
  route/migration_rules.c
  route/pieces.c
  route/shard.c
  route/tag.c
  route/timing.c
  route/trie.c
  query/cursor_token.c
  query/from.c
  query/plan.c
  query/printer.c
  query/prune.c
  wire/action.c
  wire/form.c
  wire/params.c
  wire/reply.c
  wire/sign.c
  wire/xml.c
  config/aws_file.c
  config/ini.c
  config/profile.c
  http/url.c
  engine/job.c
  engine/loop.c
  engine/operation.c
  engine/parallel.c
  engine/socket_budget.c
  engine/tally.c
  engine/task.c
  engine/timer.c
  engine/turn.c
  credentials/cache.c
  credentials/callback.c
  credentials/chain.c
  credentials/credentials.c
  credentials/json.c
  credentials/metadata.c
  credentials/process.c
  client/classify.c
  client/client.c
  client/combine.c
  client/connections.c
  client/domain_stats.c
  client/endpoint.c
  client/health.c
  client/hedge.c
  client/hedge_policy.c
  client/locations.c
  client/metrics.c
  client/noise.c
  client/rate_limit.c
  client/rate_queue.c
  client/request.c
  client/retry.c
  client/retry_budget.c
  client/server_clock.c
  client/table_stats.c
  domain/actions.c
  domain/call_options.c
  domain/cursor.c
  domain/domain_op.c
  domain/query_cursor.c
  domain/walk.c
  table/auto_grow.c
  table/batch_op.c
  table/catalog.c
  table/confirm_full.c
  table/counter.c
  table/directory_lease.c
  table/empty_domain.c
  table/failover.c
  table/freeze_wait.c
  table/grace.c
  table/heartbeat.c
  table/id_blocks.c
  table/item_op.c
  table/journal.c
  table/layout_update.c
  table/lease.c
  table/list_domains.c
  table/open_op.c
  table/plain_op.c
  table/quota.c
  table/random_ids.c
  table/read.c
  table/router.c
  table/send.c
  table/spread.c
  table/strain.c
  table/table.c
  table/write.c
  table/write_op.c
  select/choose_streams.c
  select/collect.c
  select/fetch.c
  select/get_many.c
  select/merge.c
  select/page_op.c
  select/pin.c
  select/rations.c
  select/selection.c
  select/stream.c
  select/table_cursor.c
  bulk/batch.c
  bulk/blocking.c
  bulk/bulk.c
  bulk/entry.c
  bulk/flush.c
  bulk/numbers.c
  bulk/on_loop.c
  bulk/order.c
  bulk/queues.c
  migrate/batch_writer.c
  migrate/both_copies.c
  migrate/compare.c
  migrate/copy.c
  migrate/finish.c
  migrate/forecast.c
  migrate/migrator.c
  migrate/plan.c
  migrate/replay.c
  migrate/run.c
  migrate/scan.c
  admin/adopt.c
  admin/alter.c
  admin/census.c
  admin/create.c
  admin/drop.c
  admin/finding.c
  admin/leaf_finder.c
  admin/list_tables.c
  admin/maintain.c
  admin/open.c
  admin/rebuild.c
  admin/recover.c
  admin/remains.c
  admin/repair.c
  admin/reshape.c
  admin/sample.c
  admin/shape.c
  admin/sparse.c
  admin/status.c
  admin/takeover.c
  admin/unclaimed.c
  admin/verify.c
  admin/watch.c
  check/answer.c
  check/check.c
  check/checker.c
  check/probe_actions.c
  check/probe_expiry.c
  check/probe_items.c
  check/probe_selects.c
  check/sample.c
  check/scratch.c
  api/calls.c
  api/loop.c
  api/tallies.c)
target_link_libraries(sdbshard_core PRIVATE sdbshard_base ${SDBS_DEPENDENCIES})
if(SDBS_HAVE_JANSSON)
  target_compile_definitions(sdbshard_core PRIVATE SDBS_HAVE_JANSSON)
endif()
if(SDBS_HAVE_JANSSON AND SDBS_JANSSON_VERSION VERSION_GREATER_EQUAL 2.14) # for keys that hold NUL
  target_sources(sdbshard_core PRIVATE backup/backup.c backup/backup_reader.c backup/restore.c)
else()
  target_sources(sdbshard_core PRIVATE backup/no_jansson.c)
endif()

# The simulator links its own versions of these.
add_library(sdbshard_platform OBJECT
  os/os.c
  os/sigpipe.c
  http/descriptors.c
  http/epoll.c
  http/http.c
  http/lookup.c
  http/sockets.c
  http/trust.c)
target_link_libraries(sdbshard_platform PRIVATE sdbshard_base ${SDBS_DEPENDENCIES})

sdbs_add_libraries(sdbshard OUTPUT_NAME sdbshard
  OBJECTS sdbshard_base sdbshard_core sdbshard_platform
  HEADERS ${PROJECT_SOURCE_DIR}/include
  NEEDS ${SDBS_DEPENDENCIES})
sdbs_add_aliases(sdbshard sdbshard::sdbshard sdbshard::static)

# Temporary, while several people add files.
file(GLOB unlisted CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} admin/*.c api/*.c bulk/*.c
  client/*.c domain/*.c engine/*.c route/*.c select/*.c table/*.c query/*.c index/*.c update/*.c
  matching/*.c)
get_target_property(listed sdbshard_core SOURCES)
list(REMOVE_ITEM unlisted ${listed} query/lexer.c query/parser.c query/query.c)
target_sources(sdbshard_core PRIVATE ${unlisted})
