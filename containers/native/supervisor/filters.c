/* The seccomp filters that the supervisor adds to the engine's. Each binds the caller and all that it starts. */
#include "supervisor.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/netlink.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#if defined __x86_64__
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined __aarch64__ && defined __AARCH64EL__
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define OWN_ARCHITECTURE 0 /* the rules are not known to fit */
#endif

enum { FIRST_X32_CALL = 0x40000000, ABSENT = SECCOMP_RET_ERRNO | ENOSYS };

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ANSWER(action) BPF_STMT(BPF_RET | BPF_K, action)
#define ANSWER_IF(test, value, action) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1), ANSWER(action)
#define ANSWER_UNLESS(value, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0), ANSWER(action)
#define ALLOW_ALL_BUT(first, second) \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, first, 2, 0), ANSWER_UNLESS(second, SECCOMP_RET_ALLOW)
/* The calls of another architecture have other numbers, and would slip past. */
#define LOAD_NATIVE_CALL \
    LOAD(arch), ANSWER_UNLESS(OWN_ARCHITECTURE, ABSENT), LOAD(nr), ANSWER_IF(BPF_JGE, FIRST_X32_CALL, ABSENT)

/* io_uring can make sockets too, out of a filter's sight. */
#define LOAD_SOCKET_FAMILY                                                                                      \
    LOAD_NATIVE_CALL, ANSWER_IF(BPF_JEQ, SYS_io_uring_setup, ABSENT), ALLOW_ALL_BUT(SYS_socket, SYS_socketpair), \
        LOAD(args[0])
/* Libraries list the interfaces through route netlink. */
#define ALLOW_UNIX_AND_ROUTES_OR(refusal)                                                               \
    ANSWER_IF(BPF_JEQ, AF_UNIX, SECCOMP_RET_ALLOW), ANSWER_UNLESS(AF_NETLINK, refusal), LOAD(args[2]), \
        ANSWER_IF(BPF_JEQ, NETLINK_ROUTE, SECCOMP_RET_ALLOW), ANSWER(refusal)

static bool install(struct sock_filter *rules, size_t size) {
    struct sock_fprog filter = {.len = (unsigned short)(size / sizeof *rules), .filter = rules};
    return OWN_ARCHITECTURE && !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter, 0, 0);
}

/* In one, a program would have every capability, and reach much more of the kernel. Podman's profile allows it. */
bool deny_user_namespaces(void) {
    struct sock_filter rules[] = {
        LOAD_NATIVE_CALL,
        ANSWER_IF(BPF_JEQ, SYS_clone3, ABSENT), /* its flags are out of a filter's sight; libc falls back on clone */
        ALLOW_ALL_BUT(SYS_clone, SYS_unshare),
        LOAD(args[0]),
        ANSWER_IF(BPF_JSET, CLONE_NEWUSER, SECCOMP_RET_ERRNO | EPERM),
        ANSWER(SECCOMP_RET_ALLOW),
    };
    /* Unfiltered, this call would fail with EINVAL for its second flag. */
    return install(rules, sizeof rules) && unshare(CLONE_NEWUSER | CLONE_VFORK) < 0 && errno == EPERM;
}

/*
 * Leaves the families that stay inside the sandbox's network namespace. AF_VSOCK reaches a virtual machine's host with
 * no interface at all, and each of the rarer families is more of the kernel to attack.
 */
bool deny_other_socket_families(void) {
    enum { UNSUPPORTED = SECCOMP_RET_ERRNO | EAFNOSUPPORT };
    struct sock_filter rules[] = {
        LOAD_SOCKET_FAMILY,
        ANSWER_IF(BPF_JEQ, AF_INET, SECCOMP_RET_ALLOW),
        ANSWER_IF(BPF_JEQ, AF_INET6, SECCOMP_RET_ALLOW),
        ALLOW_UNIX_AND_ROUTES_OR(UNSUPPORTED),
    };
    /* Unfiltered, a kernel that has netlink would make this socket, or complain of its protocol. */
    return install(rules, sizeof rules) && socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_USERSOCK) < 0 &&
           errno == EAFNOSUPPORT;
}

bool deny_network_sockets(void) {
    struct sock_filter rules[] = {LOAD_SOCKET_FAMILY, ALLOW_UNIX_AND_ROUTES_OR(SECCOMP_RET_ERRNO | EACCES)};
    return install(rules, sizeof rules) && socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0) < 0;
}
