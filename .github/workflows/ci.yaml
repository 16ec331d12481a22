name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash # named, it also fails a broken pipeline

jobs:
  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # `make breaking` reads main's history and the tags
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - run: make lint
      - run: make breaking
      - run: make docs
      - name: The stubs are current
        run: |
          make protos
          git add --intent-to-add services/seagent/v1
          git diff --exit-code HEAD -- services/seagent/v1

  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"] # the oldest, and the newest for which every pin has a wheel
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
      - run: make test hostile

  e2e:
    needs: lint
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      SEAGENT_E2E_IMAGE: seagent:ci
    steps:
      - name: Make room for the images, which Docker and kind each hold
        run: |
          sudo rm -rf /usr/local/lib/android /usr/local/.ghcup /usr/share/dotnet /usr/share/swift
          df -h /
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # pip clones it
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        id: tools
        with:
          environment-name: tools
          init-shell: none
          create-args: grpcurl=1.9.3 kubernetes-helm=4.2.0 llama.cpp=*=cpu* seaweedfs=4.18
      - uses: helm/kind-action@ef37e7f390d99f746eb8b610417061a60e82a6cc # v1.14.0
        with:
          cluster_name: kind

      - name: Install, here and as users do
        run: |
          make install
          .venv/bin/pip wheel --quiet --no-deps --wheel-dir "$RUNNER_TEMP" .
          wheel=$(echo "$RUNNER_TEMP"/seagent-*.whl)
          for name in wheel git mini client; do python -m venv "$RUNNER_TEMP/$name"; done
          "$RUNNER_TEMP/wheel/bin/pip" install --quiet --constraint constraints.txt "$wheel"
          "$RUNNER_TEMP/git/bin/pip" install --quiet --constraint constraints.txt "git+file://$PWD"
          "$RUNNER_TEMP/mini/bin/pip" install --quiet ./client mini-swe-agent==2.4.6
          "$RUNNER_TEMP/client/bin/pip" install --quiet "git+file://$PWD#subdirectory=client" \
            grpcio==1.69.0 protobuf==5.29.5
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 # mini-swe-agent gets no network

      - name: Fetch the instances and the models
        run: |
          .venv/bin/python .github/e2e_tasks.py "$RUNNER_TEMP"
          .venv/bin/hf download --quiet --local-dir "$RUNNER_TEMP/minilm" \
            Xenova/all-MiniLM-L6-v2 onnx/model.onnx tokenizer.json
          .venv/bin/hf download --quiet --local-dir "$RUNNER_TEMP" \
            HuggingFaceTB/SmolLM2-360M-Instruct-GGUF smollm2-360m-instruct-q8_0.gguf

      - name: Download the bundled agents, and Harbor
        run: |
          tests/e2e/packages.sh "$RUNNER_TEMP/packages"
          pipx run uv==0.14.0 venv --python 3.12 "$RUNNER_TEMP/harbor"
          pipx run uv==0.14.0 pip install --quiet --python "$RUNNER_TEMP/harbor" harbor==0.26.0

      - name: Give Docker and kind the images
        run: |
          make image IMAGE="$SEAGENT_E2E_IMAGE"
          kind load docker-image "$SEAGENT_E2E_IMAGE"
          docker builder prune --all --force
          # The node pulls these itself: `kind load` would write each to an archive first.
          .venv/bin/seagent images list --dataset "$RUNNER_TEMP/tasks.jsonl" | while read -r image; do
            docker pull --quiet "$image"
            docker exec kind-control-plane crictl pull "$image"
          done
          df -h /

      - name: Test
        env:
          TOOLS: ${{ steps.tools.outputs.environment-path }}
          SEAGENT_E2E_TASKS: ${{ runner.temp }}/tasks.jsonl
          SEAGENT_E2E_REPOS: ${{ runner.temp }}/repos
          SEAGENT_E2E_ONNX: ${{ runner.temp }}/minilm
          SEAGENT_E2E_MINI: ${{ runner.temp }}/mini/bin/python
          SEAGENT_E2E_CLIENT: ${{ runner.temp }}/client/bin/python
          SEAGENT_E2E_PACKAGES: ${{ runner.temp }}/packages
          SEAGENT_E2E_HARBOR: ${{ runner.temp }}/harbor/bin/python
          SEAGENT_E2E_INSTALLED: ${{ runner.temp }}/wheel/bin/python ${{ runner.temp }}/git/bin/python
          SEAGENT_E2E_MODEL_URL: http://127.0.0.1:18431/v1
          SEAGENT_E2E_MODEL: smollm2
          # SEAGENT_E2E_CASES and SEAGENT_E2E_DATA are not published, and the last test counts
          # commits in an image whose repository has no history.
          PYTEST_ADDOPTS: >-
            --deselect tests/e2e/test_docker_runs.py::test_awkward_predictions
            --deselect tests/e2e/test_kubernetes_runs.py::test_awkward_predictions_end_as_on_docker
            --deselect tests/e2e/test_kubernetes_runs.py::TestEpisodesThroughTheChart
            --deselect tests/e2e/test_docker_episodes.py
            --deselect tests/e2e/test_row_families.py::test_published
            --deselect tests/e2e/test_published_data.py
            --deselect tests/e2e/test_docker_solvers.py::test_a_workspace_cannot_reach_a_fix_in_its_image
        run: |
          export PATH=$TOOLS/bin:$PATH
          SEAGENT_E2E_HOST=$(docker inspect kind-control-plane --format '{{.NetworkSettings.Networks.kind.Gateway}}')
          export SEAGENT_E2E_HOST
          helm lint charts/seagent --strict --set image.repository=seagent
          llama-server --model "$RUNNER_TEMP"/smollm2-*.gguf --alias smollm2 --port 18431 \
            --ctx-size 8192 --parallel 1 --threads 1 --jinja >"$RUNNER_TEMP/model.log" 2>&1 &
          curl -fsS --retry 60 --retry-delay 1 --retry-all-errors http://127.0.0.1:18431/health
          make e2e | tee "$RUNNER_TEMP/e2e.log"
          if tail -n 1 "$RUNNER_TEMP/e2e.log" | grep -q skipped; then
            echo "an end-to-end test was skipped" >&2
            exit 1
          fi
