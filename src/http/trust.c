#include "http/trust.h"

#include <string.h>

/* OpenSSL reads just the issuer from a directory. Others read it all, but may cache a bundle. */
sdbs__trust sdbs__trust_first(void)
{
    const curl_version_info_data *curl = curl_version_info(CURLVERSION_NOW);

    if (!curl->cainfo || !curl->capath || !curl->ssl_version)
        return SDBS__TRUST_DEFAULT;
    return strncmp(curl->ssl_version, "OpenSSL", strlen("OpenSSL")) == 0 ? SDBS__TRUST_DIRECTORY
                                                                         : SDBS__TRUST_BUNDLE;
}

/* Some TLS libraries have no directories, and refuse the option. */
static bool trust_only(CURL *easy, const char *file, const char *directory)
{
    return curl_easy_setopt(easy, CURLOPT_CAINFO, file) == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_CAPATH, directory) != CURLE_OUT_OF_MEMORY;
}

bool sdbs__trust_system(CURL *easy, sdbs__trust trust)
{
    if (trust == SDBS__TRUST_DEFAULT)
        return true;

    const curl_version_info_data *curl = curl_version_info(CURLVERSION_NOW);
    return trust == SDBS__TRUST_BUNDLE ? trust_only(easy, curl->cainfo, NULL)
                                       : trust_only(easy, NULL, curl->capath);
}

bool sdbs__trust_file(CURL *easy, const char *path)
{
    return trust_only(easy, path, NULL);
}
