apiVersion: v1
kind: Pod
metadata:
  name: {{ include "seagent.name" . }}-test
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "seagent.pod" . | nindent 2 }}
  restartPolicy: Never
  automountServiceAccountToken: false
  containers:
    - name: doctor
      {{- include "seagent.container" . | nindent 6 }}
      args:
        - doctor
        - --server={{ include "seagent.name" . }}-controller.{{ .Release.Namespace }}.svc:50051
      env:
        {{- include "seagent.clientEnv" . | trim | nindent 8 }}
      resources:
        requests: {cpu: 10m, memory: 128Mi}
        limits: {memory: 256Mi}
      {{- if .Values.tls.enabled }}
      volumeMounts: [{name: tls, mountPath: /tls, readOnly: true}]
  volumes:
    - name: tls
      secret: {secretName: {{ include "seagent.tlsSecret" . }}, items: [{key: ca.crt, path: ca.crt}]}
      {{- end }}
