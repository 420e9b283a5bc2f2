# In ~/.zshrc, after compinit: eval "$(oah completions zsh)"
_oah() {
  local -a found
  found=(${(f)"$(oah __complete "${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"})
  found=("${(@)found/$'\t'/:}")
  (( $#found )) && _describe oah found || _files
}
compdef _oah oah
