add_executable(users users.c)
target_link_libraries(users PRIVATE sdbshard::sdbshard)
