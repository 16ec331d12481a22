apiVersion: v2
name: seagent
description: Runs SWE-bench across a cluster, and finds and fixes the code behind issues.
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.30.0-0"
