ARG BASE=localhost/solvable/torcs
FROM ${BASE}

COPY toolchains/torcs-lab /opt/toolchains/torcs-lab
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/torcs-lab/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --no-cache-dir --require-hashes --only-binary :all: --no-deps \
        -r /opt/toolchains/torcs-lab/requirements.txt \
 && python -c 'import matplotlib.pyplot, torch'
