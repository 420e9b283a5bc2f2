# A runner has no SSH key.
git config --global --replace-all "url.$GITHUB_SERVER_URL/.insteadOf" "git@${GITHUB_SERVER_URL#*://}:"
git config --global --add "url.$GITHUB_SERVER_URL/.insteadOf" "ssh://git@${GITHUB_SERVER_URL#*://}/"
git submodule update --init --recursive
