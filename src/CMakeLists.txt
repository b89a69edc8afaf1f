# The lowest layer and the select parser are a target of their own, since the mock uses them too.
add_library(sdbshard_base OBJECT
  base/attrs.c
  base/buffer.c
  base/codec_number.c
  base/codec_pieces.c
  base/codec_time.c
  base/error.c
  base/item.c
  base/names.c
  base/options.c
  base/text.c
  query/lexer.c
  query/parser.c
  query/query.c)
target_include_directories(sdbshard_base PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(sdbshard_base PUBLIC OpenSSL::Crypto)

add_library(sdbshard_objects OBJECT
  route/active.c
  route/id.c
  route/layout.c
  route/layout_codec.c
  route/leaf.c
  route/pieces.c
  route/plan.c
  route/shard.c
  route/shard_codec.c
  route/split.c
  route/tag.c
  route/trie.c
  query/bookmark.c
  query/inspect.c
  query/pins.c
  query/plan.c
  query/printer.c
  wire/action.c
  wire/form.c
  wire/params.c
  wire/reply.c
  wire/sign.c
  wire/xml.c
  net/account.c
  net/aws_file.c
  net/blocking.c
  net/client.c
  net/crowd.c
  net/endpoint.c
  net/gate.c
  net/hooks.c
  net/http.c
  net/ini.c
  net/keys/callback.c
  net/keys/chain.c
  net/keys/command.c
  net/keys/hosts.c
  net/keys/json.c
  net/keys/keyring.c
  net/keys/keys.c
  net/keys/metadata.c
  net/keys/words.c
  net/locations.c
  net/log.c
  net/loop.c
  net/meter.c
  net/pace.c
  net/parallel.c
  net/process.c
  net/profile.c
  net/request.c
  net/server_clock.c
  net/setting.c
  net/sockets.c
  net/task.c
  net/timer.c
  net/verdict.c
  domain/action.c
  domain/build.c
  domain/calls.c
  domain/cursor.c
  domain/operation.c
  domain/options.c
  domain/prepare.c
  domain/query.c
  domain/quote.c
  domain/walk.c
  table/amend.c
  table/calls.c
  table/catalog.c
  table/hold.c
  table/item_op.c
  table/job.c
  table/journal.c
  table/key.c
  table/lease.c
  table/numbers.c
  table/pulse.c
  table/read.c
  table/reshape.c
  table/router.c
  table/send.c
  table/table.c
  table/vacancy.c
  table/write.c
  select/collect.c
  select/cursor.c
  select/fetch.c
  select/get_many.c
  select/layout.c
  select/merge.c
  select/page_op.c
  select/selection.c
  select/stream.c
  select/submit.c
  bulk/batch.c
  bulk/bulk.c
  bulk/lanes.c
  bulk/order.c
  split/carry.c
  split/copy.c
  split/ending.c
  split/heart.c
  split/split.c
  split/splitter.c
  split/survey.c
  split/tolerance.c
  admin/admin.c
  admin/adopt.c
  admin/blueprint.c
  admin/drop.c
  admin/finding.c
  admin/list.c
  admin/maintain.c
  admin/open.c
  admin/record.c
  admin/reshape.c
  admin/sample.c
  admin/set.c
  admin/shape.c
  admin/shaped.c
  admin/status.c
  admin/verify.c)
target_link_libraries(sdbshard_objects PRIVATE sdbshard_base ${SDBS_DEPENDENCIES})
if(SDBS_HAVE_JANSSON)
  target_compile_definitions(sdbshard_objects PRIVATE SDBS_HAVE_JANSSON)
endif()
if(SDBS_HAVE_JANSSON AND SDBS_JANSSON_VERSION VERSION_GREATER_EQUAL 2.14) # for keys that hold NUL
  target_sources(sdbshard_objects PRIVATE backup/backup.c backup/backup_reader.c backup/restore.c)
else()
  target_sources(sdbshard_objects PRIVATE backup/no_jansson.c)
endif()

sdbs_add_libraries(sdbshard OUTPUT_NAME sdbshard
  OBJECTS sdbshard_base sdbshard_objects
  HEADERS ${PROJECT_SOURCE_DIR}/include
  NEEDS ${SDBS_DEPENDENCIES})
sdbs_add_aliases(sdbshard sdbshard::sdbshard sdbshard::static)
