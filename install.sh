#!/usr/bin/env bash
# Installs or upgrades oah on macOS and Linux. Works in bash 3.2.
set -euo pipefail

REPOSITORY='@OAH_REPOSITORY_URL@'
DENO_VERSION=2.9.6
PATH_MARK='# added by the oah installer'

usage() {
  cat <<'END'
Usage: install.sh [flags]
  --version X.Y.Z     That release, in place of the latest
  --prefix DIR        Gives DIR/bin/oah (default: ~/.local)
  --from URL|DIR      A folder that holds a release's files
  --source [GIT_URL]  Build from source, with Deno or npx (the default inside a clone)
  --dry-run           Say what would be done, and change nothing
  --skip-tools        Do not offer to install git, the engines or gh
  --yes               Agree to the PATH line and to the missing tools
END
}

say() { printf '%s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null 2>&1; }
has_terminal() { [ -t 2 ] && (: </dev/tty) 2>/dev/null; }

# fail EXIT CODE MESSAGE NEXT
fail() {
  say "$2: $3"
  say "Next: $4"
  exit "$1"
}
misuse() { fail 2 OAH_USAGE "$1" "install.sh --help"; }

agrees() {
  [ -z "$yes" ] || return 0
  has_terminal || return 1
  printf '%s [Y/n] ' "$1" >&2
  local answer
  read -r answer </dev/tty || return 1
  case $answer in '' | [Yy]*) return 0 ;; *) return 1 ;; esac
}

