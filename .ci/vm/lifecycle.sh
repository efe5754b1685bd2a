# shellcheck shell=bash
# Boots and stops the virtual machine, under QEMU's software emulation. Sourced by .ci/engines.

# QEMU's process.
MACHINE=

start_machine() {
  local engine port forwards='' end=$((SECONDS + 400))
  while read -r _ port _; do forwards+=",hostfwd=tcp:127.0.0.1:$port-:$port"; done < <(engines)
  say "booting the virtual machine"
  # One CPU: with two, the guest's kernel can panic while it patches its own code.
  # The parent-death signal ends the machine even when this script is killed.
  setpriv --pdeathsig KILL qemu-system-x86_64 -accel tcg -cpu Westmere -smp 1 -m 4G -display none \
    -serial "file:$STATE/console.log" -kernel "$STATE/kernel" -initrd "$STATE/initrd" \
    -append 'root=/dev/vda rw console=ttyS0 mitigations=off systemd.journald.forward_to_console=1' \
    -drive "file=$STATE/disk,format=raw,if=virtio,cache=unsafe" \
    -nic "user,model=virtio-net-pci,restrict=on$forwards" </dev/null &
  MACHINE=$!

  # The guest writes only once QEMU holds the ports, so nothing else that may listen on them is ever spoken to.
  until [ -s "$STATE/console.log" ]; do pause_for_boot "its kernel" "$end"; done
  while read -r engine port _; do
    until request "$port" /_ping --max-time 20 2>/dev/null; do pause_for_boot "$engine" "$end"; done
  done < <(engines)
}

# pause_for_boot WHAT END
pause_for_boot() {
  kill -0 "$MACHINE" 2>/dev/null || fail "The virtual machine ended. Is another one using its ports?"
  if ((SECONDS > $2)); then
    tail --lines 50 "$STATE/console.log" >&2
    fail "The virtual machine did not start $1."
  fi
  sleep 3
}

stop_machine() {
  if [ -n "$MACHINE" ] && kill "$MACHINE" 2>/dev/null; then wait "$MACHINE" || true; fi
  rm -rf --one-file-system "$STATE"
}

# request PORT PATH CURL-OPTION...
request() { curl --fail --silent --show-error --noproxy '*' --output /dev/null "${@:3}" "http://127.0.0.1:$1$2"; }

# load_image PORT ARCHIVE TAG
load_image() {
  request "$1" '/images/load?quiet=1' --max-time 600 --request POST --header 'Content-Type: application/x-tar' \
    --upload-file "$2"
  # A failed load is also answered with 200.
  request "$1" "/images/$3/json" --max-time 60
}
