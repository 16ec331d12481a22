{{/* Takes (name, value), and gives nothing for an empty value. */}}
{{- define "seagent.var" -}}
{{- with index . 1 }}
- {name: {{ first $ }}, value: {{ . | replace "$" "$$" | quote }}}
{{- end }}
{{- end }}

{{/* Takes (name, Secret, key), and gives nothing if there is no Secret. */}}
{{- define "seagent.secretVar" -}}
{{- with index . 1 }}
- name: {{ first $ }}
  valueFrom: {secretKeyRef: {name: {{ . | quote }}, key: {{ last $ | quote }}}}
{{- end }}
{{- end }}

{{/* What a caller of the services needs. */}}
{{- define "seagent.clientEnv" -}}
{{- include "seagent.secretVar" (list "SEAGENT_TOKEN" (include "seagent.tokenSecret" .) "token") }}
{{- include "seagent.var" (list "SEAGENT_TLS_CA" (ternary "/tls/ca.crt" "" .Values.tls.enabled)) }}
{{- end }}

{{/* Takes (root, component). Each component gets only the secrets that it uses. */}}
{{- define "seagent.env" -}}
{{- $root := first . }}
{{- $component := last . }}
{{- $values := $root.Values }}
{{- include "seagent.clientEnv" $root }}
{{- include "seagent.var" (list "SEAGENT_HOME" "/data") }}
{{- include "seagent.var" (list "SEAGENT_LOG_FORMAT" "json") }}
{{- include "seagent.var" (list "SEAGENT_LOG_LEVEL" $values.logLevel) }}
{{- range list "snapshot" "index" "localization" "suggestion" "execution" }}
{{- $address := printf "%s-%s.%s.svc:50051" (include "seagent.name" $root) . $root.Release.Namespace }}
{{- include "seagent.var" (list (printf "SEAGENT_%s_ADDRESS" (upper .)) $address) }}
{{- end }}

{{- if $values.tls.enabled }}
{{- include "seagent.var" (list "SEAGENT_TLS_CERTIFICATE" "/tls/tls.crt") }}
{{- include "seagent.var" (list "SEAGENT_TLS_KEY" "/tls/tls.key") }}
{{- end }}

{{- if has $component (list "snapshot" "controller") }}
{{- include "seagent.var" (list "SEAGENT_ALLOWED_HOSTS" (join "," $values.allowedHosts)) }}
{{- end }}

{{- if eq $component "snapshot" }}
{{- include "seagent.var" (list "SEAGENT_LOCAL_REPOS" "false") }}
{{- include "seagent.var" (list "SEAGENT_GIT_URL" $values.git.url) }}
{{- include "seagent.var" (list "SEAGENT_GIT_USERNAME" $values.git.username) }}
{{- include "seagent.secretVar" (list "SEAGENT_GIT_TOKEN" $values.git.existingSecret $values.git.secretKey) }}
{{- end }}

{{- if or (has $component (list "localization" "suggestion" "controller")) (and (eq $component "index") $values.model.embeddingName) }}
{{- include "seagent.var" (list "OPENAI_BASE_URL" $values.model.baseUrl) }}
{{- include "seagent.secretVar" (list "OPENAI_API_KEY" $values.model.existingSecret $values.model.secretKey) }}
{{- include "seagent.var" (list "SEAGENT_MODEL" $values.model.name) }}
{{- include "seagent.var" (list "SEAGENT_EMBEDDING_MODEL" $values.model.embeddingName) }}
{{- include "seagent.var" (list "SEAGENT_MODEL_CONCURRENCY" (toString $values.model.concurrency)) }}
{{- include "seagent.var" (list "SEAGENT_MODEL_STALL_SECONDS" (toString ($values.model.stallSeconds | default ""))) }}
{{- include "seagent.var" (list "SEAGENT_PRICES" (toJson ($values.model.prices | default dict))) }}
{{- include "seagent.var" (list "SEAGENT_SOLVERS" (toJson ($values.solvers | default dict))) }}
{{- end }}

{{- if has $component (list "localization" "suggestion" "controller") }}
{{- include "seagent.var" (list "SEAGENT_OUTAGE_SECONDS" (toString (int $values.outageSeconds))) }}
{{- include "seagent.var" (list "SEAGENT_MODEL_API" $values.model.api) }}
{{- with $values.anthropic }}
{{- include "seagent.var" (list "ANTHROPIC_BASE_URL" .baseUrl) }}
{{- include "seagent.secretVar" (list "ANTHROPIC_API_KEY" .existingSecret (.secretKey | default "ANTHROPIC_API_KEY")) }}
{{- end }}
{{- end }}

