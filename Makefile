PYTHON ?= python3
BIN := .venv/bin
IMAGE ?= seagent:dev
BASE ?= debian:12-slim
DOCKER ?= docker
PLATFORM ?= linux/amd64
HOSTILE := tests/limits/test_hostile.py

.PHONY: install compiled demo test hostile e2e lint breaking surface format protos reference docs constraints image push

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("seagent needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

demo: install
	@$(BIN)/python examples/demo/run.py build/demo

# Tests start hundreds of processes. Where Python may not write bytecode, each would compile afresh.
compiled: install
	@$(BIN)/python -m compileall -q services

# More workers than two cores, since many tests wait.
test: compiled
	$(BIN)/pytest --numprocesses 4 --dist worksteal --ignore tests/e2e --ignore $(HOSTILE)

# It takes a fifth as long as all the other tests together.
hostile: compiled
	$(BIN)/pytest --numprocesses 4 --dist worksteal $(HOSTILE)

# CONTRIBUTING.md lists what these need.
e2e: compiled
	$(BIN)/pytest --numprocesses 2 --dist loadgroup tests/e2e

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint

# AGAINST names git revisions to take main's place.
breaking: install
	tests/compatibility/protos.sh $(AGAINST)

surface: install
	PIN_ADDITIONS=1 $(BIN)/pytest --quiet tests/compatibility/test_surface.py

format: install
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

# Stubs load under any protobuf from their generator's on. This one is of protobuf 5.29.
.venv/protoc: | install
	$(BIN)/python -m pip install --quiet --no-deps --target $@ grpcio-tools==1.69.0

protos: .venv/protoc
	rm -f services/seagent/v1/*_pb2*
	PATH="$(BIN):$$PATH" PYTHONPATH=.venv/protoc $(BIN)/python -m grpc_tools.protoc --proto_path protos \
		--python_out services --grpc_python_out services \
		--mypy_out quiet:services --mypy_grpc_out quiet,only_async:services \
		protos/seagent/v1/*.proto
	cd services/seagent/v1 && for name in agents comparison episodes mining model questions records usage; do rm $${name}_pb2_grpc.py*; done

reference: install
	$(BIN)/python -m tools.reference

docs: install
	$(BIN)/mkdocs build

image:
	$(DOCKER) build --platform $(PLATFORM) --file docker/Dockerfile --build-arg BASE=$(BASE) --tag $(IMAGE) .

push: image
	$(DOCKER) push $(IMAGE)

# Pins whatever .venv holds now.
constraints:
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt
