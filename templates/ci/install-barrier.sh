sudo apt-get update -qq
sudo apt-get install -qq --yes --no-install-recommends bubblewrap
# Ubuntu otherwise denies bubblewrap, and Codex's own sandbox, the user namespaces that they need.
sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
