# No traffic in or out. This is a second lock: a cluster may ignore it, so the supervisor keeps programs offline itself.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-all
  namespace: code-sandbox
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
