# A plain Job that submits a run, follows it and prints its report, for a CronJob or a pipeline.
# It needs the token and no Kubernetes rights. The Job fails if any instance is an infra_error.
apiVersion: batch/v1
kind: Job
metadata:
  name: submit
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: seagent
          image: seagent:dev # the image that the chart runs
          args:
            - run
            - --server=seagent-controller:50051
            - --dataset=lite
            - --predictions=gold
            - --instance=pallets__flask-5063
          env:
            - name: SEAGENT_TOKEN
              valueFrom: {secretKeyRef: {name: seagent-token, key: token}}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
