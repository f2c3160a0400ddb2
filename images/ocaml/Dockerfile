ARG BASE=python:3.12-slim-trixie
FROM ${BASE}

# Of Menhir's library, only two source files are needed. Its package would bring a second OCaml.
COPY toolchains/ocaml/apt.txt /opt/toolchains/ocaml/apt.txt
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/ocaml/apt.txt \
        apt-get install -y --no-install-recommends \
 && mkdir -m 1777 /tmp/menhir && cd /tmp/menhir \
 && apt-get download 'libmenhir-ocaml-dev=20240715+*' \
 && dpkg-deb --extract ./*.deb . \
 && install -D -m 644 -t "$(menhir --suggest-menhirLib)" usr/lib/*/ocaml/*/menhirLib/menhirLib.ml* \
 && rm -rf /tmp/menhir /var/lib/apt/lists/*

COPY toolchains/ocaml/bin/ocaml-rebuild /usr/local/bin/
RUN chmod 755 /usr/local/bin/ocaml-rebuild

# UPSTREAM ocaml-poly-params

COPY toolchains/ocaml/stage_real_code.py /opt/toolchains/ocaml/
RUN python /opt/toolchains/ocaml/stage_real_code.py /app/ocaml /opt/real-code \
 && install /opt/ocaml/ocamlc.opt /opt/toolchains/ocaml/boot \
 && { echo "ocaml $(/opt/ocaml/ocamlc.opt -version)"; \
      echo "gcc $(gcc -dumpfullversion)"; \
      echo "menhir $(menhir --version | sed 's/.* //')"; \
      echo "python $(python --version | cut -d ' ' -f 2)"; } >/etc/toolchain-versions \
 && for tool in 'ocaml 5.3.0' 'gcc 14.2.' 'menhir 20240715' 'python 3.12.'; do \
        grep "^$tool" /etc/toolchain-versions || exit 1; done

COPY toolchains/ocaml/bin /usr/local/bin
COPY toolchains/ocaml/suites /opt/toolchains/ocaml/suites
RUN cd /usr/local/bin \
 && chmod 755 ocaml ocaml-rebuild ocaml-tests \
 && ln -s ocaml ocamlc && ln -s ocaml ocamlopt && ln -s /app/ocaml/runtime/ocamlrun . \
 && chmod -R a+rX /opt/toolchains /opt/real-code
