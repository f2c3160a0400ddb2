ARG BASE=python:3.12-slim-bookworm
FROM ${BASE}

COPY toolchains/rocksdb/apt.txt /opt/toolchains/rocksdb/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/rocksdb/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/*
COPY toolchains/rocksdb/prepare.sh /opt/toolchains/rocksdb/
COPY toolchains/rocksdb/project /opt/toolchains/rocksdb/project

# UPSTREAM rocksdb-wide-columns

# The library as released, laid out as in the tree.
RUN cd /app/rocksdb && mkdir /opt/unpatched \
 && cp -R --parents include build/librocksdb.so /opt/unpatched

RUN { echo "rocksdb $(sed -nE 's/^#define ROCKSDB_(MAJOR|MINOR|PATCH) //p' \
        /opt/unpatched/include/rocksdb/version.h | paste -sd .)"; \
      echo "clang $(clang++-19 -dumpversion)"; \
      echo "python $(python --version | cut -d ' ' -f 2)"; } >/etc/toolchain-versions \
 && for tool in 'rocksdb 9.10.0' 'clang 19.1.' 'python 3.12.'; do \
        grep "^$tool" /etc/toolchain-versions || exit 1; done

COPY toolchains/rocksdb/bin /usr/local/bin
RUN chmod 755 /usr/local/bin/rocksdb-link /usr/local/bin/rocksdb-suites
