ARG BASE=python:3.12-slim-bookworm
FROM ${BASE}

COPY toolchains/torcs/dpkg.cfg /etc/dpkg/dpkg.cfg.d/torcs
COPY toolchains/torcs/apt.txt toolchains/torcs/fetch_headers.sh /opt/toolchains/torcs/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/torcs/apt.txt \
        apt-get install -y --no-install-recommends \
 && sh /opt/toolchains/torcs/fetch_headers.sh /usr/local/include/torcs \
 && rm -rf /var/lib/apt/lists/*

COPY toolchains/torcs/requirements.txt toolchains/torcs/install_torch.py /opt/toolchains/torcs/
RUN pip install --no-cache-dir --require-hashes --only-binary :all: --target /tmp/rattler \
        -r /opt/toolchains/torcs/requirements.txt \
 && PYTHONPATH=/tmp/rattler HOME=/tmp/rattler python /opt/toolchains/torcs/install_torch.py \
 && rm -rf /tmp/rattler \
 && python -c 'import PIL.Image, scipy.spatial, torch'

COPY toolchains/torcs/cockpit /opt/toolchains/torcs/cockpit
RUN make -C /opt/toolchains/torcs/cockpit HEADERS=/usr/local/include/torcs \
 && { dpkg-query -Wf '${Package} ${source:Upstream-Version}\n' torcs libosmesa6 libeigen3-dev; \
      echo "g++ $(g++ -dumpfullversion)"; \
      pip list --format freeze | grep -E '^(numpy|scipy|torch)==' | sed 's/==/ /'; \
      echo "python $(python --version | cut -d ' ' -f 2)"; } >/etc/toolchain-versions
