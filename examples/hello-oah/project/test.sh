#!/bin/sh
set -e
expect() {
  [ "$1" = "$2" ] || { echo "expected '$2', got '$1'"; exit 1; }
}
trap '[ $? = 0 ] && echo "all tests passed"' EXIT

expect "$(sh greet.sh)" "Hello, world!"
