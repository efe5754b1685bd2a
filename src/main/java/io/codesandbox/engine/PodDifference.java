package io.codesandbox.engine;

/** The ways in which a Pod unavoidably differs from a local container. docs/kubernetes.md has a row for each. */
public enum PodDifference {
    USER("Each Pod has a user ID of its own instead of 65532, which makes its process limit its own."),
    NETWORK("A Pod with a network interface denies programs every network socket, so localhost does not work either."),
    NAMES("The node writes /etc/hosts and /etc/resolv.conf, which show the Pod's address and a loopback resolver."),
    MOUNTS(
            "/workspace, /tmp and /dev/shm have mode 0777, lack noexec, nosuid and nodev, and take any number of files."),
    MEMORY("On cgroup v2 a node ends the whole sandbox, not just the program, when memory runs out."),
    IMAGES(
            "An image is first seen when a Pod starts. Its labels are not checked, and its ENV does not reach programs."),
    REMOVAL("The Pods of a killed server end by themselves, but stay listed until a server sweeps them.");

    private final String words;

    PodDifference(String words) {
        this.words = words;
    }

    public String words() {
        return words;
    }
}
