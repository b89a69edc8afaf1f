/*
 * canned_server LATENCY_MS [TEXT REPLY_FILE]...
 * Answers each POST with the file of the first TEXT that it holds, and prints its loopback URL.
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

#include "read_file.h"

enum {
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
    ssize_t count = read(fd, from->request + from->length, LARGEST_REQUEST - 1 - from->length);

    if (count <= 0) {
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
    if (writev(answer->fd, parts, 2) < 0)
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

int main(int argc, char **argv)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int poller = epoll_create1(0);
    int listener = watch(poller, socket(AF_INET, SOCK_STREAM, 0));

    if (argc % 2 != 0 || argc > 2 * MOST_RULES)
        errx(EXIT_FAILURE, "usage: canned_server LATENCY_MS [TEXT REPLY_FILE]...");
    for (int i = 2; i < argc; i += 2)
        rules[i / 2 - 1] = (struct rule){argv[i], read_file(argv[i + 1])};
    if (bind(listener, (struct sockaddr *)&address, sizeof(address)) < 0 ||
        listen(listener, MOST_SOCKETS) < 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof(address)}) < 0)
        err(EXIT_FAILURE, "cannot listen");
    printf("http://127.0.0.1:%d/\n", ntohs(address.sin_port));
    fflush(stdout);

    for (int64_t latency_us = strtol(argv[1], NULL, 10) * 1000;;) {
        struct epoll_event ready[64];

        for (int i = epoll_wait(poller, ready, 64, send_due_answers()); i-- > 0;) {
            if (ready[i].data.fd == listener)
                watch(poller, accept(listener, NULL, NULL));
            else
                receive(ready[i].data.fd, latency_us);
        }
    }
}
