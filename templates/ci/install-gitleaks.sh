mkdir -p "$RUNNER_TEMP/gitleaks" && cd "$RUNNER_TEMP/gitleaks"
curl -fsSL --proto-redir =https --retry 3 --max-time 300 -o gitleaks.tar.gz "$GITLEAKS_URL"
echo "$GITLEAKS_SHA256  gitleaks.tar.gz" | sha256sum --check --strict ||
  { echo "::error::gitleaks does not match its pinned checksum."; exit 1; }
tar -xzf gitleaks.tar.gz gitleaks
echo "$PWD" >>"$GITHUB_PATH"