read_flags() {
  version='' prefix='' from='' source='' git_url='' dry_run='' skip_tools='' yes=''
  while [ $# -gt 0 ]; do
    case $1 in
      --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
      --version | --prefix | --from)
        case ${2:-} in '' | --*) misuse "$1 needs a value." ;; esac
        case $1 in --version) version=${2#v} ;; --prefix) prefix=$2 ;; *) from=${2%/} ;; esac
        shift
        ;;
      --source)
        source=1
        case ${2:-} in '' | --*) ;; *) git_url=$2 && shift ;; esac
        ;;
      --dry-run) dry_run=1 ;;
      --skip-tools) skip_tools=1 ;;
      --yes | -y) yes=1 ;;
      --help | -h) usage && exit 0 ;;
      *) misuse "There is no flag $1." ;;
    esac
    shift
  done
  case $version in *[!0-9A-Za-z.-]*) misuse "$version is not a version." ;; esac
  [ -z "$from" ] || [ -z "$source" ] || misuse "Give --from or --source, not both."
  [ -n "${HOME:-}" ] || fail 69 OAH_HOME_MISSING "HOME is not set." "Set HOME."
  case ${prefix:=$HOME/.local} in
    /*) ;;
    \~ | \~/*) prefix=$HOME${prefix#\~} ;;
    *) prefix=$PWD/$prefix ;;
  esac
  prefix=${prefix%/}
}

unsupported() { fail 69 OAH_INSTALL_UNSUPPORTED "$1" "$2"; }

pick_target() {
  local system machine platforms="oah runs on macOS 13 or later, Linux with glibc, and Windows."
  system=$(uname -s) machine=$(uname -m)
  case $system in
    Darwin)
      [ "$(sw_vers -productVersion | cut -d. -f1)" -ge 13 ] || unsupported "This macOS is too old." "$platforms"
      # Under Rosetta, uname names the processor that is imitated.
      [ "$(sysctl -n sysctl.proc_translated 2>/dev/null || :)" != 1 ] || machine=arm64
      target=darwin
      ;;
    Linux)
      case $(ldd --version 2>&1 || :) in *musl*) unsupported "This Linux has musl, not glibc." "$platforms" ;; esac
      target=linux
      ;;
    MINGW* | MSYS* | CYGWIN*) unsupported "This installer is not for Windows." "Run install.ps1 in PowerShell." ;;
    *) unsupported "There is no oah for $system." "$platforms" ;;
  esac
  case $machine in
    x86_64 | amd64) target=$target-x64 ;;
    arm64 | aarch64) target=$target-arm64 ;;
    *) unsupported "There is no oah for $machine processors." "Use an x64 or arm64 machine." ;;
  esac
}

# Sets one of from, git_url and clone.
pick_origin() {
  local here=''
  clone=''
  [ -z "$from$git_url" ] || return 0
  [ ! -f "${BASH_SOURCE[0]:-}" ] || here=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
  if [ -f "$here/scripts/package.ts" ] && [ -f "$here/src/platform/version.ts" ]; then
    clone=$here
  elif [ "${REPOSITORY#http}" = "$REPOSITORY" ]; then
    misuse "This copy of the installer names no release. Give --from URL|DIR or --source GIT_URL."
  elif [ -n "$source" ]; then
    git_url=$REPOSITORY
  elif [ -n "$version" ]; then
    from=$REPOSITORY/releases/download/v$version
  else
    from=$REPOSITORY/releases/latest/download
  fi
}

build_from_source() {
  local deno=(deno) next="See the output above."
  if [ -n "$git_url" ]; then
    clone=$work/source
    git clone --quiet ${version:+--branch "v$version"} -- "$git_url" "$clone" </dev/null ||
      fail 69 OAH_INSTALL_DOWNLOAD_FAILED "The source could not be cloned." "$next"
  fi
  case $(deno --version 2>/dev/null || :) in
    "deno $DENO_VERSION "*) ;;
    *)
      has npx || fail 69 OAH_INSTALL_BUILD_FAILED "Building needs Deno $DENO_VERSION, or Node's npx." "Install one."
      deno=(npx -y "deno@$DENO_VERSION")
      ;;
  esac
  from=$work/built
  (cd "$clone" && "${deno[@]}" task --quiet package --out "$from" </dev/null >&2) ||
    fail 69 OAH_INSTALL_BUILD_FAILED "The build failed." "$next"
}

fetch() {
  case $from in
    http://*@*) false ;;
    # The checksums come the same way as the archive, so that way must not be open to tampering.
    https://* | http://127.0.0.1[:/]* | http://localhost[:/]*)
      if has curl; then
        curl -fsSL --proto-redir '=https' --connect-timeout 30 --speed-time 60 -o "$work/$1" "$from/$1"
      else
        wget -q -T 60 -t 1 -O "$work/$1" "$from/$1"
      fi
      ;;
    *://*) misuse "--from takes a folder or an https address." ;;
    *) cp -- "$from/$1" "$work/$1" ;;
  esac || fail 69 OAH_INSTALL_DOWNLOAD_FAILED "$from/$1 could not be fetched whole. Nothing was installed." \
    "Check the address and the connection, then run the installer again."
}

listed_sum() { tr -d '\r' <"$work/SHA256SUMS" | awk -v name="$1" '$2 == name || $2 == "*" name { print tolower($1); exit }'; }
actual_sum() { if has sha256sum; then sha256sum; else shasum -a 256; fi <"$1" | cut -d' ' -f1; }

# Leaves the release in $work/oah. Nothing is unpacked before its checksum is known to be right.
fetch_verified() {
  local archive=oah-$target.tar.gz
  fetch SHA256SUMS
  [ -n "$(listed_sum "$archive")" ] || archive=oah-portable-$target.tar.gz
  [ -n "$(listed_sum "$archive")" ] ||
    unsupported "$from/SHA256SUMS lists no oah for $target." "Check the address, or build it with --source."
  fetch "$archive"
  [ "$(actual_sum "$work/$archive")" = "$(listed_sum "$archive")" ] ||
    fail 1 OAH_INSTALL_CHECKSUM "$archive does not match SHA256SUMS. Nothing was installed." \
      "Run the installer again. If it still fails, do not use that file."
  say "Verified $archive"
  tar -xzf "$work/$archive" --no-same-owner -C "$work" ||
    fail 69 OAH_IO_FAILED "$archive could not be unpacked." "Check the free space in $prefix."
}

check_that_it_starts() {
  local program=$work/oah/oah
  [ -f "$program" ] || program=$work/oah/bin/oah
  found=$("$program" --version </dev/null) ||
    unsupported "This oah does not start here. Nothing was installed." "See the output above."
  [ -z "$version" ] || [ "$found" = "oah $version" ] ||
    fail 1 OAH_INSTALL_WRONG_VERSION "That is $found, not $version. Nothing was installed." "Check --version and --from."
}

# Chunks are named by their content, so renaming main.js switches versions in one step. The last version's
# chunks stay for the runs that are under way.
place_portable() {
  local home=$prefix/lib/oah new=$work/oah file
  mkdir -p "$home/bin" "$home/lib"
  (cd "$new/lib" && printf '%s\n' *) >"$work/files.txt"
  for file in "$new"/lib/*; do [ "${file##*/}" = main.js ] || mv -f "$file" "$home/lib/"; done
  mv -f "$new/bin/oah" "$home/bin/"
  mv -f "$new/lib/main.js" "$home/lib/"
  ln -s ../lib/oah/bin/oah "$work/link"
  mv -f "$work/link" "$prefix/bin/oah"
  [ "$(cat "$work/files.txt")" != "$(cat "$home/files.txt" 2>/dev/null)" ] || return 0
  for file in "$home"/lib/*; do
    grep -qsFx -- "${file##*/}" "$work/files.txt" "$home/files.txt" || rm -f "$file"
  done
  mv -f "$work/files.txt" "$home/"
}

