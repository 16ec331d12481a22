# Grades one instance's own fix: a check that images can be pulled and tests can run.
apiVersion: seagent.dev/v1alpha1
kind: EvaluationRun
metadata:
  name: gold
spec:
  dataset:
    uri: lite
    instanceIds: [pallets__flask-5063]
  predictions:
    uri: gold
