/*
 * Accounts with unique addresses, and their photos. An index keeps the addresses apart, and finds
 * one in two requests. Photos are hashed by their owner, so a page of them comes from one domain.
 * accounts_test.c runs all this against the mock server.
 */
#include "accounts.h"

sdbs_status accounts_open(accounts *out, sdbs_client *client, sdbs_error **err)
{
    const sdbs_table_options *users =
        SDBS_TABLE_OPTIONS(.create = true, .domains = 4, .must_match = true);
    const sdbs_table_options *photos =
        SDBS_TABLE_OPTIONS(.create = true, .domains = 4, .must_match = true,
                           .kind = SDBS_TABLE_HASHED_BY, .key = "owner");

    *out = (accounts){0};

    sdbs_status status = sdbs_table_open(&out->users, client, "users", users, err);
    return status < 0 ? status : sdbs_table_open(&out->photos, client, "photos", photos, err);
}

/* This reads every account, so it does not belong in each start of the service. */
sdbs_status accounts_install(const accounts *self, sdbs_error **err)
{
    return sdbs_table_create_index(self->users, "email", NULL, err);
}

void accounts_close(accounts *self)
{
    sdbs_table_close(self->users);
    sdbs_table_close(self->photos);
}

/* Without `settle`, an attempt that got no reply could land late, and undo a change or a delete. */
sdbs_status accounts_sign_up(sdbs_id *user, const accounts *self, const char *email,
                             const char *password_hash, sdbs_error **err)
{
    const sdbs_attr attrs[] = {SDBS_ATTR("email", email),
                               SDBS_ATTR("password_hash", password_hash)};

    return sdbs_table_insert(user, self->users, attrs, 2, SDBS_CALL_OPTIONS(.settle = true), err);
}

sdbs_status accounts_log_in(sdbs_item **user, const accounts *self, const char *email,
                            sdbs_error **err)
{
    return sdbs_table_look_up(user, self->users, "email", email, NULL, err);
}

/* Without `must_exist`, a put would bring a deleted account back. */
sdbs_status accounts_change_email(const accounts *self, const char *user, const char *email,
                                  sdbs_error **err)
{
    const sdbs_attr attr = SDBS_ATTR("email", email);

    return sdbs_table_put(self->users, user, &attr, 1, SDBS_CALL_OPTIONS(.must_exist = true), err);
}

/* SimpleDB compares text, so the time is encoded to sort. */
sdbs_status accounts_add_photo(sdbs_id *photo, const accounts *self, const char *user,
                               const char *url, int64_t taken_at_us, sdbs_error **err)
{
    sdbs_encoded taken;
    sdbs_status status = sdbs_encode_time(&taken, taken_at_us, err);
    const sdbs_attr attrs[] = {SDBS_ATTR("owner", user), SDBS_ATTR("url", url),
                               SDBS_ATTR("taken", taken.text)};

    if (status < 0)
        return status;
    return sdbs_table_insert(photo, self->photos, attrs, 3, SDBS_CALL_OPTIONS(.settle = true), err);
}

/* A view counts once, whatever other views run and whichever replies are lost. */
sdbs_status accounts_count_view(int64_t *views, const accounts *self, const char *photo,
                                sdbs_error **err)
{
    return sdbs_table_increment(views, self->photos, photo, "views", 1,
                                SDBS_CALL_OPTIONS(.must_exist = true), err);
}

sdbs_status accounts_list_photos(sdbs_page **out, const accounts *self, const char *user,
                                 const char *resume, sdbs_error **err)
{
    const sdbs_query *query =
        SDBS_QUERY("select * from photos where owner = ? and taken is not null order by taken desc",
                   SDBS_ARGUMENTS(user), .resume = resume, .page_size = 20);

    return sdbs_table_select(out, self->photos, query, NULL, err);
}

/* The account goes first, so that nobody can log in to add a photo behind the sweep. */
sdbs_status accounts_delete(const accounts *self, const char *user, sdbs_error **err)
{
    const sdbs_matching *theirs = SDBS_MATCHING("owner = ?", SDBS_ARGUMENTS(user));
    sdbs_status status = sdbs_table_delete_item(self->users, user, NULL, err);

    return status < 0 ? status : sdbs_table_delete_matching(NULL, self->photos, theirs, err);
}
