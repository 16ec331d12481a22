# Has seagent solve SWE-bench Lite. The chart needs model.existingSecret or model.baseUrl.
apiVersion: seagent.dev/v1alpha1
kind: EvaluationRun
metadata:
  name: lite
spec:
  dataset:
    uri: SWE-bench/SWE-bench_Lite
    split: test
  solver:
    model: gpt-5-mini
    strategy: pipeline
  parallelism: 32
  solverParallelism: 8
  timeoutSeconds: 1800
