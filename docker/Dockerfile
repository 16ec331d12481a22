# One image for every service. BASE is any Debian 12 or later, or another base with apt and
# Python 3.11 or later.
ARG BASE=debian:12-slim

FROM ${BASE} AS system
RUN apt-get update \
    && apt-get install --yes --no-install-recommends --no-upgrade ca-certificates git python3 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /tmp seagent

# Dependencies have a layer of their own, which a change to the source leaves alone.
FROM system AS dependencies
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
RUN python3 -m venv /opt/seagent
WORKDIR /source
COPY pyproject.toml constraints.txt ./
RUN python3 -c 'import tomllib; p = tomllib.load(open("pyproject.toml", "rb"))["project"]; print(*p["dependencies"], *p["optional-dependencies"]["onnx"], sep="\n")' > requirements.txt \
    && /opt/seagent/bin/pip install --no-cache-dir --constraint constraints.txt --requirement requirements.txt

FROM dependencies AS package
COPY README.md LICENSE ./
COPY services services
RUN /opt/seagent/bin/pip install --no-cache-dir --no-deps --root /package .

FROM system
COPY --from=dependencies /opt/seagent /opt/seagent
COPY --from=package /package/opt/seagent /opt/seagent
ENV PATH=/opt/seagent/bin:$PATH HOME=/tmp SEAGENT_HOME=/tmp/seagent PYTHONUNBUFFERED=1
USER 10001
ENTRYPOINT ["tini", "--", "seagent"]
CMD ["--help"]
