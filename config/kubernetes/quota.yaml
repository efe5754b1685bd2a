# Caps all servers together. One sandbox with the default limits asks for 544Mi and 0.101 CPU, so this fits 100.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: sandboxes
  namespace: code-sandbox
spec:
  hard:
    pods: "100"
    requests.memory: 54Gi
    requests.cpu: "11"
    # Unlike "pods", this also counts those that have ended and are not yet deleted.
    count/pods: "200"
