/*
 * Keeps a program offline in a sandbox that has a network, as a Pod does on most clusters. A program that starts while
 * any interface besides loopback exists can make no socket but a local one.
 */
#include "supervisor.h"

#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* Some kernels give these to every namespace. While one is down it leads nowhere. */
static bool is_unused_tunnel(const char *name) {
    static const char *const tunnels[] = {"tunl0",    "gre0", "gretap0", "erspan0", "ip_vti0",
                                          "ip6_vti0", "sit0", "ip6tnl0", "ip6gre0"};
    for (size_t i = 0; i < sizeof tunnels / sizeof *tunnels; i++) {
        if (strcmp(name, tunnels[i])) continue;
        struct ifreq request = {0};
        strcpy(request.ifr_name, tunnels[i]);
        int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
        bool down = !ioctl(fd, SIOCGIFFLAGS, &request) && !(request.ifr_flags & IFF_UP);
        close(fd);
        return down;
    }
    return false;
}

/* False too if the list cannot be read. */
bool has_only_loopback(void) {
    FILE *devices = fopen("/proc/net/dev", "re");
    if (!devices) return false;
    bool only = true;
    char line[512], name[IFNAMSIZ];
    for (int number = 0; only && fgets(line, sizeof line, devices); number++) {
        if (number < 2) continue; /* the headings */
        only = sscanf(line, " %15[^:]", name) == 1 && (!strcmp(name, "lo") || is_unused_tunnel(name));
    }
    only &= !ferror(devices);
    fclose(devices);
    return only;
}

bool keep_offline(void) { return has_only_loopback() || deny_network_sockets(); }
