/*
 * A glibc name service module that maps "localhost" and the sandbox's host name to 127.0.0.1.
 *
 * With networking disabled, Docker leaves /etc/hosts empty whatever the image holds, so a program could not reach its
 * own test server by name. It also names the user of a Kubernetes Pod, whose ID differs from Pod to Pod. The module
 * calls no library, which lets it load into an image with any glibc.
 */
#include <errno.h>
#include <netdb.h>
#include <nss.h>
#include <pwd.h>
#include <stdint.h>
#include <sys/socket.h>

struct answer {
    char *aliases[1];
    char *addresses[2];
    unsigned char address[4];
};

static const char *known(const char *name) {
    static const char names[][10] = {"localhost", "sandbox"};
    for (size_t n = 0; n < sizeof names / sizeof *names; n++) {
        size_t i = 0;
        while (names[n][i] && (name[i] | 0x20) == names[n][i]) i++;
        if (!names[n][i] && !name[i]) return names[n];
    }
    return NULL;
}

enum nss_status _nss_loopback_gethostbyname2_r(const char *name, int family, struct hostent *host, char *buffer,
                                               size_t size, int *error, int *host_error) {
    const char *canonical = known(name);
    if (!canonical || family != AF_INET) {
        *error = ENOENT;
        *host_error = HOST_NOT_FOUND;
        return NSS_STATUS_NOTFOUND;
    }
    size_t padding = -(uintptr_t)buffer % _Alignof(struct answer);
    if (size < padding + sizeof(struct answer)) {
        *error = ERANGE;
        *host_error = NETDB_INTERNAL;
        return NSS_STATUS_TRYAGAIN;
    }
    struct answer *answer = (struct answer *)(buffer + padding);
    *answer = (struct answer){.addresses = {(char *)answer->address}, .address = {127, 0, 0, 1}};
    *host = (struct hostent){.h_name = (char *)canonical,
                             .h_aliases = answer->aliases,
                             .h_addrtype = AF_INET,
                             .h_length = sizeof answer->address,
                             .h_addr_list = answer->addresses};
    return NSS_STATUS_SUCCESS;
}

enum nss_status _nss_loopback_gethostbyname_r(const char *name, struct hostent *host, char *buffer, size_t size,
                                              int *error, int *host_error) {
    return _nss_loopback_gethostbyname2_r(name, AF_INET, host, buffer, size, error, host_error);
}

enum nss_status _nss_loopback_getpwuid_r(uid_t uid, struct passwd *user, char *buffer, size_t size, int *error) {
    enum { FIRST_POD_USER = 1900000000, GROUP = 65532 };
    (void)buffer, (void)size;
    if (uid < FIRST_POD_USER) {
        *error = ENOENT;
        return NSS_STATUS_NOTFOUND;
    }
    *user = (struct passwd){.pw_name = "sandbox",
                            .pw_passwd = "x",
                            .pw_uid = uid,
                            .pw_gid = GROUP,
                            .pw_gecos = "",
                            .pw_dir = "/tmp",
                            .pw_shell = "/nonexistent"};
    return NSS_STATUS_SUCCESS;
}
