ARG BASE=localhost/solvable/ns3
FROM ${BASE}

COPY toolchains/ns3-lab /opt/toolchains/ns3-lab
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/ns3-lab/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/ns3-lab/requirements.txt

# Debian's testing suite moves on. The tests do not need the peer, and the benchmark says if it is missing.
RUN sh /opt/toolchains/ns3-lab/peer.sh || rm -rf /opt/peer
