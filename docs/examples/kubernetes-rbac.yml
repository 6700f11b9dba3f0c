# All that repro needs in the namespace where its pods run:
#   kubectl apply --namespace NAME --filename kubernetes-rbac.yml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: repro
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: repro
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, list, patch, delete] # patch moves a Job's deadline
  - apiGroups: [""]
    resources: [pods, events] # events say why a pod was refused
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/attach]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: repro
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: repro
subjects:
  - kind: ServiceAccount
    name: repro
