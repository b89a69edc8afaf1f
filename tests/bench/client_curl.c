/*
 * client_curl URL FOLDER [sax]: the baseline. It posts FOLDER/OPERATION.request and discards the
 * reply or, with `sax`, passes it through libxml2 with callbacks that do nothing. Over TLS it
 * trusts the certificate that $AWS_CA_BUNDLE names, as sdbshard does.
 */
#include <stdbool.h>
#include <sys/epoll.h>

#include <curl/curl.h>
#include <libxml/parser.h>

#include "orders.h"
#include "read_file.h"

enum {
    MOST_IN_FLIGHT = 512
};

static const char *folder;
static bool parses;
static xmlParserCtxtPtr parser; /* for the reply under way */
static CURL *handles[MOST_IN_FLIGHT];
static CURLM *multi;
static int poller;
static long timer_ms = -1;

static size_t on_body(const char *bytes, size_t size, size_t count, void *data)
{
    (void)size, (void)data;
    if (parser)
        xmlParseChunk(parser, bytes, (int)count, 0);
    return count;
}

static void on_open(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                    int namespace_count, const xmlChar **namespaces, int attribute_count,
                    int defaulted_count, const xmlChar **attributes)
{
    (void)data, (void)name, (void)prefix, (void)uri, (void)namespace_count, (void)namespaces;
    (void)attribute_count, (void)defaulted_count, (void)attributes;
}

static void check(CURLcode result)
{
    if (result != CURLE_OK)
        errx(EXIT_FAILURE, "%s", curl_easy_strerror(result));
}

static void perform_and_parse(void)
{
    xmlSAXHandler *sax = &(xmlSAXHandler){.initialized = XML_SAX2_MAGIC, .startElementNs = on_open};

    parser = xmlCreatePushParserCtxt(sax, NULL, NULL, 0, NULL);
    check(curl_easy_perform(handles[0]));
    if (!parser || xmlParseChunk(parser, NULL, 0, 1) != 0)
        errx(EXIT_FAILURE, "the reply is not XML");
    xmlFreeParserCtxt(parser);
}

static int on_socket(CURL *easy, curl_socket_t fd, int what, void *data, void *is_watched)
{
    struct epoll_event event = {((what & CURL_POLL_IN) ? EPOLLIN : 0U) |
                                    ((what & CURL_POLL_OUT) ? EPOLLOUT : 0U),
                                {.fd = fd}};
    int change = is_watched ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;

    (void)easy, (void)data;
    if (what != CURL_POLL_REMOVE)
        curl_multi_assign(multi, fd, &poller);
    return epoll_ctl(poller, what == CURL_POLL_REMOVE ? EPOLL_CTL_DEL : change, fd, &event);
}

static int on_timer(CURLM *handle, long wait_ms, void *data)
{
    (void)handle, (void)data;
    timer_ms = wait_ms;
    return 0;
}

static void run_on_sockets(const order *next)
{
    size_t started = 0;
    int unused = 0;

    while (started < next->in_flight)
        curl_multi_add_handle(multi, handles[started++]);
    for (size_t finished = 0; finished < next->count;) {
        struct epoll_event ready[MOST_IN_FLIGHT];
        int count = epoll_wait(poller, ready, MOST_IN_FLIGHT, (int)timer_ms);

        for (int i = 0; i < count; i++)
            curl_multi_socket_action(multi, ready[i].data.fd,
                                     ((ready[i].events & EPOLLIN) ? CURL_CSELECT_IN : 0) |
                                         ((ready[i].events & EPOLLOUT) ? CURL_CSELECT_OUT : 0),
                                     &unused);
        if (count == 0 || timer_ms == 0) {
            curl_multi_socket_action(multi, CURL_SOCKET_TIMEOUT, 0, &unused);
            curl_multi_timeout(multi, &timer_ms);
        }
        for (CURLMsg *message; (message = curl_multi_info_read(multi, &unused)); finished++) {
            CURL *easy = message->easy_handle;

            check(message->data.result);
            curl_multi_remove_handle(multi, easy);
            if (started++ < next->count)
                curl_multi_add_handle(multi, easy);
        }
    }
}

static void obey(const order *next)
{
    char path[1024];

    snprintf(path, sizeof(path), "%s/%s.request", folder, next->operation);
    struct iovec body = read_file(path);
    for (size_t i = 0; i == 0 || i < next->in_flight; i++) {
        curl_easy_setopt(handles[i], CURLOPT_POSTFIELDSIZE, (long)body.iov_len);
        curl_easy_setopt(handles[i], CURLOPT_POSTFIELDS, body.iov_base);
    }
    if (next->in_flight > 0)
        run_on_sockets(next);
    for (size_t i = 0; next->in_flight == 0 && i < next->count; i++) {
        if (parses)
            perform_and_parse();
        else
            check(curl_easy_perform(handles[0]));
    }
    free(body.iov_base);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_FAILURE, "usage: client_curl URL FOLDER [sax]");
    folder = argv[2];
    parses = argc > 3;
    check(curl_global_init(CURL_GLOBAL_DEFAULT));

    const char *ca_file = getenv("AWS_CA_BUNDLE");
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:");
    for (size_t i = 0; i < MOST_IN_FLIGHT; i++) {
        handles[i] = curl_easy_init();
        check(curl_easy_setopt(handles[i], CURLOPT_URL, argv[1]));
        curl_easy_setopt(handles[i], CURLOPT_PROXY, "");
        curl_easy_setopt(handles[i], CURLOPT_NOSIGNAL, 1L);
        curl_easy_setopt(handles[i], CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(handles[i], CURLOPT_WRITEFUNCTION, on_body);
        if (ca_file)
            check(curl_easy_setopt(handles[i], CURLOPT_CAINFO, ca_file));
    }
    poller = epoll_create1(0);
    multi = curl_multi_init();
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long)MOST_IN_FLIGHT);
    obey_orders(obey);
    return EXIT_SUCCESS;
}
