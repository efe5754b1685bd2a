/* Holds a Pod's namespaces open until it is told to end. */
#include <signal.h>
#include <unistd.h>

static void quit(int number) {
    (void)number;
    _exit(0);
}

int main(void) {
    signal(SIGTERM, quit);
    signal(SIGINT, quit);
    signal(SIGCHLD, SIG_IGN);
    for (;;) {
        pause();
    }
}
