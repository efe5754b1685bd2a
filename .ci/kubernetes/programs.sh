# shellcheck shell=bash
# Installs what the test cluster is made of, and puts it on PATH. Sourced by .ci/cluster.

provide_cluster_programs() {
  local packages prefix=$HOME/.cache/test-cluster/k8s
  packages=$(missing_packages containerd=containerd runc=runc ip=iproute2 openssl=openssl gcc=gcc pgrep=procps)
  [ -e /usr/lib/cni/loopback ] || packages+='containernetworking-plugins '
  [ -e /usr/include/unistd.h ] || packages+='libc6-dev '
  install_packages "$packages"

  if [ ! -x "$prefix/bin/kubelet" ]; then
    has micromamba || fail "The test cluster needs micromamba on PATH, to install Kubernetes. See docs/testing.md."
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
      kubernetes-server=1.34 kubernetes-node=1.34 kubernetes-client=1.34 etcd
  fi
  export PATH=$prefix/bin:$PATH:/usr/sbin
}
