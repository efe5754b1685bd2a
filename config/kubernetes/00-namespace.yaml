# A namespace for sandboxes and nothing else: whoever may create Pods in it can read its Secrets.
# The number in this file's name makes `kubectl apply -f config/kubernetes/` create it first.
apiVersion: v1
kind: Namespace
metadata:
  name: code-sandbox
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/enforce-version: latest
