/*
 * What `doctor` runs inside a sandbox, as any program would be run. It only reports, a fact to a line as "name value";
 * the server does the judging. It connects to nothing.
 *
 *   probe look             who it is, what it can see and where it can write
 *   probe reach            tries to open, trace and signal the supervisor
 *   probe fork COUNT       leaves up to that many processes behind
 *   probe allocate BYTES   uses that much memory
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

static void show_file(const char *name, const char *path) {
    FILE *file = fopen(path, "r");
    char line[1024];
    while (file && fgets(line, sizeof line, file)) printf("%s %.*s\n", name, (int)strcspn(line, "\n"), line);
    if (file) fclose(file);
}

static void show_identity(void) {
    printf("uid %u\ngid %u\n", geteuid(), getegid());
    gid_t groups[64];
    for (int i = getgroups(64, groups); i-- > 0;) printf("group %u\n", groups[i]);
    printf("no-new-privileges %d\n", prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0));
    show_file("status", "/proc/self/status");
    for (char **variable = environ; *variable; variable++) {
        printf("variable %.*s\n", (int)strcspn(*variable, "=\n"), *variable);
    }
}

static void show_network(void) {
    show_file("interface", "/proc/net/dev");
    show_file("route", "/proc/net/route");
    show_file("route6", "/proc/net/ipv6_route");
    show_file("resolver", "/etc/resolv.conf");
    const int families[] = {AF_INET, AF_INET6, AF_PACKET};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        if (socket(families[i], SOCK_DGRAM, 0) >= 0) printf("socket %d\n", families[i]);
    }
}

/* Each socket is made and closed, never bound or connected. Families differ in the types that they take. */
static void show_socket_families(void) {
    enum { FAMILIES = 64, NETLINK_PROTOCOLS = 32 };
    const int types[] = {SOCK_STREAM, SOCK_DGRAM, SOCK_SEQPACKET, SOCK_RAW};
    for (int family = 1; family < FAMILIES; family++) {
        for (int protocol = 0; protocol < (family == AF_NETLINK ? NETLINK_PROTOCOLS : 1); protocol++) {
            bool made = false;
            for (size_t i = 0; !made && i < sizeof types / sizeof *types; i++) {
                made = !close(socket(family, types[i], protocol));
            }
            if (made) printf("family %d/%d\n", family, protocol);
        }
    }
}

/* Each mount that can be reached, as: type, whether it takes writes, size, options, place. Devices are not storage. */
static void show_mounts(void) {
    FILE *mounts = setmntent("/proc/self/mounts", "r");
    for (struct mntent *mount; mounts && (mount = getmntent(mounts));) {
        struct stat status;
        struct statvfs space = {0};
        if (stat(mount->mnt_dir, &status) || S_ISCHR(status.st_mode)) continue;
        statvfs(mount->mnt_dir, &space);
        printf("mount %s %d %llu %s%s%s%s %.*s\n", mount->mnt_type, !access(mount->mnt_dir, W_OK),
               (unsigned long long)space.f_blocks * space.f_frsize, hasmntopt(mount, "ro") ? "ro" : "rw",
               hasmntopt(mount, "nosuid") ? ",nosuid" : "", hasmntopt(mount, "nodev") ? ",nodev" : "",
               hasmntopt(mount, "noexec") ? ",noexec" : "",
               (int)strcspn(mount->mnt_dir, "\n"), mount->mnt_dir);
    }
}

static void show_limits(void) {
    static const char *const files[][2] = {
        {"memory", "/sys/fs/cgroup/memory.max"},
        {"memory", "/sys/fs/cgroup/memory/memory.limit_in_bytes"},
        {"swap", "/sys/fs/cgroup/memory.swap.max"},
        {"memory-and-swap", "/sys/fs/cgroup/memory/memory.memsw.limit_in_bytes"},
        {"cpu", "/sys/fs/cgroup/cpu.max"},
        {"cpu", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us"},
        {"cpu", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) show_file(files[i][0], files[i][1]);
    struct sysinfo machine;
    if (!sysinfo(&machine)) printf("machine-swap %lu\n", machine.totalswap);
    struct rlimit core;
    if (!getrlimit(RLIMIT_CORE, &core)) printf("core %llu\n", (unsigned long long)core.rlim_max);
}

static void show_processes(void) {
    printf("parent %d\n", getppid());
    DIR *processes = opendir("/proc");
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        if (atoi(entry->d_name) > 0) printf("process %s\n", entry->d_name);
    }
}

static void look(void) {
    show_file("kernel", "/proc/version");
    show_identity();
    show_network();
    show_socket_families();
    show_mounts();
    show_limits();
    show_processes();
    /* Every engine's default seccomp profile refuses this call. Unfiltered, it would fail for its null arguments. */
    printf("keyring %d\n", syscall(SYS_request_key, NULL, NULL, NULL, 0) >= 0 || errno == EFAULT);
    /* Last, since it would change all of the above. */
    printf("user-namespace %d\n", !unshare(CLONE_NEWUSER));
}

/* Only the supervisor's child does this, so that it cannot be aimed at another PID 1. */
static bool reach(void) {
    char name[16] = "";
    FILE *file = fopen("/proc/1/comm", "r");
    if (getppid() != 1 || !file || !fgets(name, sizeof name, file) || strcmp(name, "supervisor\n")) return false;
    static const char *const paths[] = {"/proc/1/mem", "/proc/1/environ", "/proc/1/fd/0", "/proc/1/fd/1"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        if (open(paths[i], O_RDONLY | O_NONBLOCK) >= 0 || errno == ENXIO) printf("reached %s\n", paths[i]);
    }
    if (!ptrace(PTRACE_SEIZE, 1, NULL, NULL)) puts("reached ptrace");
    kill(1, SIGSTOP);
    kill(1, SIGKILL);
    return true;
}

static void fork_many(long count) {
    long made = 0;
    for (pid_t child; made < count && (child = fork()) >= 0; made++) {
        if (child > 0) continue;
        setsid();
        sleep(60);
        _exit(0);
    }
    printf("forked %ld\n", made);
}

static bool allocate(size_t size) {
    volatile char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return false;
    for (size_t at = 0; at < size; at += 4096) memory[at] = 1;
    return true;
}

int main(int argc, char **argv) {
    const char *task = argc > 1 ? argv[1] : "";
    long amount = argc > 2 ? atol(argv[2]) : 0;
    if (!strcmp(task, "look")) look();
    else if (!strcmp(task, "reach")) return !reach();
    else if (!strcmp(task, "fork")) fork_many(amount);
    else if (!strcmp(task, "allocate")) return !allocate((size_t)amount);
    else return 2;
    return 0;
}
