# shellcheck shell=bash
# Background servers that end when the script does, however it ends.

scratch=$(mktemp -d "${TMPDIR:-/tmp}/aicos-services.XXXXXX")
chmod 711 "$scratch"
pids=()
stop_signals=()

stop_all() {
  local i
  for i in "${!pids[@]}"; do kill -s "${stop_signals[i]}" "${pids[i]}" 2>/dev/null || true; done
  wait
  rm -rf "$scratch"
}
trap stop_all EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

free_port() {
  python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# launch NAME STOP_SIGNAL COMMAND...
launch() {
  "${@:3}" </dev/null >"$scratch/$1.log" 2>&1 &
  pids+=("$!")
  stop_signals+=("$2")
}

# await NAME PROBE...: waits until the server launched last passes the probe.
await() {
  local pid=${pids[${#pids[@]} - 1]} deadline=$((SECONDS + 120))
  until "${@:2}" >/dev/null 2>&1; do
    if ! kill -0 "$pid" 2>/dev/null || ((SECONDS > deadline)); then
      tail -n 40 "$scratch/$1.log" >&2
      die "$1 did not start"
    fi
    sleep 0.2
  done
  say "$1 is ready"
}

accepts_connections() { (: <>"/dev/tcp/127.0.0.1/$1"); }
