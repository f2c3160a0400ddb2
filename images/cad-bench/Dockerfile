ARG BASE=localhost/solvable/cad
FROM ${BASE}

# The newest CadQuery needs a newer OpenCascade, so it has an environment of its own.
COPY toolchains/cad-bench /opt/toolchains/cad-bench
RUN python -m venv /opt/peer \
 && /opt/peer/bin/pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/cad-bench/requirements.txt \
 && /opt/peer/bin/python -I -c 'import cadquery; assert cadquery.__version__ == "2.8.0"'
