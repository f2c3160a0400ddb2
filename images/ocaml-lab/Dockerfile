ARG BASE=localhost/solvable/ocaml
FROM ${BASE}

COPY toolchains/ocaml-lab /opt/toolchains/ocaml-lab
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/ocaml-lab/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/ocaml-lab/requirements.txt

# Debian experimental moves on. The tests do not need the peer, and the benchmark says if it is missing.
RUN sh /opt/toolchains/ocaml-lab/peer.sh || rm -rf /opt/peer
