# Two images: `desktop`, a VNC desktop with noVNC, and `deskhand` (the default), whose command is `deskhand`.

FROM python:3.11-slim-bookworm AS base
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        fonts-dejavu-core mousepad openbox tigervnc-standalone-server tint2 xterm \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -m 1777 /tmp/.X11-unix \
    && useradd --create-home --uid 1000 --shell /bin/bash deskhand
ENV LANG=C.UTF-8


FROM base AS desktop
RUN apt-get update \
    && apt-get install -y --no-install-recommends firefox-esr novnc tigervnc-tools websockify x11-utils \
    && rm -rf /var/lib/apt/lists/*
COPY docker/ /opt/desktop/
USER 1000
WORKDIR /home/deskhand
EXPOSE 5901 6901
CMD ["bash", "/opt/desktop/desktop.sh"]


FROM base AS deskhand
# FreeRDP and Xvfb are for rdp:// desktops. The embedded model's runtime links against libgomp1.
RUN apt-get update \
    && apt-get install -y --no-install-recommends freerdp2-x11 libgomp1 xvfb \
    && rm -rf /var/lib/apt/lists/*
ARG EXTRAS=ocr,local
COPY pyproject.toml constraints.txt README.md LICENSE /opt/deskhand/
COPY src/ /opt/deskhand/src/
# /data is open to any user id, so that the container can run as whoever owns a mounted runs folder.
RUN pip install --no-cache-dir -c /opt/deskhand/constraints.txt "/opt/deskhand[${EXTRAS}]" \
    && install -d -m 1777 /data /data/runs
ENV HOME=/data DESKHAND_HOME=/data/deskhand
USER 1000
WORKDIR /data
EXPOSE 8001
ENTRYPOINT ["deskhand"]
CMD ["--help"]
