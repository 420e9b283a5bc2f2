# Reports the wiki links that this commit breaks. To remove: oah hooks uninstall git
if oah_program=$(command -v oah{{fallback}}); then
  "$oah_program" hook pre-commit || exit
fi
