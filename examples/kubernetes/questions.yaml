# Puts the bundled questions about Flask to the chart's model, and has another judge the answers.
# `seagent report questions` then shows each answer's scores.
apiVersion: seagent.dev/v1alpha1
kind: EvaluationRun
metadata:
  name: questions
spec:
  dataset:
    uri: bundled # or your own suite: configmap://NAME/KEY, or a URL
  questions:
    labels: [flask/]
    model: gpt-5-mini
    judgeModel: gpt-5
  parallelism: 8
