# Refuses while this worktree holds a lease, and scans for secrets. To remove: oah hooks uninstall git
if oah_program=$(command -v oah{{fallback}}); then
  oah_refs=$(cat)
  printf '%s\n' "$oah_refs" | "$oah_program" hook pre-push || exit
  # The rest of this script may read the same lines.
  [ -z "$oah_refs" ] || exec <<OAH_REFS
$oah_refs
OAH_REFS
else
  echo "oah is not on PATH, so this push is not checked." >&2
fi
