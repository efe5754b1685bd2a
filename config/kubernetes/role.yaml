# All that the server needs. Bind the Role to your own users or groups too, or use this account.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: code-sandbox-mcp
  namespace: code-sandbox
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: code-sandbox-mcp
  namespace: code-sandbox
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, delete, deletecollection]
  # An exec over a WebSocket is a GET, which some releases also authorise as a create.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get]
  # A Lease owns each server's Pods, so that the cluster finishes deleting them after the server has exited.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, get, list, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: code-sandbox-mcp
  namespace: code-sandbox
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: code-sandbox-mcp
subjects:
  - kind: ServiceAccount
    name: code-sandbox-mcp
    namespace: code-sandbox
