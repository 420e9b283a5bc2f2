#!/bin/sh
echo "oah: workers here have no ${0##*/}, since there is no terminal (lesson interactive; see oah lessons)." >&2
exit 127
