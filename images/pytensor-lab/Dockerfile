ARG BASE=localhost/solvable/pytensor
FROM ${BASE}

# The peer is off Python's path, and runs on the same NumPy, SciPy and Numba as the reference.
COPY toolchains/pytensor-lab /opt/toolchains/pytensor-lab
RUN pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/pytensor-lab/requirements.txt \
 && pip install --no-cache-dir --require-hashes --no-deps --only-binary :all: --target /opt/peer \
        -r /opt/toolchains/pytensor-lab/peer.txt
