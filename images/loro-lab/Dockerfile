ARG BASE=localhost/solvable/loro
FROM ${BASE}

COPY toolchains/loro-lab /opt/toolchains/loro-lab
RUN pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/loro-lab/requirements.txt \
 && pip install --no-cache-dir --require-hashes --only-binary :all: --target /opt/peer \
        -r /opt/toolchains/loro-lab/peer.txt
