{{- range $component := include "seagent.components" . | splitList " " }}
{{- $name := printf "%s-%s" (include "seagent.name" $) $component }}
{{- $own := get $.Values $component }}
{{- $usesKubernetes := has $component (list "execution" "controller") }}
{{- $grpc := has $component (include "seagent.grpcComponents" $ | splitList " ") }}
{{- $agents := and (eq $component "execution") ($.Values.agents | default dict).existingClaim }}
{{- $probe := ternary "grpc: {port: 50052}" "httpGet: {port: 8080, path: /healthz}" $grpc }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels:
    {{- include "seagent.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $component }}
spec:
  replicas: {{ $own.replicas | default 1 }}
  {{- if $own.volumeSize }}
  strategy: {type: Recreate} # one process owns the volume
  {{- end }}
  selector:
    matchLabels:
      {{- include "seagent.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $component }}
  template:
    metadata:
      labels:
        {{- include "seagent.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $component }}
        {{- with $.Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations:
        {{- merge (dict) $.Values.podAnnotations (dict "prometheus.io/scrape" "true" "prometheus.io/port" "9090") | toYaml | nindent 8 }}
    spec:
      {{- include "seagent.pod" $ | nindent 6 }}
      automountServiceAccountToken: {{ $usesKubernetes }}
      {{- if $usesKubernetes }}
      serviceAccountName: {{ $name }}
      {{- end }}
      containers:
        - name: {{ $component }}
          {{- include "seagent.container" $ | nindent 10 }}
          args:
            - serve
            - {{ $component }}
            {{- if eq $component "controller" }}
            - evaluation
            {{- end }}
            {{- if $grpc }}
            - --listen=[::]:50051
            - --probes=[::]:50052
            {{- else }}
            - --listen=[::]:8080
            {{- end }}
            - --metrics=0.0.0.0:9090
          env:
            {{- include "seagent.env" (list $ $component) | trim | nindent 12 }}
          ports:
            {{- if $grpc }}
            - {name: grpc, containerPort: 50051}
            - {name: probes, containerPort: 50052}
            {{- else }}
            - {name: http, containerPort: 8080}
            {{- end }}
            - {name: metrics, containerPort: 9090}
          startupProbe: { {{- $probe }}, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 600}
          # Patient, because parsing a huge log can keep a process busy for a while.
          readinessProbe: { {{- $probe }}, periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 6}
          livenessProbe: { {{- $probe }}, periodSeconds: 30, timeoutSeconds: 20, failureThreshold: 10}
          resources: {{ toJson $own.resources }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            {{- if $agents }}
            - {name: agents, mountPath: /data/agents}
            {{- end }}
            {{- if eq $component "github" }}
            - {name: projects, mountPath: /projects, readOnly: true}
            {{- end }}
            {{- if $.Values.tls.enabled }}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- end }}
      volumes:
        - name: data
          {{- if $own.volumeSize }}
          persistentVolumeClaim: {claimName: {{ $name }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - {name: tmp, emptyDir: {}}
        {{- if $agents }}
        - {name: agents, persistentVolumeClaim: {claimName: {{ $agents | quote }}}}
        {{- end }}
        {{- if eq $component "github" }}
        - name: projects
          configMap:
            name: {{ $name }}
            items:
              {{- range $repo, $_ := $own.repositories }}
              - {key: {{ sha1sum $repo | quote }}, path: {{ printf "%s/metadata/project.json" $repo | quote }}}
              {{- end }}
        {{- end }}
        {{- if $.Values.tls.enabled }}
        - {name: tls, secret: {secretName: {{ include "seagent.tlsSecret" $ }}}}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels:
    {{- include "seagent.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $component }}
spec:
  {{- if $own.replicas }}
  clusterIP: None # gRPC keeps a connection, so only its clients can spread calls over replicas
  {{- end }}
  selector:
    {{- include "seagent.selector" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $component }}
  ports:
    {{- if $grpc }}
    - {name: grpc, port: 50051, appProtocol: grpc}
    {{- else }}
    - {name: http, port: 8080, appProtocol: http}
    {{- end }}
    - {name: metrics, port: 9090}
{{- if $own.volumeSize }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}
  labels:
    {{- include "seagent.labels" $ | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $.Values.storageClass }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests: {storage: {{ $own.volumeSize }}}
{{- end }}
{{- end }}
