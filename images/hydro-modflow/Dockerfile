ARG BASE=localhost/solvable/hydro
FROM ${BASE}

# Only root may enter /opt/modflow, so a submission cannot run the simulator.
COPY toolchains/hydro-modflow /opt/toolchains/hydro-modflow
RUN pip install --no-cache-dir --require-hashes --only-binary :all: --target /tmp/rattler \
        -r /opt/toolchains/hydro-modflow/requirements.txt \
 && PYTHONPATH=/tmp/rattler HOME=/tmp/rattler python /opt/toolchains/hydro-modflow/install.py \
 && rm -rf /tmp/rattler && chmod 700 /opt/modflow \
 && /opt/modflow/bin/mf6 --version | grep 'mf6: 6\.8\.1' \
 && echo "modflow 6.8.1" >>/etc/toolchain-versions
