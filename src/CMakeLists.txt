# The lowest layer is a target of its own, since the mock server uses it too.
add_library(sdbshard_base OBJECT
  base/attrs.c
  base/buffer.c
  base/error.c
  base/item.c
  base/names.c
  base/options.c
  base/text.c)
target_include_directories(sdbshard_base PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(sdbshard_base PUBLIC OpenSSL::Crypto)
