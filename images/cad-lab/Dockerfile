ARG BASE=localhost/solvable/cad
FROM ${BASE}

COPY toolchains/cad-lab /opt/toolchains/cad-lab
RUN pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/cad-lab/requirements.txt
