/* What may outlast a run, which the server says in its greeting. programs.h describes the choices. */
#include "programs.h"

unsigned policy;

/* The policy is set only once, since processes and files may have been kept under it. */
void adopt_policy(unsigned wanted) {
    static bool adopted;
    if (wanted >> (POLICY_BACKGROUND + 1) || (adopted && wanted != policy)) die("unusable policy");
    policy = wanted;
    adopted = true;
}
