#include "mock_driver.h"

#include <ctype.h>
#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <openssl/evp.h>

enum {
    READ_BYTES = 1 << 16,
    SHA256_BYTES = 32
};

static struct {
    pid_t server;
    clockid_t server_clock;
    unsigned long port;
    EVP_MAC_CTX *hmac;
    size_t connected;
    struct pollfd sockets[MOST_CONNECTIONS];
    sdbs__buffer replies[MOST_CONNECTIONS];
    sdbs__buffer signed_text;
    sdbs__buffer request;
} driver;

/* Keeps this process to the first or second of the cores that it may use. */
static void pin_to_core(int rank)
{
    cpu_set_t cores;

    sched_getaffinity(0, sizeof(cores), &cores);
    for (size_t core = 0; core < CPU_SETSIZE; core++) {
        if (CPU_ISSET(core, &cores) && rank-- != 0)
            CPU_CLR(core, &cores);
    }
    if (sched_setaffinity(0, sizeof(cores), &cores) != 0)
        errx(EXIT_FAILURE, "two cores are needed");
}

static void start_server(char *program)
{
    char url[64] = "";
    int output[2];

    if (pipe(output) != 0 || (driver.server = fork()) < 0)
        err(EXIT_FAILURE, "cannot start %s", program);
    if (driver.server == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        pin_to_core(0);
        dup2(output[1], STDOUT_FILENO);
        execv(program, (char *[]){program, NULL});
        err(EXIT_FAILURE, "cannot run %s", program);
    }
    close(output[1]);
    if (read(output[0], url, sizeof(url) - 1) <= 0 || !strchr(url, ':') ||
        clock_getcpuclockid(driver.server, &driver.server_clock) != 0)
        errx(EXIT_FAILURE, "the server did not start");
    close(output[0]);
    driver_attach(url);
}

static int connect_to_server(void)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)driver.port), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)) != 0)
        err(EXIT_FAILURE, "cannot connect");
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fd;
}

static void connect_up_to(size_t count)
{
    if (count > MOST_CONNECTIONS)
        errx(EXIT_FAILURE, "at most %d connections can be held", MOST_CONNECTIONS);
    while (driver.connected < count)
        driver.sockets[driver.connected++] = (struct pollfd){connect_to_server(), POLLIN};
}

void driver_attach(const char *url)
{
    char digest[] = "SHA256";
    const OSSL_PARAM settings[] = {OSSL_PARAM_construct_utf8_string("digest", digest, 0),
                                   OSSL_PARAM_END};
    EVP_MAC *algorithm = EVP_MAC_fetch(NULL, "HMAC", NULL);

    driver.hmac = EVP_MAC_CTX_new(algorithm);
    EVP_MAC_free(algorithm);
    if (!EVP_MAC_init(driver.hmac, (const unsigned char *)"test", strlen("test"), settings))
        errx(EXIT_FAILURE, "cannot sign");
    driver.port = strtoul(strrchr(url, ':') + 1, NULL, 10);
}

void driver_start(char *mock_program)
{
    start_server(mock_program);
    pin_to_core(1);
}

void driver_stop(void)
{
    kill(driver.server, SIGTERM);
    waitpid(driver.server, NULL, 0);
}

void append_encoded(sdbs__buffer *form, const char *text, size_t length)
{
    static const char hex[] = "0123456789ABCDEF";

    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text[i];

        if (isalnum(c) || strchr("-_.~", c))
            sdbs__buffer_append(form, &c, 1);
        else
            sdbs__buffer_append(form, (char[]){'%', hex[c >> 4], hex[c & 15]}, 3);
    }
}

/* Gives the form, which is the end of the text that was signed with the signature added. */
static const char *write_signed_form(const workload *work, size_t number)
{
    sdbs__buffer *text = &driver.signed_text;
    unsigned char digest[SHA256_BYTES];
    unsigned char signature[2 * SHA256_BYTES];
    char timestamp[32];
    time_t now = time(NULL);

    strftime(timestamp, sizeof(timestamp), "%FT%H%%3A%M%%3A%SZ", gmtime(&now));
    sdbs__buffer_clear(text);
    sdbs__buffer_printf(text, "POST\n127.0.0.1:%lu\n/\n", driver.port);

    size_t form_start = text->length;
    sdbs__buffer_puts(text, "AWSAccessKeyId=test");
    work->write(text, number, work->context);
    sdbs__buffer_puts(text, "&SignatureMethod=HmacSHA256&SignatureVersion=2&Timestamp=");
    sdbs__buffer_puts(text, timestamp);
    sdbs__buffer_puts(text, "&Version=2009-04-15");

    EVP_MAC_init(driver.hmac, NULL, 0, NULL);
    EVP_MAC_update(driver.hmac, (const unsigned char *)text->data, text->length);
    EVP_MAC_final(driver.hmac, digest, NULL, sizeof(digest));
    int length = EVP_EncodeBlock(signature, digest, sizeof(digest));
    sdbs__buffer_puts(text, "&Signature=");
    append_encoded(text, (const char *)signature, (size_t)length);
    return text->data + form_start;
}

