# shellcheck shell=bash
# Writes the test cluster's credentials and settings into the folder STATE. Sourced by .ci/cluster.

PAUSE_IMAGE=localhost/pause:local

# One self-signed certificate serves the API, and one random token serves every component.
write_credentials() {
  local token
  openssl req -x509 -newkey rsa:2048 -nodes -days 7 -subj /CN=test-cluster -addext subjectAltName=IP:127.0.0.1 \
    -keyout "$STATE/tls.key" -out "$STATE/tls.crt" 2>"$STATE/log/openssl"
  openssl genrsa -out "$STATE/accounts.key" 2048 2>>"$STATE/log/openssl"
  token=$(openssl rand -hex 24)
  echo "$token,admin,admin,system:masters" >"$STATE/tokens.csv"
  cat >"$STATE/kubeconfig" <<END
apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: "https://127.0.0.1:6443", certificate-authority: "$STATE/tls.crt"}}]
users: [{name: admin, user: {token: "$token"}}]
contexts: [{name: test, context: {cluster: test, user: admin}}]
END
}

configure_containerd() {
  cat >"$STATE/containerd.toml" <<END
version = 2
root = "$STATE/containerd"
state = "/run/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
grpc.address = "$STATE/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$PAUSE_IMAGE"
restrict_oom_score_adj = true  # a lower score takes CAP_SYS_RESOURCE, which root may lack
cni = {bin_dir = "$STATE/cni-bin", conf_dir = "$STATE/cni"}
END
  mkdir "$STATE/cni" "$STATE/cni-bin"
  echo '{"cniVersion": "0.3.1", "name": "none", "plugins": [{"type": "no-network"}]}' >"$STATE/cni/10-none.conflist"
  cp /usr/lib/cni/loopback .ci/kubernetes/no-network "$STATE/cni-bin/"
}

configure_kubelet() {
  cat >"$STATE/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: 127.0.0.1
containerRuntimeEndpoint: unix://$STATE/containerd.sock
authentication: {anonymous: {enabled: false}, webhook: {enabled: false}, x509: {clientCAFile: "$STATE/tls.crt"}}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
cgroupRoot: /$CGROUP
failCgroupV1: false
singleProcessOOMKill: true        # as on cgroup v1: the tests expect a session to outlive a program's lack of memory
failSwapOn: false
oomScoreAdj: 0
maxOpenFiles: $(ulimit -Hn)
podPidsLimit: 128                 # a node's setting, which a Pod cannot ask for
resolvConf: ""
makeIPTablesUtilChains: false
imageGCHighThresholdPercent: 100  # a collected image could not be pulled again
evictionHard: {memory.available: 100Mi}
END
}

# Prints the image that holds a Pod's namespaces, in the format of `docker save`. No registry is needed for it.
pause_image() {
  local folder=$STATE/pause
  mkdir "$folder"
  gcc -Os -static -s -Wall -Wextra -Werror -o "$folder/pause" .ci/kubernetes/pause.c
  tar --create --mode 755 --file "$folder/layer.tar" --directory "$folder" pause
  cat >"$folder/config.json" <<END
{"architecture": "$(dpkg --print-architecture)", "os": "linux", "config": {"User": "65535", "Entrypoint": ["/pause"]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum <"$folder/layer.tar" | cut -c-64)"]}}
END
  cat >"$folder/manifest.json" <<END
[{"Config": "config.json", "RepoTags": ["$PAUSE_IMAGE"], "Layers": ["layer.tar"]}]
END
  tar --create --directory "$folder" manifest.json config.json layer.tar
}