place() {
  # Not in share/oah: under the default prefix, that is the folder of the user's worktrees.
  mkdir -p "$prefix/lib/oah"
  mv -f "$work/oah/LICENSE" "$work/oah/THIRD_PARTY_NOTICES.md" "$prefix/lib/oah/"
  if [ -f "$work/oah/oah" ]; then mv -f "$work/oah/oah" "$prefix/bin/oah"; else place_portable; fi
}

# An interactive shell takes the terminal for itself, and the questions after it could not be answered.
without_terminal() {
  if has setsid; then
    setsid "$@"
  elif has perl; then
    perl -MPOSIX -e 'setsid; exec @ARGV' "$@"
  else
    "$@"
  fi
}

# What `oah` is in a shell that starts as a new terminal's does, without this one's PATH.
found_by_new_terminal() {
  local flags=(-i)
  case $target in darwin-*) flags=(-l -i) ;; esac
  case $shell in */fish) flags=(-l) ;; */bash | */zsh) ;; *) flags=(-l) ;; esac
  # shellcheck disable=SC2016
  without_terminal env -i HOME="$HOME" USER="${USER:-}" TERM=dumb PATH=/usr/local/bin:/usr/bin:/bin \
    ${ZDOTDIR:+"ZDOTDIR=$ZDOTDIR"} "$shell" "${flags[@]}" \
    -c 'echo; /bin/sh -c '\''echo "oah=$(command -v oah)"'\''; exit' </dev/null 2>/dev/null |
    sed -n 's/^oah=//p' | tail -n 1
}

startup_file() {
  local name
  case $shell:$target in
    */zsh:*) echo "${ZDOTDIR:-$HOME}/.zshrc" ;;
    */fish:*) echo "$HOME/.config/fish/conf.d/oah.fish" ;;
    */bash:linux-*) echo "$HOME/.bashrc" ;;
    */bash:*)
      # A login bash reads only the first of these that exists.
      for name in .bash_profile .bash_login .profile; do [ ! -f "$HOME/$name" ] || break; done
      echo "$HOME/$name"
      ;;
    *) echo "$HOME/.profile" ;;
  esac
}

ensure_on_path() {
  local shell=${SHELL:-/bin/sh} file line quoted
  [ ! "$(found_by_new_terminal)" -ef "$prefix/bin/oah" ] || return 0
  file=$(startup_file)
  quoted="'$(printf '%s' "$prefix/bin" | sed "s/'/'\\\\''/g")'"
  case $shell in
    */fish) line="set -gx PATH $quoted \$PATH $PATH_MARK" ;;
    *) line="export PATH=$quoted:\"\$PATH\" $PATH_MARK" ;;
  esac
  if ! grep -qsFx -- "$line" "$file" && agrees "Put $prefix/bin on your PATH, in $file?"; then
    { [ -z "$(tail -c 1 "$file" 2>/dev/null)" ] || line=$'\n'$line; } &&
      mkdir -p "${file%/*}" && printf '%s\n' "$line" >>"$file" && say "Added a line to $file" || :
  fi
  if [ "$(found_by_new_terminal)" -ef "$prefix/bin/oah" ]; then
    say "A new terminal finds oah."
  else
    say "OAH_INSTALL_NOT_ON_PATH: A new terminal will not find this oah. End $file with:"
    say "  ${line#$'\n'}"
  fi
}

run_doctor() {
  local flags=(doctor) input=/dev/null
  [ -n "$skip_tools" ] || flags=(doctor --install ${yes:+--yes})
  ! has_terminal || input=/dev/tty
  # Outside any project, whose config could name other programs to start.
  (cd / && PATH=$prefix/bin:$PATH "$prefix/bin/oah" "${flags[@]}" <"$input") ||
    say "oah is installed, but needs what is named above before it can work on a task."
}

main() {
  read_flags "$@"
  pick_target
  pick_origin
  if [ -n "$dry_run" ]; then
    say "Would ${from:+download and verify oah for $target from }${from:-build oah from $git_url$clone}"
    say "Would install it as $prefix/bin/oah, see that a new terminal finds it, and run oah doctor."
    return
  fi
  [ ! -d "$prefix/bin/oah" ] || fail 69 OAH_IO_FAILED "$prefix/bin/oah is a folder." "Move it, or give another --prefix."
  # Inside the prefix, so that installing is a rename.
  { mkdir -p "$prefix/bin" && work=$(mktemp -d "$prefix/bin/.oah-install.XXXXXX"); } ||
    fail 69 OAH_IO_FAILED "$prefix cannot be written to." "Give a --prefix that is yours. oah needs no admin rights."
  trap 'rm -rf "$work"' EXIT
  [ -n "$from" ] || build_from_source
  fetch_verified
  check_that_it_starts
  place
  say "Installed $found as $prefix/bin/oah"
  ensure_on_path
  run_doctor
  say 'Next, in a new terminal: oah demo; or in your project: oah init, then oah run "what you want"'
}

# Last, so that a download of this script that was cut off runs nothing.
main "$@"
