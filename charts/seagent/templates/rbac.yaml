{{- define "seagent.rules.execution" }}
- {apiGroups: [batch], resources: [jobs], verbs: [create, get, deletecollection]}
- {apiGroups: [""], resources: [configmaps], verbs: [create]}
- {apiGroups: [""], resources: [pods], verbs: [list, watch]}
- {apiGroups: [""], resources: [pods/log], verbs: [get]}
# For workspaces. A label on the pod turns a task's network on and off.
- {apiGroups: [""], resources: [pods], verbs: [patch]}
- {apiGroups: [""], resources: [pods/exec], verbs: [create, get]}
# Only an event says why a Job got no pod.
- {apiGroups: [""], resources: [events], verbs: [list]}
{{- end }}

{{- define "seagent.rules.controller" }}
# Deleting is for ttlSecondsAfterFinished.
- {apiGroups: [seagent.dev], resources: [evaluationruns], verbs: [list, watch, delete]}
- {apiGroups: [seagent.dev], resources: [evaluationruns/status], verbs: [patch]}
- {apiGroups: [""], resources: [configmaps], verbs: [get]}
- {apiGroups: [""], resources: [events], verbs: [create]}
{{- end }}

{{- range $component := list "execution" "controller" }}
{{- $name := printf "%s-%s" (include "seagent.name" $) $component }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels:
    {{- include "seagent.labels" $ | nindent 4 }}
  annotations: {{ (get $.Values $component).serviceAccountAnnotations | default dict | toJson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  labels:
    {{- include "seagent.labels" $ | nindent 4 }}
rules:
  {{- include (printf "seagent.rules.%s" $component) $ | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "seagent.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
