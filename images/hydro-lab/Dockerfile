ARG BASE=localhost/solvable/hydro-modflow
FROM ${BASE}

COPY toolchains/hydro-lab /opt/toolchains/hydro-lab
RUN pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/hydro-lab/requirements.txt \
 && python -c 'import matplotlib.pyplot'
