ARG BASE=localhost/solvable/cortex-m4
FROM ${BASE}

COPY toolchains/cortex-m4-lab/apt.txt /opt/toolchains/cortex-m4-lab/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/cortex-m4-lab/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && g++ -dumpfullversion | grep '^12\.2\.' \
 && clang-format --version | grep 'version 14\.'

COPY toolchains/cortex-m4-lab/requirements.txt /opt/toolchains/cortex-m4-lab/
RUN pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/cortex-m4-lab/requirements.txt \
 && python -c 'import matplotlib.pyplot, pyins' \
 && echo '#include <Python.h>' | g++ $(python -m pybind11 --includes) -fsyntax-only -x c++ -
