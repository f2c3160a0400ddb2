ARG BASE=localhost/solvable/cxx
FROM ${BASE}

COPY toolchains/cxx-bench /opt/toolchains/cxx-bench
RUN pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/cxx-bench/requirements.txt \
 && python -c 'import matplotlib.pyplot, netgen.occ, ngsolve'
