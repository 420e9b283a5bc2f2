# git asks gh for the token each time, so it is in no file, and a process without GH_TOKEN has none.
git config --global credential.helper '!gh auth git-credential'
git config --global user.name 'github-actions[bot]'
git config --global user.email '41898282+github-actions[bot]@users.noreply.github.com'
