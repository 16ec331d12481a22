{{- /* A template, because Helm never upgrades what is in crds/. */}}
{{- if and .Values.crd.install (include "seagent.ownsCrd" .) }}
{{ .Files.Get "files/evaluationrun.yaml" }}
{{- end }}
