image:
  # The image that `make push` made. It is the only value that must be set.
  repository: ""
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent

# Secrets for pulling seagent's image and the instances' images: [{name: ...}].
imagePullSecrets: []

model:
  # The default for a solver that names no model.
  name: ""
  # chat, responses or messages. Empty chooses the one that suits each model.
  api: ""
  # For the semantic and hybrid methods: a model of that server, or onnx:OWNER/NAME.
  embeddingName: ""
  # Any OpenAI-compatible server. Empty means OpenAI's.
  baseUrl: ""
  # A Secret of yours that holds the API key, and the key of its entry.
  existingSecret: ""
  secretKey: OPENAI_API_KEY
  # Requests at once, from each pod that calls the model.
  concurrency: 32
  # How long the server may be silent before its reply counts as stalled.
  stallSeconds: 300
  # Replaces the known prices, in US dollars for a million tokens:
  # {NAME: {input: 1, cached: 0.1, cache_write: 1.25, output: 8}}.
  prices: {}

# The server of the messages API. An empty URL means Anthropic's.
anthropic:
  baseUrl: ""
  existingSecret: ""
  secretKey: ANTHROPIC_API_KEY

# For runs of questions: the server of the judge. With neither a URL nor a Secret, it is the model's.
judge:
  api: ""
  baseUrl: ""
  existingSecret: ""
  secretKey: OPENAI_API_KEY

# For runs of questions: an OpenAI-compatible endpoint that may answer in seagent's place.
assistant:
  baseUrl: ""
  existingSecret: ""
  secretKey: OPENAI_API_KEY

# For installed agents.
agents:
  # Where Execution fetches them. An agent from npm needs this URL: `npm config get registry`.
  npmRegistry: ""
  # Empty means pip's default.
  pipIndexUrl: ""
  # A ReadWriteMany claim of yours, through which all workspaces share one copy of each agent.
  # Without it, the agent is copied into each workspace, and Execution forgets it on a restart.
  existingClaim: ""

# Other servers of SuggestionService that a run may choose: {NAME: "host:port"}.
solvers: {}

git:
  # Where a row's owner/name is cloned from.
  url: https://github.com/{owner}/{name}.git
  username: x-access-token
  # A Secret of yours that holds a token or password. It is offered to that URL's host alone.
  existingSecret: ""
  secretKey: token

# The hosts that a dataset's repositories, and the URLs of datasets and predictions, may name. That
# of git.url always may. Empty allows any.
allowedHosts: []

# The longest that a run waits for a model server, git server or store that is down.
outageSeconds: 900

milvus:
  # A Milvus server. Empty means Milvus Lite, on the index's volume.
  uri: ""
  # A Secret of yours that holds its token, or user:password.
  existingSecret: ""
  secretKey: token

s3:
  # s3://bucket/prefix, to keep results there. Empty means the controller's volume.
  storeUrl: ""
  # These three also serve s3:// datasets and predictions.
  endpoint: ""
  region: ""
  # A Secret of yours with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. For a cloud's workload
  # identity, set controller.serviceAccountAnnotations instead.
  existingSecret: ""

auth:
  # A Secret of yours with the entry `token`. Empty generates one and keeps it across upgrades,
  # which tools that only run `helm template`, such as Argo CD, cannot do.
  existingSecret: ""

tls:
  enabled: false
  # A Secret of yours with tls.crt, tls.key and ca.crt; docs/kubernetes.md lists the names that the
  # certificate needs. Empty generates one, valid for ten years.
  existingSecret: ""

# The Jobs that run the instances' tests.
jobs:
  # Jobs at once, of all runs together, which share them equally. 0 is no limit.
  limit: 0
  # A registry, with an optional path, to pull every instance's image from.
  imageMirror: ""
  # Prefixes of image names to replace, which win over the mirror: {"swebench/": "ghcr.io/me/"}.
  imageRewrites: {}
  imagePullPolicy: IfNotPresent
  # SWE-bench's images are built for amd64.
  nodeSelector:
    kubernetes.io/arch: amd64
  tolerations: []
  affinity: {}
  # Such as gvisor.
  runtimeClassName: ""
  priorityClassName: ""
  # A service account of yours, for admission alone: no Job gets its token. Empty means `default`.
  serviceAccountName: ""
  # Added to each Job and its pod.
  labels: {}
  annotations:
    cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    karpenter.sh/do-not-disrupt: "true"

networkPolicy:
  enabled: true
  # Who may call the services and scrape them, besides this namespace's pods that are not Jobs of
  # ours: a list of NetworkPolicyPeer.
  clients: []
  # What a Job with the network on cannot reach: private ranges and clouds' metadata addresses.
  blockedCidrs: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 100.64.0.0/10, 169.254.0.0/16]
  # What it can reach all the same, such as a package mirror: a list of NetworkPolicyEgressRule.
  jobEgress: []

# true or false. With auto, the chart looks for OpenShift's API, which `helm template` cannot do.
openshift: auto

crd:
  # Turn this off where an administrator installs the CRD.
  install: true

logLevel: info

# For the pods of the services and the controller.
nodeSelector: {}
tolerations: []
affinity: {}
podLabels: {}
podAnnotations: {}
# A list of EnvVar, such as HF_TOKEN or HTTPS_PROXY.
extraEnv: []

# Volumes outlive `helm uninstall`. Empty means the cluster's default class.
storageClass: ""

snapshot:
  volumeSize: 20Gi
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 2Gi}

index:
  volumeSize: 20Gi
  resources:
    requests: {cpu: 50m, memory: 512Mi}
    limits: {memory: 4Gi}

localization:
  replicas: 1
  resources:
    requests: {cpu: 25m, memory: 128Mi}
    limits: {memory: 512Mi}

suggestion:
  replicas: 1
  resources:
    requests: {cpu: 25m, memory: 192Mi}
    limits: {memory: 1Gi}

execution:
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 4Gi}

# The controller and the Evaluation service, which share one pod.
controller:
  volumeSize: 20Gi
  serviceAccountAnnotations: {}
  resources:
    requests: {cpu: 50m, memory: 256Mi}
    limits: {memory: 4Gi}

# The web inspector, behind the token.
ui:
  enabled: true
  resources:
    requests: {cpu: 10m, memory: 128Mi}
    limits: {memory: 2Gi}

# The webhook server, which answers GitHub issues. docs/github.md has the set-up.
github:
  enabled: false
  # A Secret of yours with GITHUB_TOKEN and GITHUB_WEBHOOK_SECRET.
  existingSecret: ""
  # For GitHub Enterprise Server, https://HOST/api/v3.
  apiUrl: https://api.github.com
  # Whose issues are answered: {OWNER/NAME: {sourceFolder: src, mainBranch: main, monthlyBudget: 20}}.
  # Each of the three is optional.
  repositories: {}
  volumeSize: 1Gi
  resources:
    requests: {cpu: 25m, memory: 128Mi}
    limits: {memory: 512Mi}
