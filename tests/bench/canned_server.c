/*
 * canned_server LATENCY_MS CERT_FILE KEY_FILE [TEXT REPLY_FILE]...
 * Answers each POST with the file of the first TEXT that it holds, and prints its loopback URL.
 * It speaks TLS unless CERT_FILE is empty.
 */
#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include <openssl/ssl.h>

#include "read_file.h"

enum {
    FIRST_RULE_ARGUMENT = 4,
    MOST_RULES = 16,
    MOST_SOCKETS = 4096,
    LARGEST_REQUEST = 64 * 1024
};

static struct rule {
    const char *text;
    struct iovec reply;
} rules[MOST_RULES];

/* By descriptor. */
static struct connection {
    SSL *tls; /* or NULL */
    size_t length;
    char request[LARGEST_REQUEST];
} connections[MOST_SOCKETS];

/* A ring, in the order due. Each connection has at most one answer in it. */
static struct answer {
    int fd;
    int64_t due_us;
    const struct rule *rule;
} answers[MOST_SOCKETS];
static size_t queued;
static size_t sent;

static int64_t now_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void receive(int fd, int64_t latency_us)
{
    struct connection *from = &connections[fd];
    char *room = from->request + from->length;
    size_t space = LARGEST_REQUEST - 1 - from->length;
    ssize_t count = from->tls ? SSL_read(from->tls, room, (int)space) : read(fd, room, space);

    if (count <= 0) {
        SSL_free(from->tls);
        from->length = 0;
        close(fd);
        return;
    }
    from->length += (size_t)count;
    from->request[from->length] = '\0';

    const char *gap = strstr(from->request, "\r\n\r\n");
    const char *size = strstr(from->request, "Content-Length:");
    if (!gap || !size || strlen(gap + 4) < strtoul(strchr(size, ':') + 1, NULL, 10))
        return;

    const struct rule *rule = rules;
    while (rule->text && !strstr(gap, rule->text))
        rule++;
    if (!rule->text)
        errx(EXIT_FAILURE, "no reply for %.200s", gap + 4);
    answers[queued++ % MOST_SOCKETS] = (struct answer){fd, now_us() + latency_us, rule};
    from->length = 0;
}

/* The head shares its record with the body, as it shares a packet without TLS. */
static void send_encrypted(SSL *tls, const struct iovec *head, const struct iovec *body)
{
    size_t length = head->iov_len + body->iov_len;
    char *whole = malloc(length);

    if (!whole)
        err(EXIT_FAILURE, "malloc");
    memcpy(whole, head->iov_base, head->iov_len);
    memcpy(whole + head->iov_len, body->iov_base, body->iov_len);
    if (SSL_write(tls, whole, (int)length) <= 0)
        errx(EXIT_FAILURE, "cannot write over TLS");
    free(whole);
}

static void send_answer(const struct answer *answer)
{
    time_t now = time(NULL);
    char date[32];
    char head[160];

    strftime(date, sizeof(date), "%a, %d %b %Y %H:%M:%S GMT", gmtime(&now));
    int length = snprintf(head, sizeof(head),
                          "HTTP/1.1 200 OK\r\nDate: %s\r\nContent-Type: text/xml\r\n"
                          "Content-Length: %zu\r\n\r\n",
                          date, answer->rule->reply.iov_len);
    const struct iovec parts[] = {{head, (size_t)length}, answer->rule->reply};
    if (connections[answer->fd].tls)
        send_encrypted(connections[answer->fd].tls, &parts[0], &parts[1]);
    else if (writev(answer->fd, parts, 2) < 0)
        err(EXIT_FAILURE, "writev");
}

/* Returns the milliseconds until the next is due, or -1. */
static int send_due_answers(void)
{
    for (; sent < queued; sent++) {
        int64_t wait_us = answers[sent % MOST_SOCKETS].due_us - now_us();

        if (wait_us > 0)
            return (int)(wait_us / 1000 + 1);
        send_answer(&answers[sent % MOST_SOCKETS]);
    }
    return -1;
}

static int watch(int poller, int fd)
{
    struct epoll_event event = {EPOLLIN, {.fd = fd}};

    if (fd < 0 || fd >= MOST_SOCKETS || epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) < 0 ||
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) < 0)
        err(EXIT_FAILURE, "cannot watch a socket");
    return fd;
}

static SSL_CTX *load_certificate(const char *cert_file, const char *key_file)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());

    if (!context || SSL_CTX_use_certificate_chain_file(context, cert_file) != 1 ||
        SSL_CTX_use_PrivateKey_file(context, key_file, SSL_FILETYPE_PEM) != 1)
        errx(EXIT_FAILURE, "cannot load the certificate %s and its key", cert_file);
    return context;
}

/* A handshake holds up the other connections, so TLS suits only clients that take turns. */
static void greet(int fd, SSL_CTX *context)
{
    SSL *tls = connections[fd].tls = context ? SSL_new(context) : NULL;

    if (context && (!tls || SSL_set_fd(tls, fd) != 1 || SSL_accept(tls) != 1))
        errx(EXIT_FAILURE, "a TLS handshake failed");
}

int main(int argc, char **argv)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int poller = epoll_create1(0);
    int listener = watch(poller, socket(AF_INET, SOCK_STREAM, 0));

    if (argc % 2 != 0 || argc < FIRST_RULE_ARGUMENT || argc > 2 * MOST_RULES)
        errx(EXIT_FAILURE,
             "usage: canned_server LATENCY_MS CERT_FILE KEY_FILE [TEXT REPLY_FILE]...");

    SSL_CTX *tls = *argv[2] ? load_certificate(argv[2], argv[3]) : NULL;
    for (int i = FIRST_RULE_ARGUMENT; i < argc; i += 2)
        rules[(i - FIRST_RULE_ARGUMENT) / 2] = (struct rule){argv[i], read_file(argv[i + 1])};
    if (bind(listener, (struct sockaddr *)&address, sizeof(address)) < 0 ||
        listen(listener, MOST_SOCKETS) < 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof(address)}) < 0)
        err(EXIT_FAILURE, "cannot listen");
    printf("%s://127.0.0.1:%d/\n", tls ? "https" : "http", ntohs(address.sin_port));
    fflush(stdout);

    for (int64_t latency_us = strtol(argv[1], NULL, 10) * 1000;;) {
        struct epoll_event ready[64];

        for (int i = epoll_wait(poller, ready, 64, send_due_answers()); i-- > 0;) {
            if (ready[i].data.fd == listener)
                greet(watch(poller, accept(listener, NULL, NULL)), tls);
            else
                receive(ready[i].data.fd, latency_us);
        }
    }
}
