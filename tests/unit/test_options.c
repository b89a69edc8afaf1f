#include "base/options.h"
#include "sdbshard/sdbshard.h"
#include "support/testing.h"

/* One struct in three releases. */
typedef struct older {
    size_t size;
    uint64_t a;
} older;

typedef struct current {
    size_t size;
    uint64_t a, b;
} current;

typedef struct newer {
    size_t size;
    uint64_t a, b, c;
} newer;

static void assert_copies(const void *given, uint64_t a, uint64_t b)
{
    current copy = {9, 9, 9};
    sdbs_error error;

    assert_int_equal(sdbs__options_copy(&copy, sizeof(copy), given, &error), SDBS_OK);
    assert_int_equal(copy.size, sizeof(copy));
    assert_int_equal(copy.a, a);
    assert_int_equal(copy.b, b);
}

static void assert_refused(const void *given, const char *phrase)
{
    current copy;
    sdbs_error error;

    assert_int_equal(sdbs__options_copy(&copy, sizeof(copy), given, &error), SDBS_ERR_INVALID);
    assert_contains(error.message, phrase);
}

static void what_the_caller_lacks_is_zero(void **state)
{
    (void)state;
    assert_copies(&(current){sizeof(current), 1, 2}, 1, 2);
    assert_copies(&(older){sizeof(older), 1}, 1, 0);
    assert_copies(NULL, 0, 0);
}

static void a_newer_struct_passes_unless_it_uses_a_new_field(void **state)
{
    (void)state;
    assert_copies(&(newer){sizeof(newer), 1, 2, 0}, 1, 2);
    assert_refused(&(newer){sizeof(newer), 1, 2, 1}, "later release");
    assert_refused(&(newer){sizeof(newer), 1, 2, UINT64_C(1) << 63}, "later release");
}

static void a_size_that_was_never_set_is_refused(void **state)
{
    (void)state;
    assert_refused(&(current){0, 1, 2}, "size field");
    assert_refused(&(current){SIZE_MAX, 1, 2}, "size field");
}

#define assert_ends_with(type, field, field_type) \
    assert_int_equal(offsetof(type, field) + sizeof(field_type), sizeof(type))

/* A field that a later release put in the padding would be read from an older caller's garbage. */
static void no_public_struct_ends_in_padding(void **state)
{
    (void)state;
    assert_ends_with(sdbs_client_options, max_sockets, size_t);
    assert_ends_with(sdbs_loop_hooks, data, void *);
    assert_ends_with(sdbs_call_options, reserved, char[3]);
    assert_ends_with(sdbs_table_options, reserved, char[6]);
    assert_ends_with(sdbs_bulk_options, on_room, void *);
    assert_ends_with(sdbs_split_options, on_plan, void *);
    assert_ends_with(sdbs_maintain_options, keep_going, void *);
    assert_ends_with(sdbs_verify_options, reserved, char[6]);
    assert_ends_with(sdbs_table_settings, auto_grow, uint64_t);
    assert_ends_with(sdbs_table_shape, index_count, size_t);
    assert_ends_with(sdbs_shape_options, domain_count, size_t);
    assert_ends_with(sdbs_backup_options, on_finding, void *);
    assert_ends_with(sdbs_restore_options, on_duplicate, void *);
    assert_ends_with(sdbs_index_options, data, void *);
    assert_ends_with(sdbs_matching, data, void *);
    assert_ends_with(sdbs_adopt_options, data, void *);
    assert_ends_with(sdbs_recover_options, data, void *);
    assert_ends_with(sdbs_op, amount, int64_t);
    assert_ends_with(sdbs_query, expression_length, size_t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_the_caller_lacks_is_zero),
        cmocka_unit_test(a_newer_struct_passes_unless_it_uses_a_new_field),
        cmocka_unit_test(a_size_that_was_never_set_is_refused),
        cmocka_unit_test(no_public_struct_ends_in_padding),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
