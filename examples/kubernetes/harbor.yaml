# Runs the solutions of the example Harbor tasks, which need only debian:12-slim. First:
#   tar -czf tasks.tgz -C examples harbor
#   kubectl create configmap harbor-tasks --from-file=tasks.tgz
apiVersion: seagent.dev/v1alpha1
kind: EvaluationRun
metadata:
  name: oracle
spec:
  dataset:
    uri: configmap://harbor-tasks/tasks.tgz
  predictions:
    uri: gold
  resources:
    requests: {cpu: 100m, memory: 128Mi}
