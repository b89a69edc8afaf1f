/*
 * A stand-in for STS on loopback, which gives the fixture's keys for an hour. It checks no
 * signature, as sts_stand_in.py does, and allocates nothing, so it can run beside a sweep.
 */
#ifndef SDBS_TESTS_FAKE_STS_H
#define SDBS_TESTS_FAKE_STS_H

#include <arpa/inet.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

#include "integration/fixture.h"
#include "support/aws_home.h"

/* The role of profile p is assumed with the keys of a web identity's role. */
#define CHAINED_ROLES                                        \
    "[profile p]\nrole_arn = second\nsource_profile = web\n" \
    "[profile web]\nrole_arn = first\nweb_identity_token_file = %s\n"

static struct {
    int listener;
    pthread_t thread;
    atomic_int requests;
    atomic_int with_new_token;
    atomic_int refusals; /* the next so many requests get `code` */
    _Atomic(const char *) code;
} sts;

static inline void read_sts_request(int fd, char *text, size_t size)
{
    size_t length = 0;

    for (ssize_t count; (count = recv(fd, text + length, size - 1 - length, 0)) > 0;) {
        text[length += (size_t)count] = '\0';

        const char *body = strstr(text, "\r\n\r\n");
        const char *header = strstr(text, "Content-Length:");
        if (body && header && strlen(body + 4) >= strtoul(strchr(header, ' '), NULL, 10))
            return;
    }
}

static inline void answer_as_sts(int fd)
{
    char text[4096] = "";
    char expiry[32];
    time_t later = time(NULL) + 3600;
    struct tm parts;

    read_sts_request(fd, text, sizeof(text));
    sts.requests++;
    sts.with_new_token += strstr(text, "WebIdentityToken=new") != NULL;
    strftime(expiry, sizeof(expiry), "%FT%TZ", gmtime_r(&later, &parts));
    if (sts.refusals > 0) {
        sts.refusals--;
        snprintf(text, sizeof(text), "HTTP/1.0 400 No\r\n\r\n<R><Error><Code>%s</Code></Error></R>",
                 sts.code);
    } else {
        snprintf(text, sizeof(text),
                 "HTTP/1.0 200 OK\r\n\r\n<R><Credentials><AccessKeyId>" KEY
                 "</AccessKeyId><SecretAccessKey>" SECRET "</SecretAccessKey><SessionToken>" TOKEN
                 "</SessionToken><Expiration>%s</Expiration></Credentials></R>",
                 expiry);
    }
    send(fd, text, strlen(text), MSG_NOSIGNAL);
    shutdown(fd, SHUT_RDWR); /* a forked child may hold a copy */
}

static inline void *serve_as_sts(void *unused)
{
    for (int fd; (fd = accept(sts.listener, NULL, NULL)) >= 0; close(fd))
        answer_as_sts(fd);
    return unused;
}

/* Starts it, in a scratch home whose profile p has CHAINED_ROLES. */
static inline int fake_sts_set_up(void **state)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    char text[512];

    assert_int_equal(aws_home_set_up(state), 0);
    write_aws_file("token", "old");
    snprintf(text, sizeof(text), CHAINED_ROLES, aws_path("token"));
    write_aws_file("config", text);

    sts.listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(sts.listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(sts.listener, (struct sockaddr *)&address, &size), 0);
    assert_int_equal(listen(sts.listener, 64), 0);
    snprintf(text, sizeof(text), "http://127.0.0.1:%d", ntohs(address.sin_port));
    setenv("AWS_ENDPOINT_URL_STS", text, 1);
    return pthread_create(&sts.thread, NULL, serve_as_sts, NULL);
}

static inline int fake_sts_tear_down(void **state)
{
    shutdown(sts.listener, SHUT_RDWR);
    pthread_join(sts.thread, NULL);
    close(sts.listener);
    remove(aws_path("token"));
    return aws_home_tear_down(state);
}

#endif
