apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: evaluationruns.seagent.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: seagent.dev
  scope: Namespaced
  names:
    kind: EvaluationRun
    plural: evaluationruns
    singular: evaluationrun
    shortNames: [evalrun]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Done, type: string, jsonPath: .status.progress}
        - {name: Resolved, type: integer, jsonPath: .status.resolved}
        - {name: Infra, type: integer, jsonPath: .status.infraErrors}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Rate, type: string, jsonPath: .status.rate, priority: 1}
        - {name: Run, type: string, jsonPath: .status.runId, priority: 1}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
      schema:
        openAPIV3Schema:
          description: >-
            One run of a dataset of tasks, or of a suite of questions. seagent solves the instances
            or takes predictions for them, and grades each in a Job. Deleting it stops its Jobs and
            keeps its results.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63
              message: the name must be at most 63 characters, because it becomes a label
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: What to run. Only parallelism, solverParallelism, runBudget and suspend may change.
              type: object
              required: [dataset]
              x-kubernetes-validations:
                - rule: "[has(self.solver), has(self.predictions), has(self.questions)].exists_one(x, x)"
                  message: set either solver or predictions, or else questions
                - rule: >-
                    has(self.questions) ?
                    self.dataset.uri.matches(r'^((?i:bundled)|(https?|s3|configmap)://.*)$') &&
                    !has(self.dataset.revision) && !has(self.dataset.instanceIds) :
                    !self.dataset.uri.matches(r'^(?i:bundled)$')
                  message: >-
                    the dataset of questions, and only that, is a suite: bundled, a URL or a ConfigMap,
                    with no revision or instanceIds
                - rule: >-
                    has(self.solver) == has(oldSelf.solver) &&
                    has(self.questions) == has(oldSelf.questions) &&
                    has(self.env) == has(oldSelf.env) &&
                    has(self.resources) == has(oldSelf.resources) &&
                    has(self.ttlSecondsAfterFinished) == has(oldSelf.ttlSecondsAfterFinished)
                  message: &immutable only parallelism, solverParallelism, runBudget and suspend may change; make a new EvaluationRun
              properties:
                dataset:
                  x-kubernetes-validations: &fixed [{rule: self == oldSelf, message: *immutable}]
                  description: The instances.
                  type: object
                  required: [uri]
                  properties:
                    uri:
                      description: >-
                        A name such as lite or verified; a Hugging Face id; an https:// or s3://
                        URL; git+URL@COMMIT#FOLDER; configmap://NAME/KEY; or the name that
                        `seagent upload` printed.
                        For questions it is a suite: bundled, or a YAML or JSON file by URL or ConfigMap.
                      type: string
                      maxLength: 4096
                      x-kubernetes-validations:
                        - rule: >-
                            self.matches(r'^([A-Za-z][A-Za-z0-9-]*|\w[\w.-]*/\w[\w.-]*|(https?|s3|git|git\+https?)://\S+|configmap://[a-z0-9][a-z0-9.-]*/[\w.-]+|upload://dataset/[0-9a-f]{64})$')
                          message: >-
                            must be a name such as lite or verified, a Hugging Face id, an https://,
                            s3:// or git URL, configmap://NAME/KEY, or the name of an uploaded dataset
                    family:
                      description: Its family, such as harbor. By default the data tells.
                      type: string
                      maxLength: 128
                    split:
                      description: The split of a Hugging Face dataset.
                      type: string
                      default: test
                      maxLength: 128
                    revision:
                      description: The commit or tag of a Hugging Face dataset. By default the newest.
                      type: string
                      maxLength: 256
                    instanceIds:
                      description: Narrows the run to these instances, or to patterns with * and ?.
                      type: array
                      minItems: 1
                      maxItems: 25000
                      items: {type: string, minLength: 1, maxLength: 256}
                    sample:
                      description: Takes only so many of the instances, by chance.
                      type: integer
                      format: int32
                      minimum: 1
                    seed:
                      description: The seed of that sample. By default 0.
                      type: integer
                      format: int32
                      minimum: 0
                solver:
                  x-kubernetes-validations: *fixed
                  description: >-
                    Has seagent make the patches. The model's address and key come from the chart's
                    values, never from here.
                  type: object
                  properties:
                    model:
                      description: The model's name. By default the chart's model.name.
                      type: string
                      maxLength: 256
                    strategy:
                      description: How a patch is made.
                      type: string
                      enum: [pipeline, agent, external]
                      default: pipeline
                    method:
                      description: How the code is found. All but lexical need the chart's model.embeddingName.
                      type: string
                      enum: [lexical, semantic, hybrid]
                      default: lexical
                    api:
                      description: The model's API. By default the chart's model.api, or the one that suits it.
                      type: string
                      enum: [chat, responses, messages]
                    agent:
                      description: >-
                        An installed agent, in the strategy's place: a bundled one as NAME or
                        NAME@VERSION, or configmap://NAME/KEY for your own file.
                      type: string
                      minLength: 1
                      maxLength: 1024
                    providerTools:
                      description: Lets that agent use the provider's web search and its like.
                      type: boolean
                    rerank:
                      description: Has the model reorder the best locations first.
                      type: boolean
                    sourceFolder:
                      description: Looks for the code only in this folder of each repository.
                      type: string
                      maxLength: 1024
                    contextTokens:
                      description: The budget for the issue and the code in a prompt. By default 24000.
                      type: integer
                      minimum: 1
                      maximum: 10000000
                    replyTokens:
                      description: The most tokens in one reply. By default the model's server decides.
                      type: integer
                      minimum: 1
                      maximum: 10000000
                    samples:
                      description: Candidates for the pipeline to test and choose from. By default 1.
                      type: integer
                      minimum: 1
                      maximum: 100
                    attempts:
                      description: How often each instance is solved and graded, for pass@k. By default 1.
                      type: integer
                      minimum: 1
                      maximum: 100
                    testCommand:
                      description: What runs the project's tests. By default the model works that out.
                      type: string
                      maxLength: 4096
                    maxSteps:
                      description: The agent's replies. By default 100.
                      type: integer
                      minimum: 1
                      maximum: 1000
                    maxCost:
                      description: US dollars for one instance. The model's price must be known.
                      type: number
                      minimum: 0
                    maxSeconds:
                      description: Time for solving one instance. By default 3600.
                      type: integer
                      minimum: 1
                      maximum: 43200
                    commandSeconds:
                      description: Time for each of the agent's commands. By default 120.
                      type: integer
                      minimum: 1
                      maximum: 3600
                    parameters:
                      description: Further fields for each request to the model, such as reasoning_effort.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    textTools:
                      description: For a model without native tool calls.
                      type: boolean
                    server:
                      description: Hands the work to one of the chart's solvers, by its name.
                      type: string
                      maxLength: 256
                    stopAfter:
                      description: The last step to take.
                      type: string
                      enum: [localize, suggest, grade]
                      default: grade
                predictions:
                  x-kubernetes-validations: *fixed
                  description: Grades patches that were made elsewhere.
                  type: object
                  required: [uri]
                  properties:
                    uri:
                      description: >-
                        gold for the dataset's own fixes; none to run the tests unpatched; an
                        https:// or s3:// URL; configmap://NAME/KEY; or the name that
                        `seagent upload` printed.
                      type: string
                      maxLength: 4096
                      x-kubernetes-validations:
                        - rule: >-
                            self.matches(r'^((?i:gold|none)|(https?|s3)://\S+|configmap://[a-z0-9][a-z0-9.-]*/[\w.-]+|upload://predictions/[0-9a-f]{64})$')
                          message: >-
                            must be gold, none, an https:// or s3:// URL, configmap://NAME/KEY, or
                            the name of uploaded predictions
                questions:
                  x-kubernetes-validations: *fixed
                  description: >-
                    Puts the dataset's questions to an assistant, and scores its answers. It starts no
                    Jobs. The models' addresses and keys come from the chart's values.
                  type: object
                  properties:
                    labels:
                      description: Takes only the cases whose label has one of these texts or patterns.
                      type: array
                      maxItems: 10000
                      items: {type: string, minLength: 1, maxLength: 256}
                    context:
                      description: How the code to show is found. By default each case says.
                      type: string
                      enum: [none, lexical, embeddings, unified]
                    repeat:
                      description: How often each case is asked.
                      type: integer
                      default: 1
                      minimum: 1
                      maximum: 100
                    assistant:
                      description: >-
                        Who answers. endpoint is the chart's assistant.baseUrl, and none measures
                        only the context.
                      type: string
                      enum: [seagent, endpoint, none]
                      default: seagent
                    answers:
                      description: >-
                        Scores these recorded answers, and asks no assistant: an https:// or s3:// URL,
                        or configmap://NAME/KEY.
                      type: string
                      maxLength: 4096
                      pattern: '^(https?|s3|configmap)://\S+$'
                    model:
                      description: The assistant's model. By default the chart's model.name.
                      type: string
                      maxLength: 256
                    api:
                      description: The model's API. By default the chart's model.api, or the one that suits it.
                      type: string
                      enum: [chat, responses, messages]
                    judgeModel:
                      description: The model that judges the answers. By default none does.
                      type: string
                      maxLength: 256
                    contextTokens:
                      description: The budget for the code that is shown. By default 12000.
                      type: integer
                      minimum: 1
                      maximum: 250000
                    replyTokens:
                      description: The most tokens in one answer. By default the model's server decides.
                      type: integer
                      minimum: 1
                      maximum: 10000000
                    parameters:
                      description: Further fields for each request to the assistant.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                parallelism:
                  description: Jobs at once, or cases of questions.
                  type: integer
                  default: 4
                  minimum: 1
                  maximum: 10000
                solverParallelism:
                  description: Instances being solved at once. By default as many as parallelism.
                  type: integer
                  minimum: 1
                  maximum: 10000
                runBudget:
                  description: US dollars, after which no further instance starts until this is raised.
                  type: number
                  minimum: 0
                timeoutSeconds:
                  x-kubernetes-validations: *fixed
                  description: >-
                    The time for one instance's tests. Scheduling and pulling do not count. Any
                    value but the default also replaces a Harbor task's own.
                  type: integer
                  default: 1800
                  minimum: 1
                  maximum: 604800
                scheduleTimeoutSeconds:
                  x-kubernetes-validations: *fixed
                  description: How long a Job may wait for quota, and then for a node, before that is a fault.
                  type: integer
                  default: 1200
                  minimum: 1
                  maximum: 604800
                pullTimeoutSeconds:
                  x-kubernetes-validations: *fixed
                  description: How long a scheduled Job may take to pull its image, before that is a fault.
                  type: integer
                  default: 1200
                  minimum: 1
                  maximum: 604800
                resources:
                  x-kubernetes-validations: *fixed
                  description: For each Job.
                  type: object
                  properties:
                    requests:
                      description: >-
                        By default 500m of cpu, 1Gi of memory and 2Gi of ephemeral-storage. A
                        request is capped at its limit.
                      type: object
                      properties:
                        cpu: &cpu
                          description: CPUs, such as 2 or 500m.
                          x-kubernetes-int-or-string: true
                          anyOf: [{type: integer}, {type: string}]
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: >-
                                isQuantity(string(self)) &&
                                quantity(string(self)).compareTo(quantity('10m')) >= 0 &&
                                quantity(string(self)).compareTo(quantity('1024')) <= 0
                              message: must be a quantity from 10m to 1024
                        memory: &bytes
                          description: Bytes, such as 4Gi.
                          x-kubernetes-int-or-string: true
                          anyOf: [{type: integer}, {type: string}]
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: >-
                                isQuantity(string(self)) &&
                                quantity(string(self)).compareTo(quantity('16Mi')) >= 0 &&
                                quantity(string(self)).compareTo(quantity('16Ti')) <= 0
                              message: must be a quantity from 16Mi to 16Ti
                        ephemeral-storage: *bytes
                    limits:
                      description: >-
                        By default 4 of cpu, 8Gi of memory and 20Gi of ephemeral-storage. Passing
                        the memory limit is out_of_memory.
                      type: object
                      properties:
                        cpu: *cpu
                        memory: *bytes
                        ephemeral-storage: *bytes
                retries:
                  x-kubernetes-validations: *fixed
                  description: Further tries, with backoff, before a fault becomes an infra_error.
                  type: integer
                  default: 3
                  minimum: 0
                  maximum: 10
                network:
                  x-kubernetes-validations: *fixed
                  description: >-
                    Lets the tests reach the internet, as the official harness does. Turning it off
                    has effect only where NetworkPolicy is enforced.
                  type: boolean
                  default: true
                env:
                  x-kubernetes-validations: *fixed
                  description: All that ${NAME} in a Harbor task can read. It is no place for a secret.
                  type: object
                  maxProperties: 100
                  additionalProperties: {type: string, maxLength: 32768}
                control:
                  x-kubernetes-validations: *fixed
                  description: Grades gold wherever an attempt fails, to find what is broken here.
                  type: boolean
                  default: false
                cache:
                  x-kubernetes-validations: *fixed
                  description: Shares finished verdicts with other runs, by content.
                  type: boolean
                  default: true
                suspend:
                  description: Deletes the running Jobs and starts no more. Results are kept.
                  type: boolean
                  default: false
                ttlSecondsAfterFinished:
                  x-kubernetes-validations: *fixed
                  description: Deletes this object that long after it finishes. Results are kept.
                  type: integer
                  format: int32
                  minimum: 0
            status:
              description: Where the run stands. `seagent report NAME` has each instance.
              type: object
              properties:
                phase:
                  description: >-
                    Complete means that every instance has an outcome, whatever the score. Failed
                    means that the run could not start or go on.
                  type: string
                  enum: [Pending, Running, Suspended, Complete, Failed]
                message: {type: string, description: "The phase in words, with the newest fault."}
                runId: {type: string, description: "The run's id for the seagent command."}
                observedGeneration:
                  description: The generation of the spec that this status answers.
                  type: integer
                  format: int64
                total: {type: integer, description: "Instances in the run."}
                done: {type: integer, description: "Instances that have an outcome."}
                progress: {type: string, description: "done/total."}
                resolved: {type: integer, description: "Instances resolved."}
                infraErrors:
                  description: Instances lost to the infrastructure. They count as not resolved.
                  type: integer
                rate: {type: string, description: "resolved over total, in percent."}
                meanReward: {type: string, description: "For tasks that are graded in place."}
                interval: {type: string, description: "The rate's 95% interval."}
                outcomes:
                  description: Instances by outcome.
                  type: object
                  additionalProperties: {type: integer}
                startTime: {type: string, format: date-time, description: "When the run started."}
                completionTime: {type: string, format: date-time, description: "When it finished."}
                conditions:
                  description: Complete, Failed and Suspended.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer, format: int64}
