ARG BASE=localhost/solvable/rocksdb
FROM ${BASE}

COPY toolchains/rocksdb-lab /opt/toolchains/rocksdb-lab
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/rocksdb-lab/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/rocksdb-lab/requirements.txt

RUN pip install --no-cache-dir --require-hashes --only-binary :all: --target /tmp/rattler \
        -r /opt/toolchains/rocksdb-lab/installer.txt \
 && PYTHONPATH=/tmp/rattler HOME=/tmp/rattler python /opt/toolchains/rocksdb-lab/install_peer.py \
 && rm -rf /tmp/rattler && ln -s lib /opt/peer/build
