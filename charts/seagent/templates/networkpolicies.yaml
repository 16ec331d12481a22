{{- if .Values.networkPolicy.enabled }}
{{- $name := include "seagent.name" . }}
# The services hear from this namespace, but never from a sandbox.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-services
  labels:
    {{- include "seagent.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "seagent.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: seagent.dev/sandbox, operator: DoesNotExist}]
        {{- range .Values.networkPolicy.clients }}
        - {{ toJson . }}
        {{- end }}
---
# A sandbox has no network at all...
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-sandboxes
  labels:
    {{- include "seagent.labels" . | nindent 4 }}
spec:
  podSelector:
    matchExpressions: [{key: seagent.dev/sandbox, operator: Exists}]
  policyTypes: [Ingress, Egress]
---
# ...unless its run turns it on. Then it reaches DNS and the internet.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-sandboxes-online
  labels:
    {{- include "seagent.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {seagent.dev/network: "on"}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- if include "seagent.openshift" . }}
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-dns}}}]
      ports: [{port: 5353, protocol: UDP}, {port: 5353, protocol: TCP}]
    {{- end }}
    - to:
        - ipBlock: {cidr: 0.0.0.0/0, except: {{ toJson .Values.networkPolicy.blockedCidrs }}}
    {{- range .Values.networkPolicy.jobEgress }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
