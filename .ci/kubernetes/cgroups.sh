# shellcheck shell=bash
# The cgroup named CGROUP, under which the kubelet puts every Pod. It has to exist first. Sourced by .ci/cluster.

CGROUP_MOUNT=/sys/fs/cgroup

has_cgroup_v2() { [ -e "$CGROUP_MOUNT/cgroup.controllers" ]; }

make_cgroup() {
  local hierarchy setting controller
  if has_cgroup_v2; then
    # A cgroup has only the controllers that its parent hands down, and systemd leaves out those that it does not use.
    for controller in cpu cpuset hugetlb memory pids; do
      grep -qw "$controller" "$CGROUP_MOUNT/cgroup.controllers" || continue
      echo "+$controller" >"$CGROUP_MOUNT/cgroup.subtree_control" ||
        fail "The test cluster cannot have the $controller controller. Run it on a machine, not in a container."
    done
    mkdir "$CGROUP_MOUNT/$CGROUP"
  else
    for hierarchy in "$CGROUP_MOUNT"/*/; do mkdir -p "$hierarchy$CGROUP"; done
    # A new cpuset is empty, and takes no process.
    for setting in cpuset.cpus cpuset.mems; do
      cat "$CGROUP_MOUNT/cpuset/$setting" >"$CGROUP_MOUNT/cpuset/$CGROUP/$setting"
    done
  fi
}

# Fails while a process is still in it.
remove_cgroup() {
  local folder
  for folder in "$CGROUP_MOUNT/$CGROUP" "$CGROUP_MOUNT"/*/"$CGROUP"; do
    [ ! -d "$folder" ] || find "$folder" -depth -type d -delete || return
  done
}
