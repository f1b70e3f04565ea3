# A namespace for repro's sandboxes, and the least role that runs them. Bind the role to your own
# users in place of the service account. Keep no secrets here but the pull secret: whoever can
# make a Job can read them.
apiVersion: v1
kind: Namespace
metadata:
  name: repro
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: repro, namespace: repro}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, get, list, patch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods/attach], verbs: [create, get]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
  # To give pods the requests and limits that the namespace demands.
  - {apiGroups: [""], resources: [limitranges, resourcequotas], verbs: [list]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: repro, namespace: repro}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: repro, namespace: repro}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: repro}
subjects:
  - {kind: ServiceAccount, name: repro, namespace: repro}