static void send_request(int fd, const workload *work, size_t number)
{
    const char *form = write_signed_form(work, number);
    sdbs__buffer *request = &driver.request;

    sdbs__buffer_clear(request);
    sdbs__buffer_printf(request,
                        "POST / HTTP/1.1\r\nHost: 127.0.0.1:%lu\r\nContent-Length: %zu\r\n"
                        "Content-Type: application/x-www-form-urlencoded; charset=utf-8\r\n\r\n",
                        driver.port, strlen(form));
    sdbs__buffer_puts(request, form);
    if (send(fd, request->data, request->length, MSG_NOSIGNAL) != (ssize_t)request->length)
        err(EXIT_FAILURE, "cannot send");
}

/* Does it in place. */
static const char *join_chunks(char *chunks)
{
    char *end = chunks;
    char *at = chunks;

    for (size_t size; (size = strtoul(at, &at, 16)) > 0; at += strlen("\r\n") + size)
        end = (char *)memmove(end, at + strlen("\r\n"), size) + size;
    *end = '\0';
    return chunks;
}

/* NULL until the reply is whole. */
static const char *body_of(const sdbs__buffer *reply)
{
    static const char last_chunk[] = "\r\n0\r\n\r\n";
    static const char length_name[] = "Content-Length:";
    const char *end = reply->data + reply->length;
    char *gap = strstr(reply->data, "\r\n\r\n");

    if (!gap)
        return NULL;
    if (strncmp(reply->data, "HTTP/1.1 200", strlen("HTTP/1.1 200")) != 0)
        errx(EXIT_FAILURE, "the server answered: %s", reply->data);

    char *body = gap + strlen("\r\n\r\n");
    const char *length =
        memmem(reply->data, (size_t)(gap - reply->data), length_name, strlen(length_name));
    if (length)
        return (size_t)(end - body) < strtoul(length + strlen(length_name), NULL, 10) ? NULL : body;
    return strcmp(end - strlen(last_chunk), last_chunk) == 0 ? join_chunks(body) : NULL;
}

/* Returns true once the reply is whole, and has been checked. */
static bool receive(int fd, sdbs__buffer *reply, const workload *work)
{
    char *room = sdbs__buffer_reserve(reply, READ_BYTES);
    ssize_t count = room ? recv(fd, room, READ_BYTES, 0) : -1;

    if (count <= 0)
        errx(EXIT_FAILURE, "the connection was cut");
    sdbs__buffer_commit(reply, (size_t)count);

    const char *body = body_of(reply);
    if (!body)
        return false;
    if (work->check)
        work->check(body, work->context);
    sdbs__buffer_clear(reply);
    return true;
}

void driver_exchange(const workload *work)
{
    size_t sent = 0;

    connect_up_to(work->connections);
    for (; sent < SDBS__MIN(work->connections, work->requests); sent++)
        send_request(driver.sockets[sent].fd, work, sent);
    for (size_t answered = 0; answered < work->requests;) {
        poll(driver.sockets, work->connections, -1);
        for (size_t i = 0; i < work->connections; i++) {
            const struct pollfd *line = &driver.sockets[i];

            if (!line->revents || !receive(line->fd, &driver.replies[i], work))
                continue;
            answered++;
            if (sent < work->requests)
                send_request(line->fd, work, sent++);
        }
    }
}

static double read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

cost driver_run(const workload *work)
{
    connect_up_to(work->connections);

    cost start = {read_clock(CLOCK_MONOTONIC), read_clock(driver.server_clock)};
    driver_exchange(work);
    cost spent = {read_clock(CLOCK_MONOTONIC) - start.seconds,
                  read_clock(driver.server_clock) - start.server_seconds};

    while (driver.connected > 0)
        close(driver.sockets[--driver.connected].fd);
    return spent;
}
