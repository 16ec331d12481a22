# Grades your own patches. First:
#   kubectl create configmap my-agent --from-file=predictions.jsonl
# For a file over 1 MiB, use a URL or the name that `seagent upload predictions FILE` prints.
apiVersion: seagent.dev/v1alpha1
kind: EvaluationRun
metadata:
  name: my-agent
spec:
  dataset:
    uri: verified
  predictions:
    uri: configmap://my-agent/predictions.jsonl
  parallelism: 32
  resources:
    requests: {cpu: 1, memory: 2Gi}
    limits: {cpu: 4, memory: 8Gi}
  ttlSecondsAfterFinished: 604800
