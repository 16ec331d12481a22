{{/* What every object's name starts with. */}}
{{- define "seagent.name" -}}
{{- ternary .Release.Name (printf "%s-seagent" .Release.Name) (contains "seagent" .Release.Name) | trunc 48 | trimSuffix "-" -}}
{{- end }}

{{- define "seagent.selector" -}}
app.kubernetes.io/name: seagent
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "seagent.labels" -}}
{{ include "seagent.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "seagent.image" -}}
{{- $repository := required "Set image.repository and image.tag to the image that `make push` made." .Values.image.repository -}}
{{- $tag := .Values.image.tag | default .Chart.AppVersion -}}
{{- printf "%s:%v" $repository (kindIs "string" $tag | ternary $tag (int64 $tag)) -}}
{{- end }}

{{/* Not empty if this release may write the CRD. Helm lets only one release own an object. */}}
{{- define "seagent.ownsCrd" -}}
{{- $found := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "evaluationruns.seagent.dev" }}
{{- $marks := dig "metadata" "annotations" dict $found }}
{{- $owner := list (get $marks "meta.helm.sh/release-namespace") (get $marks "meta.helm.sh/release-name") }}
{{- if or (not $found) (deepEqual $owner (list .Release.Namespace .Release.Name)) }}yes{{ end }}
{{- end }}

{{- define "seagent.tokenSecret" -}}
{{- .Values.auth.existingSecret | default (printf "%s-token" (include "seagent.name" .)) -}}
{{- end }}

{{- define "seagent.tlsSecret" -}}
{{- .Values.tls.existingSecret | default (printf "%s-tls" (include "seagent.name" .)) -}}
{{- end }}

{{- define "seagent.grpcComponents" -}}
snapshot index localization suggestion execution controller
{{- end }}

{{- define "seagent.components" -}}
{{ include "seagent.grpcComponents" . }}{{ if .Values.github.enabled }} github{{ end }}{{ if .Values.ui.enabled }} ui{{ end }}
{{- end }}

{{/* Not empty on OpenShift. */}}
{{- define "seagent.openshift" -}}
{{- $found := .Capabilities.APIVersions.Has "security.openshift.io/v1" }}
{{- if kindIs "bool" .Values.openshift | ternary .Values.openshift $found }}yes{{ end }}
{{- end }}

{{/* The fields that every pod of ours shares. They meet the restricted Pod Security level. */}}
{{- define "seagent.pod" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  {{- if not (include "seagent.openshift" .) }}{{/* which gives each namespace ids of its own */}}
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  {{- end }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
affinity: {{ toJson .Values.affinity }}
{{- end }}

{{- define "seagent.container" -}}
image: {{ include "seagent.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}
