ARG BASE=localhost/solvable/supercollider
FROM ${BASE}

COPY toolchains/supercollider-lab /opt/toolchains/supercollider-lab
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/supercollider-lab/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/supercollider-lab/requirements.txt
