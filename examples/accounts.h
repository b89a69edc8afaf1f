/* A service's accounts and their photos. Any number of threads and hosts may use them at once. */
#ifndef ACCOUNTS_H
#define ACCOUNTS_H

#include <sdbshard/sdbshard.h>

typedef struct accounts {
    sdbs_table *users;
    sdbs_table *photos;
} accounts;

/* Creates the tables if they are absent. Close them even if this fails. */
sdbs_status accounts_open(accounts *out, sdbs_client *client, sdbs_error **err);
void accounts_close(accounts *self);

/* Run this once, before the first sign-up. Repeating it does no harm. */
sdbs_status accounts_install(const accounts *self, sdbs_error **err);

/* SDBS_ERR_DUPLICATE if another account has the address. */
sdbs_status accounts_sign_up(sdbs_id *user, const accounts *self, const char *email,
                             const char *password_hash, sdbs_error **err);
sdbs_status accounts_change_email(const accounts *self, const char *user, const char *email,
                                  sdbs_error **err);

/* Gives the account, whose name is its ID. Check the password against its "password_hash". */
sdbs_status accounts_log_in(sdbs_item **user, const accounts *self, const char *email,
                            sdbs_error **err);

sdbs_status accounts_add_photo(sdbs_id *photo, const accounts *self, const char *user,
                               const char *url, int64_t taken_at_us, sdbs_error **err);
sdbs_status accounts_count_view(int64_t *views, const accounts *self, const char *photo,
                                sdbs_error **err);

/* Newest first. `resume` is NULL, or the token of the page before. */
sdbs_status accounts_list_photos(sdbs_page **out, const accounts *self, const char *user,
                                 const char *resume, sdbs_error **err);

/* If it fails, call it again. */
sdbs_status accounts_delete(const accounts *self, const char *user, sdbs_error **err);

#endif
