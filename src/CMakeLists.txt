# The lowest layer and the select parser are a target of their own, since the mock uses them too.
add_library(sdbshard_base OBJECT
  base/attrs.c
  base/buffer.c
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

add_library(sdbshard
  route/active.c
  route/id.c
  route/layout.c
  route/layout_codec.c
  route/leaf.c
  route/pieces.c
  route/plan.c
  route/shard.c
  route/shard_codec.c
  route/tag.c
  wire/action.c
  wire/form.c
  wire/params.c
  wire/reply.c
  wire/sign.c
  wire/xml.c
  net/blocking.c
  net/client.c
  net/credentials.c
  net/endpoint.c
  net/http.c
  net/locations.c
  net/loop.c
  net/parallel.c
  net/process.c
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
  table/calls.c
  table/catalog.c
  table/item_op.c
  table/job.c
  table/key.c
  table/lease.c
  table/numbers.c
  table/read.c
  table/reshape.c
  table/router.c
  table/scan.c
  table/send.c
  table/submit.c
  table/table.c
  table/vacancy.c
  table/write.c
  bulk/batch.c
  bulk/bulk.c
  bulk/lanes.c
  bulk/order.c
  admin/admin.c
  admin/blueprint.c
  admin/drop.c
  admin/list.c
  admin/open.c
  admin/reshape.c
  admin/status.c
  admin/survey.c)
add_library(sdbshard::sdbshard ALIAS sdbshard)
target_include_directories(sdbshard PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(sdbshard PRIVATE sdbshard_base CURL::libcurl LibXml2::LibXml2 Threads::Threads)
