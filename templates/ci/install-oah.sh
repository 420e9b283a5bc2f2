mkdir -p "$RUNNER_TEMP/oah-release" && cd "$RUNNER_TEMP/oah-release"
fetch() { curl -fsSL --proto-redir =https --retry 3 --max-time 300 -o "$1" "$OAH_RELEASE/$1"; }
listed() { tr -d '\r' <SHA256SUMS | awk -v name="$1" '$2 == name || $2 == "*" name { print $1; exit }'; }
fetch SHA256SUMS
archive=oah-linux-x64.tar.gz folder=oah
[ -n "$(listed "$archive")" ] || archive=oah-portable-linux-x64.tar.gz folder=oah/bin
[ -n "$(listed "$archive")" ] || { echo "::error::SHA256SUMS lists no oah for linux-x64."; exit 1; }
fetch "$archive"
echo "$(listed "$archive")  $archive" | sha256sum --check --strict ||
  { echo "::error::$archive does not match SHA256SUMS."; exit 1; }
tar -xzf "$archive"
[ "$("$folder/oah" --version)" = "oah $OAH_VERSION" ] ||
  { echo "::error::That release is not oah $OAH_VERSION."; exit 1; }
echo "$PWD/$folder" >>"$GITHUB_PATH"
