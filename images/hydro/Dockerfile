ARG BASE=python:3.12-slim-bookworm
FROM ${BASE}

COPY toolchains/hydro /opt/toolchains/hydro
RUN apt-get update \
 && xargs -a /opt/toolchains/hydro/apt.txt apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/hydro/requirements.txt \
 && { pip list --format freeze | grep -E '^(numpy|scipy)==' | sed 's/==/ /'; \
      echo "python $(python --version | cut -d ' ' -f 2)"; } >/etc/toolchain-versions