{{- if eq $component "index" }}
{{- include "seagent.var" (list "HF_HOME" "/data/huggingface") }}
{{- include "seagent.var" (list "SEAGENT_MILVUS_URI" $values.milvus.uri) }}
{{- include "seagent.secretVar" (list "SEAGENT_MILVUS_TOKEN" $values.milvus.existingSecret $values.milvus.secretKey) }}
{{- end }}

{{- if eq $component "execution" }}
{{- $pod := dict "imagePullSecrets" $values.imagePullSecrets }}
{{- range $field, $value := pick $values.jobs "nodeSelector" "tolerations" "affinity" "runtimeClassName" "priorityClassName" "serviceAccountName" }}
{{- if $value }}{{ $_ := set $pod $field $value }}{{ end }}
{{- end }}
{{- $jobs := dict "pod" $pod "labels" ($values.jobs.labels | default dict) "annotations" ($values.jobs.annotations | default dict) "image_pull_policy" $values.jobs.imagePullPolicy }}
{{- if include "seagent.openshift" $root }}{{ $_ := set $jobs "seccomp" false }}{{ end }}
{{- with $values.agents }}
{{- $_ := set $jobs "agents_claim" (.existingClaim | default "") }}
{{- include "seagent.var" (list "NPM_CONFIG_REGISTRY" .npmRegistry) }}
{{- include "seagent.var" (list "PIP_INDEX_URL" .pipIndexUrl) }}
{{- end }}
{{- include "seagent.var" (list "SEAGENT_SANDBOX" "kubernetes") }}
{{- include "seagent.var" (list "SEAGENT_PROBE_IMAGE" (include "seagent.image" $root)) }}
{{- include "seagent.var" (list "SEAGENT_JOBS" (toJson $jobs)) }}
{{- include "seagent.var" (list "SEAGENT_IMAGE_MIRROR" $values.jobs.imageMirror) }}
{{- include "seagent.var" (list "SEAGENT_IMAGE_REWRITES" (toJson ($values.jobs.imageRewrites | default dict))) }}
{{- end }}

{{- if eq $component "controller" }}
{{- include "seagent.var" (list "SEAGENT_JUDGE_API" ($values.judge | default dict).api) }}
{{- range $role := list "judge" "assistant" }}
{{- with index $values $role }}
{{- include "seagent.var" (list (printf "SEAGENT_%s_BASE_URL" (upper $role)) .baseUrl) }}
{{- include "seagent.secretVar" (list (printf "SEAGENT_%s_API_KEY" (upper $role)) .existingSecret .secretKey) }}
{{- end }}
{{- end }}
{{- include "seagent.var" (list "HF_HOME" "/data/huggingface") }}
{{- include "seagent.var" (list "SEAGENT_MAX_SANDBOXES" (ternary (toString (int $values.jobs.limit)) "" (gt (int $values.jobs.limit) 0))) }}
{{- include "seagent.var" (list "SEAGENT_STORE_URL" $values.s3.storeUrl) }}
{{- include "seagent.var" (list "AWS_ENDPOINT" $values.s3.endpoint) }}
{{- include "seagent.var" (list "AWS_ALLOW_HTTP" (ternary "true" "" (hasPrefix "http://" $values.s3.endpoint))) }}
{{- include "seagent.var" (list "AWS_REGION" $values.s3.region) }}
{{- range list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY" }}
{{- include "seagent.secretVar" (list . $values.s3.existingSecret .) }}
{{- end }}
{{- end }}

{{- if and $values.github.enabled (has $component (list "snapshot" "github")) }}
{{- $secret := required "Set github.existingSecret." $values.github.existingSecret }}
{{- include "seagent.var" (list "GITHUB_API_URL" $values.github.apiUrl) }}
{{- include "seagent.secretVar" (list "GITHUB_TOKEN" $secret "GITHUB_TOKEN") }}
{{- end }}

{{- if eq $component "ui" }}
{{- $address := printf "%s-controller.%s.svc:50051" (include "seagent.name" $root) $root.Release.Namespace }}
{{- include "seagent.var" (list "SEAGENT_EVALUATION_ADDRESS" $address) }}
{{- end }}

{{- if eq $component "github" }}
{{- include "seagent.secretVar" (list "GITHUB_WEBHOOK_SECRET" $values.github.existingSecret "GITHUB_WEBHOOK_SECRET") }}
{{- include "seagent.var" (list "PROJECTS_STORE" "/projects") }}
{{- include "seagent.var" (list "SEAGENT_MODEL" $values.model.name) }}
{{- end }}

{{- with $values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}
