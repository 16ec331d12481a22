{{- /* A template, because Helm never upgrades what is in crds/. If a release in another namespace
owns the CRD, it is left to that one. */}}
{{- if .Values.crd.install }}
{{- $found := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "evaluationruns.seagent.dev" }}
{{- $marks := dig "metadata" "annotations" dict $found }}
{{- $ours := and (eq (get $marks "meta.helm.sh/release-name") .Release.Name) (eq (get $marks "meta.helm.sh/release-namespace") .Release.Namespace) }}
{{- if or $ours (not $found) }}
{{ .Files.Get "files/evaluationrun.yaml" }}
{{- end }}
{{- end }}
