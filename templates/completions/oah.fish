# In ~/.config/fish/config.fish: oah completions fish | source
complete -c oah -k -a '(oah __complete (commandline -cp | string collect) 2>/dev/null)'
complete -c oah -f -n __fish_use_subcommand
