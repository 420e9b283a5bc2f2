# In ~/.bashrc: eval "$(oah completions bash)"
_oah() {
  local IFS=$'\n'
  # shellcheck disable=SC2207
  COMPREPLY=($(oah __complete "${COMP_LINE:0:COMP_POINT}" 2>/dev/null | cut -f1))
}
complete -o default -F _oah oah
