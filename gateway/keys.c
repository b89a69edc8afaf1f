#include "gateway/keys.h"

#include "config/aws_file.h"
#include "gateway/report.h"

#define KEY_ID "aws_access_key_id"
#define SECRET "aws_secret_access_key"

/* Quotes and odd spaces come from copying, and would make a key that no client has. */
static bool is_bare_ascii(server_text text)
{
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.bytes[i];

        if (c <= ' ' || c > '~' || c == '"' || c == '\'')
            return false;
    }
    return true;
}

/* An empty setting is an absent one. A message gives a line's number, never its text. */
static bool read_setting(server_text *out, const sdbs__aws_file *file, const char *profile,
                         const char *name)
{
    const sdbs__ini_entry *entry = sdbs__ini_find(&file->ini, profile, "", name);

    *out = text_of(entry && *entry->value ? entry->value : NULL);
    if (entry && entry->runs_on_at)
        return COMPLAIN(
            "in %s, line %zu is indented, which makes it a part of %s; remove the indent",
            file->path, entry->runs_on_at, name);
    if (entry && !is_bare_ascii(*out))
        return COMPLAIN("in %s, the value on line %zu must be ASCII, with no quotes or spaces",
                        file->path, entry->line);
    return true;
}

static bool add_profile(server_credentials **list, const sdbs__aws_file *file,
                        const sdbs__ini_entry *header)
{
    server_text key;
    server_text secret;
    server_text token;

    if (!read_setting(&key, file, header->section, KEY_ID) ||
        !read_setting(&secret, file, header->section, SECRET) ||
        !read_setting(&token, file, header->section, "aws_session_token"))
        return false;
    if (!key.bytes || !secret.bytes)
        return COMPLAIN("in %s, the profile on line %zu has no %s", file->path, header->line,
                        key.bytes ? SECRET : KEY_ID);
    if (sdbs__server_credentials_find(*list, key))
        return COMPLAIN("in %s, the profile on line %zu has the " KEY_ID " of another; keep one",
                        file->path, header->line);
    if (!sdbs__server_credentials_add(list, key, secret, token))
        return COMPLAIN("out of memory");
    /* Stock clients such as erlcloud sign in no other way. */
    sdbs__server_credentials_allow_sha1(*list, secret);
    return true;
}

static bool add_profiles(server_credentials **list, const sdbs__aws_file *file)
{
    if (*file->note)
        return COMPLAIN("cannot read %s%s", file->path, file->note);
    for (size_t i = 0; i < file->ini.count; i++) {
        const sdbs__ini_entry *entry = &file->ini.entries[i];

        if (!*entry->key && !add_profile(list, file, entry))
            return false;
    }
    return *list ||
           COMPLAIN("%s has no keys; add a profile, such as [app], with " KEY_ID " and " SECRET,
                    file->path);
}

bool keys_load(server_credentials **list, const char *path)
{
    server_credentials *loaded = NULL;
    sdbs__aws_file file;
    sdbs_error error;
    bool ok = sdbs__aws_file_read(&file, path, &error) == SDBS_OK
                  ? add_profiles(&loaded, &file)
                  : COMPLAIN("%s", sdbs_error_message(&error));

    sdbs__ini_dispose(&file.ini);
    sdbs__server_credentials_drop(ok ? list : &loaded, NULL);
    if (ok)
        *list = loaded;
    return ok;
}
