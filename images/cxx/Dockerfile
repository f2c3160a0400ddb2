ARG BASE=python:3.12-slim-bookworm
FROM ${BASE}

COPY toolchains/cxx /opt/toolchains/cxx
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/cxx/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && echo '#include <omp.h>' | g++ -fopenmp -fsyntax-only -x c++ - \
 && { echo "g++ $(g++ -dumpfullversion)"; \
      echo "eigen $(dpkg-query -Wf '${source:Upstream-Version}' libeigen3-dev)"; \
      echo "cmake $(cmake --version | awk 'NR == 1 { print $3 }')"; \
      echo "gdb $(gdb --version | awk 'NR == 1 { print $NF }')"; \
      echo "python $(python --version | cut -d ' ' -f 2)"; } >/etc/toolchain-versions \
 && for tool in 'g++ 12.2.' 'eigen 3.4.' 'cmake 3.25.' 'gdb 13.1' 'python 3.12.'; do \
        grep "^$tool" /etc/toolchain-versions || exit 1; done
