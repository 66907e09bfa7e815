# Sourced after toolchain.sh: finds or installs Chromium, and exports its path as CHROMIUM_PATH.

find_chromium() {
  local candidate playwrights
  # The headless shell draws no window, which saves much processor time.
  for candidate in chromium-headless-shell chromium chromium-browser google-chrome google-chrome-stable \
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'; do
    command -v "$candidate" && return
  done
  playwrights=$(cd "$ROOT" && node -p 'require("playwright-core").chromium.executablePath()')
  command -v "$playwrights"
}

install_chromium() {
  say "Installing Chromium..."
  if [[ $EUID == 0 ]] && has apt-get; then
    step apt-get update -qq &&
      step env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium-headless-shell fonts-liberation && return
  fi
  step node "$ROOT/node_modules/.bin/playwright-core" install --no-shell chromium
}

ensure_chromium() {
  if [[ ${CHROMIUM_PATH:-} ]]; then
    has "$CHROMIUM_PATH" || fail "CHROMIUM_PATH is $CHROMIUM_PATH, which is not a program."
    CHROMIUM_PATH=$(command -v "$CHROMIUM_PATH")
  else
    find_chromium >/dev/null || install_chromium || true
    CHROMIUM_PATH=$(find_chromium) || fail "The browser tests need Chromium, and it could not be installed.
Install it (Debian: sudo apt-get install chromium-headless-shell; Fedora: sudo dnf install chromium),
or set CHROMIUM_PATH to the path of Chromium or Chrome."
  fi
  export CHROMIUM_PATH
}
