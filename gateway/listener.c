#include "gateway/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "gateway/report.h"
#include "server/text.h"

typedef union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

static bool parse_address(socket_address *out, const char *text, uint16_t port)
{
    out->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
    if (inet_pton(AF_INET, text, &out->v4.sin_addr) == 1)
        return true;
    out->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(port)};
    return inet_pton(AF_INET6, text, &out->v6.sin6_addr) == 1;
}

static bool is_loopback(const socket_address *address)
{
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

/* The address then has the port that was picked. */
static bool bind_and_listen(int fd, socket_address *address)
{
    socklen_t size = address->any.sa_family == AF_INET6 ? sizeof(address->v6) : sizeof(address->v4);
    const int on = 1;

    return setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
           bind(fd, &address->any, size) == 0 && listen(fd, SOMAXCONN) == 0 &&
           getsockname(fd, &address->any, &size) == 0;
}

bool listener_open(listener *out, listener_kind kind, const char *address, uint16_t port)
{
    socket_address place = {0};

    if (!parse_address(&place, address, port))
        return COMPLAIN("'%s' is not an IP address, such as 127.0.0.1 or ::1",
                        EXCERPT(text_of(address)));
    if (kind == LISTENER_LOCAL && !is_loopback(&place))
        return COMPLAIN("%s is beyond loopback, so it needs TLS; give --tls-cert and --tls-key",
                        address);

    out->socket = socket(place.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (out->socket < 0 || !bind_and_listen(out->socket, &place)) {
        report("cannot listen on port %u of %s: %s", port, address, strerror(errno));
        if (out->socket >= 0)
            close(out->socket);
        return false;
    }

    bool is_v6 = place.any.sa_family == AF_INET6;
    snprintf(out->url, sizeof(out->url), is_v6 ? "%s://[%s]:%u" : "%s://%s:%u",
             kind == LISTENER_TLS ? "https" : "http", address,
             ntohs(is_v6 ? place.v6.sin6_port : place.v4.sin_port));
    return true;
}
