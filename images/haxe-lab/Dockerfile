ARG BASE=localhost/solvable/haxe
FROM ${BASE}

COPY toolchains/haxe-lab /opt/toolchains/haxe-lab
RUN pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/haxe-lab/requirements.txt
