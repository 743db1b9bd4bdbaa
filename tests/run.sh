#!/usr/bin/env bash
# The suites that need more than Rust: PostgreSQL, the page in Chromium, and the example bot.
# It needs Node 20, and installs the rest from Debian's packages, which takes root.
set -euo pipefail
cd "$(dirname "$0")/.."

missing=()
command -v chromium >/dev/null || missing+=(chromium fonts-dejavu-core)
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
if ((${#missing[@]})); then
  apt-get update --quiet=2
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet=2 "${missing[@]}"
fi
npm ci --no-audit --no-fund

# Each test starts a database of its own, on loopback.
cargo test --workspace --features rollbook-tests/postgres --test postgres
cargo build --workspace --bin rollbook --bin rollbook-server
npm test
