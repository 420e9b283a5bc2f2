# The token is this command's alone: no code of the branch finds it in git's config.
login=$(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)
# As a pattern, so that a repository without receipts is no error.
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraheader" \
  GIT_CONFIG_VALUE_0="AUTHORIZATION: basic $login" \
  git fetch --quiet --no-tags origin '+refs/notes/oah*:refs/notes/oah*'
