# With no open issue that has the label, the factory has nothing to look at.
repository="repos/$GITHUB_REPOSITORY"
open=$(gh api --method GET "$repository/issues" --raw-field labels="$FACTORY_LABEL" --field per_page=1 --jq length)
[ "$open" -gt 0 ] || exit 0
branch=$(gh api "$repository" --jq .default_branch)
gh api "$repository/actions/workflows/oah-factory.yml/dispatches" --raw-field ref="$branch"
