ARG BASE=python:3.12-slim-trixie
FROM ${BASE}

COPY toolchains/haxe/apt.txt /opt/toolchains/haxe/apt.txt
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/haxe/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/*

# UPSTREAM haxe-coroutines

RUN { echo "haxe $(/opt/haxe/haxe --version)"; \
      echo "ocaml $(ocamlopt -version)"; \
      echo "dune $(dune --version)"; \
      echo "node $(node --version | tr -d v)"; \
      echo "neko $(neko -version)"; \
      echo "python $(python --version | cut -d ' ' -f 2)"; } >/etc/toolchain-versions \
 && for tool in 'haxe 4.3.7' 'ocaml 5.3.0' 'dune 3.17.' 'node 20.' 'neko 2.4.' 'python 3.12.'; do \
        grep "^$tool" /etc/toolchain-versions || exit 1; done

# What counts the work of a compiled program.
COPY toolchains/haxe/apt-counting.txt /opt/toolchains/haxe/apt-counting.txt
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/haxe/apt-counting.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && valgrind --version | tr - ' ' | grep '^valgrind 3\.24\.' >>/etc/toolchain-versions

# What the compiler's suites need offline.
COPY toolchains/haxe/bin /usr/local/bin
COPY toolchains/haxe/libraries /opt/toolchains/haxe/libraries
COPY toolchains/haxe/suites /opt/toolchains/haxe/suites
RUN chmod 755 /usr/local/bin/haxelib /usr/local/bin/haxe-suites /usr/local/bin/haxe-work \
 && chmod -R a+rX /opt/toolchains \
 && mkdir -p /opt/haxelib/repository \
 && cd /opt/haxe/extra/haxelib_src \
 && HAXE_STD_PATH=/opt/haxe/std /opt/haxe/haxe client.hxml -w -WDeprecated \
 && mv run.n /opt/haxelib \
 && for library in utest sourcemap haxeserver hxnodejs; do \
        haxelib dev "$library" "/opt/toolchains/haxe/libraries/$library" || exit 1; done
ENV PATH=/app/haxe:$PATH
