/* What the supervisor and the relay (rootfs/relay.c) agree on in a Kubernetes Pod. pod.c describes the design. */
#ifndef POD_H
#define POD_H

#include <sys/socket.h>
#include <sys/un.h>

/* An abstract name, which exists only in the Pod's own network namespace. */
#define POD_ADDRESS ((struct sockaddr_un){.sun_family = AF_UNIX, .sun_path = "\0code-sandbox"})

enum { POD_MEETING_MS = 60000, POD_STREAMS = 3 };

/* Room for the descriptors that come with a relay's one byte. */
union pod_streams {
    struct cmsghdr header;
    char space[CMSG_SPACE(POD_STREAMS * sizeof(int))];
};

#endif
