ARG BASE=python:3.12-slim-bookworm
FROM ${BASE}

COPY toolchains/cortex-m4 /opt/toolchains/cortex-m4
RUN cd /opt/toolchains/cortex-m4 \
 && cp dpkg.cfg /etc/dpkg/dpkg.cfg.d/cortex-m4 \
 && sed -i 's/^Suites: bookworm bookworm-updates$/& bookworm-backports/' \
        /etc/apt/sources.list.d/debian.sources \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a apt.txt apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --no-cache-dir --require-hashes --only-binary :all: -r requirements.txt \
 && rm -rf /usr/local/lib/python3.12/site-packages/scipy/*/tests \
 && { echo "arm-none-eabi-gcc $(arm-none-eabi-gcc -dumpfullversion)"; \
      echo "newlib $(dpkg-query -Wf '${source:Upstream-Version}' libnewlib-arm-none-eabi)"; \
      echo "qemu-system-arm $(qemu-system-arm --version | awk 'NR == 1 { print $4 }')"; \
      echo "gcc $(gcc -dumpfullversion)"; \
      echo "python $(python --version | cut -d ' ' -f 2)"; \
      pip freeze | sed 's/==/ /'; } >/etc/toolchain-versions \
 && for tool in 'arm-none-eabi-gcc 12.2.' 'newlib 3.3.' 'qemu-system-arm 10.0.' 'gcc 12.2.' \
        'python 3.12.'; do grep "^$tool" /etc/toolchain-versions || exit 1; done
