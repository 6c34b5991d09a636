# A desktop, noVNC to watch it, and the MCP server that works it. See docs/install.md.
services:
  vnc-desktop:
    build:
      context: .
      target: desktop
    init: true
    restart: unless-stopped
    shm_size: 1gb
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # No env_file here: the model has a terminal on this desktop, and must not find your keys in it.
    environment:
      VNC_PASSWORD: "${VNC_PASSWORD:?Set VNC_PASSWORD in .env}"
      VNC_RESOLUTION: "${VNC_RESOLUTION:-1280x800}"
    ports:
      - "127.0.0.1:5901:5901"
      - "127.0.0.1:6901:6901"
    healthcheck:
      test: ["CMD", "bash", "/opt/desktop/health.sh"]
      interval: 10s
      timeout: 10s
      start_period: 30s

  mcp-server:
    build:
      context: .
      target: deskhand
    command: ["mcp", "--http", "--host", "0.0.0.0", "--port", "8001", "--allow-host", "mcp-server"]
    init: true
    restart: unless-stopped
    user: "${DESKHAND_UID:-1000}:${DESKHAND_GID:-1000}"
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    env_file: [.env]
    environment:
      DESKHAND_DESKTOP: vnc-desktop
      DESKHAND_HOME: /data/deskhand
      DESKHAND_RUNS_DIR: /data/runs
      DESKHAND_TOKEN: "${DESKHAND_TOKEN:?Set DESKHAND_TOKEN in .env}"
      VNC_PASSWORD: "${VNC_PASSWORD:?Set VNC_PASSWORD in .env}"
      VNC_SERVER: "vnc-desktop::5901"
    ports:
      - "127.0.0.1:8001:8001"
    volumes:
      - data:/data
      # In this form a missing folder is an error. In the short one, Docker would make it, and for root alone.
      - type: bind
        source: ./runs
        target: /data/runs
    depends_on:
      vnc-desktop:
        condition: service_healthy
    healthcheck:
      test: ["CMD", "python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8001); c.request('GET', '/health'); assert c.getresponse().status == 200"]
      interval: 10s
      timeout: 10s
      start_period: 30s

volumes:
  data:
