/*
 * Keeps a program offline in a sandbox that has a network, as a Pod does on most clusters. A program that starts while
 * any interface besides loopback exists can make no socket but a local one.
 */
#include "supervisor.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/netlink.h>
#include <linux/seccomp.h>
#include <net/if.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#if defined __x86_64__
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined __aarch64__ && defined __AARCH64EL__
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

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
static bool has_only_loopback(void) {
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

#ifdef OWN_ARCHITECTURE
#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ANSWER(action) BPF_STMT(BPF_RET | BPF_K, action)
#define ANSWER_IF(test, value, action) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1), ANSWER(action)
#define ANSWER_UNLESS(value, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0), ANSWER(action)

static bool deny_network_sockets(void) {
    enum { FIRST_X32_CALL = 0x40000000, DENIED = SECCOMP_RET_ERRNO | EACCES, ABSENT = SECCOMP_RET_ERRNO | ENOSYS };
    struct sock_filter rules[] = {
        /* The other ways to a socket: the calls of another architecture, and io_uring. */
        LOAD(arch),
        ANSWER_UNLESS(OWN_ARCHITECTURE, ABSENT),
        LOAD(nr),
        ANSWER_IF(BPF_JGE, FIRST_X32_CALL, ABSENT),
        ANSWER_IF(BPF_JEQ, SYS_io_uring_setup, ABSENT),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socketpair, 2, 0),
        ANSWER_UNLESS(SYS_socket, SECCOMP_RET_ALLOW),
        LOAD(args[0]),
        ANSWER_IF(BPF_JEQ, AF_UNIX, SECCOMP_RET_ALLOW),
        /* Libraries list the interfaces with this one. */
        ANSWER_UNLESS(AF_NETLINK, DENIED),
        LOAD(args[2]),
        ANSWER_IF(BPF_JEQ, NETLINK_ROUTE, SECCOMP_RET_ALLOW),
        ANSWER(DENIED),
    };
    struct sock_fprog filter = {.len = sizeof rules / sizeof *rules, .filter = rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter, 0, 0)) return false;
    return socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0) < 0;
}
#else
static bool deny_network_sockets(void) { return false; }
#endif

bool keep_offline(void) { return has_only_loopback() || deny_network_sockets(); }
