#!/bin/sh
# The git that oah's workers find first. All worktrees share one stash, one config and one set of
# branches, so it refuses to change those in the project's repository. Everything else passes through.
git=$OAH_GIT
if [ -z "$git" ]; then
  PATH=${PATH#*worker-bin:}
  exec git "$@"
fi

folder=. command= rest= value_for=
for word do
  if [ -n "$value_for" ]; then
    [ "$value_for" = -C ] && folder=$word
    value_for=
  elif [ -n "$command" ]; then
    rest="$rest $word"
  else
    case $word in
      -C | -c | --git-dir | --work-tree | --namespace) value_for=$word ;;
      -*) ;;
      *) command=$word ;;
    esac
  fi
done

read_operands() {
  set -f
  operands=0
  for word in $rest; do case $word in -*) ;; *) operands=$((operands + 1)) last=$word ;; esac; done
}

changes_shared_state() {
  case "$command$rest " in
    *" --help "* | *" -h "*) return 1 ;;
    "stash list "* | "stash show "* | "worktree list "*) return 1 ;;
    "stash "* | "switch "* | "rebase "* | "worktree "* | "update-ref "*) return 0 ;;
    "checkout -"[bB]" "* | "checkout "*" -"[bB]" "*) return 0 ;;
        "checkout - "*) return 0 ;;
    "checkout"*" -- "*) return 1 ;;
    "checkout "*)
      read_operands
      [ "$operands" = 1 ] && "$git" -C "$folder" rev-parse --verify --quiet "$last^{commit}" >/dev/null 2>&1 ;;
"remote add "* | "remote remove "* | "remote rm "* | "remote rename "* | "remote set-"*) return 0 ;;
    "branch"*" -"[dDmMfcC]" "* | "branch"*" --delete "* | "branch"*" --move "* | "branch"*" --force "*) return 0 ;;
    "tag"*" -"[df]" "* | "tag"*" --delete "* | "clean"*" -"*[xX]*) return 0 ;;
    "branch"*" --"[a-z]* | "branch"*" -"[alr]* | "tag"*" --"[lcp]* | "tag"*" -"[ln]*) return 1 ;;
    "branch "* | "tag "*)
      read_operands
      [ "$operands" -gt 0 ] ;;
    "config"*" --get"* | "config"*" --list "* | "config"*" -l "* | "config get "* | "config list "*) return 1 ;;
    "config"*" -f "* | "config"*" --file"*) return 1 ;;
    "config"*" --unset"* | "config"*" --"*"-section "*) return 0 ;;
    "config "*)
      read_operands
      [ "$operands" -gt 1 ] ;;
    *) return 1 ;;
  esac
}

if changes_shared_state &&
  [ "$("$git" -C "$folder" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)" -ef "$OAH_GIT_COMMON_DIR" ]; then
  echo "oah: workers may not run 'git $command' this way: the stash, config and branches are shared with the user." >&2
  exit 1
fi
exec "$git" "$@"
