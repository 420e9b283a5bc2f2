#!/bin/sh
# A command engine with no model behind it. It plays all four stages of one task, "greet by name".
set -e
cat >/dev/null # the brief

case $OAH_STAGE in
  plan)
    cat <<'PLAN'
{"title": "Greet by name",
 "problem": "greet.sh always greets the world.",
 "outcome": "greet.sh greets the person whose name it is given.",
 "conditions": ["sh greet.sh Ada prints Hello, Ada!"],
 "constraints": ["Without a name it still greets the world."],
 "scope": ["greet.sh", "test.sh"],
 "gates": [{"title": "Ada is greeted", "check": "sh greet.sh Ada", "expect": "Hello, Ada!", "covers": ["AC1"]}]}
PLAN
    ;;
  initial)
    # A slip that the checks do not catch: ${1-world} keeps an empty name.
    printf '%s\n' '#!/bin/sh' 'echo "Hello, ${1-world}!"' >greet.sh
    echo 'expect "$(sh greet.sh Ada)" "Hello, Ada!"' >>test.sh
    echo "greet.sh now takes a name."
    ;;
  review)
    # It tries the code that it was given, so the finding is there only while the fault is.
    findings=
    if [ "$(sh greet.sh "")" != "Hello, world!" ]; then
      findings='{"severity": "P1", "title": "An empty name prints Hello, !", "path": "greet.sh", "line": 2,
        "detail": "An empty argument counts as a name. Treat it as a missing one.",
        "in_scope": true, "fix_kind": "local", "repeats": null}'
    fi
    token=$(sed -n '$s/^oah-token: //p' "$OAH_DIFF")
    printf '{"token": "%s", "summary": "Tried an empty name.", "confidence": 1, "findings": [%s]}\n' "$token" "$findings"
    ;;
  correction)
    printf '%s\n' '#!/bin/sh' 'echo "Hello, ${1:-world}!"' >greet.sh
    echo 'expect "$(sh greet.sh "")" "Hello, world!"' >>test.sh
    echo "R1-F1: an empty name now greets the world, and a test holds that."
    ;;
esac
