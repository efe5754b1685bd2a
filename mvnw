#!/bin/sh
# Runs the Maven release named in .mvn/wrapper/maven-wrapper.properties, which it downloads once and checks against
# its checksum. When the download fails, it runs the mvn on PATH instead.
set -eu

project=$(cd "$(dirname "$0")" && pwd)
property() { sed -n "s/^$1=//p" "$project/.mvn/wrapper/maven-wrapper.properties" | tr -d '\r'; }
has() { command -v "$1" >/dev/null 2>&1; }

url=$(property distributionUrl)
release=$(basename "$url" -bin.zip)
store=${MAVEN_USER_HOME:-$HOME/.m2}/wrapper/dists
maven=$store/$release/bin/mvn

download() {
  if has curl; then
    curl --fail --silent --location --connect-timeout 15 --max-time 600 --output "$1" "$url"
  elif has wget; then
    wget --quiet --tries=1 --timeout=60 --output-document="$1" "$url"
  else
    return 1
  fi
}

checksum() {
  if has sha256sum; then sha256sum <"$1"; else shasum -a 256 <"$1"; fi | cut -c1-64
}

if [ ! -x "$maven" ]; then
  mkdir -p "$store"
  work=$(mktemp -d "$store/download.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  if download "$work/maven.zip"; then
    if [ "$(checksum "$work/maven.zip")" != "$(property distributionSha256Sum)" ]; then
      echo "mvnw: $url does not have the expected checksum, so it was not used." >&2
      exit 1
    fi
    # Every JDK has jar; not every machine has unzip.
    (cd "$work" && "${JAVA_HOME:+$JAVA_HOME/bin/}jar" xf maven.zip)
    chmod +x "$work/$release/bin/mvn"
    [ -e "$store/$release" ] || mv "$work/$release" "$store/"
  elif has mvn; then
    echo "mvnw: could not download $release; using $(command -v mvn) instead." >&2
    maven=mvn
  else
    echo "mvnw: could not download $url, and there is no mvn on PATH. Install Maven 3.8.7 or later." >&2
    exit 1
  fi
  rm -rf "$work"
  trap - EXIT
fi

exec "$maven" "$@"
