ARG BASE=localhost/solvable/haxe
FROM ${BASE}

COPY toolchains/haxe-lab /opt/toolchains/haxe-lab
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/haxe-lab/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && valgrind --version | grep '^valgrind-3\.24\.' \
 && pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/haxe-lab/requirements.txt
