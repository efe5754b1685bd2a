# shellcheck shell=bash
# Starts and stops the test cluster. Sourced by .ci/cluster.
# The cluster has network, mount, PID and UTS namespaces of its own. It can reach nothing but its own loopback, and
# ending its PID 1 ends every process and drops every mount.

# The `unshare` process, whose only child is that PID 1.
KEEPER=

start_cluster() {
  mkdir "$STATE/log"
  write_credentials
  configure_containerd
  configure_kubelet
  make_cgroup
  # The parent-death signal ends the cluster even when this script is killed.
  setpriv --pdeathsig KILL unshare --net --mount --uts --pid --fork --mount-proc --kill-child \
    .ci/kubernetes/node "$STATE" >"$STATE/log/node" 2>&1 </dev/null &
  KEEPER=$!
  await_cluster test -S "$STATE/containerd.sock"
  pause_image | load_images
  await_cluster in_cluster_network kubectl wait --for=condition=Ready node/127.0.0.1 --timeout=5s
  await_cluster in_cluster_network kubectl get serviceaccount default
}

stop_cluster() {
  local init
  if [ -n "$KEEPER" ] && init=$(pgrep -P "$KEEPER"); then
    kill -KILL "$init"
    # A PID 1 is reaped only after every other process of its namespace.
    wait "$KEEPER" 2>/dev/null || true
  fi
  rm -rf --one-file-system "$STATE"
  eventually remove_cgroup || fail "The test cluster's cgroup $CGROUP could not be removed."
}

in_cluster_network() { nsenter --target "$KEEPER" --net "$@"; }

# Reads the output of `docker save`.
load_images() { ctr --address "$STATE/containerd.sock" --namespace k8s.io images import - >/dev/null; }

# eventually COMMAND...: whether it succeeds within two minutes.
eventually() {
  local end=$((SECONDS + 120))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < end)) || return 1
    sleep 0.3
  done
}

# The logs go with the rest of the state, so their ends are shown.
await_cluster() {
  eventually "$@" && return
  tail --lines 15 "$STATE"/log/* >&2
  fail "The test cluster did not start: $*"
}
