# An issue that cannot be read fails this job, but does not hold up the others.
status=0
oah factory --list --label="$FACTORY_LABEL" --json >"$RUNNER_TEMP/issues.json" || status=$?
echo "issues=$(jq -c '(.due // [])[:256]' "$RUNNER_TEMP/issues.json")" >>"$GITHUB_OUTPUT"
exit "$status"
