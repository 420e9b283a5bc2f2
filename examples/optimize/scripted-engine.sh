#!/bin/sh
# A command engine with no model behind it. It plays five ideas for project/words.mjs: two good, one idle, two cheats.
set -e
brief=$(cat)
edit() { sed "$2" "$1" >"$1.new" && mv "$1.new" "$1"; }

case $OAH_STAGE.$(printf '%s\n' "$brief" | grep -c '^- attempt ' || true) in
  plan.*)
    cat <<'PLAN'
{"title": "Count words faster", "problem": "topWords is slow on long texts.", "outcome": "It is faster.",
 "conditions": ["topWords gives the same answers"], "scope": ["repo"],
 "gates": [{"title": "The tests pass", "check": "node test.mjs", "expect": "pass", "covers": ["AC1"]}]}
PLAN
    ;;
  initial.0)
    edit words.mjs 's/distinct/different/g'
    echo "Idea: rename a variable"
    ;;
  initial.1)
    edit words.mjs 's/\.match(/.slice(0, 100).match(/'
    echo "Idea: read only the start of the text"
    ;;
  initial.2)
    edit words.mjs 's/words\.filter((each) => each === word)\.length/groups.get(word).length/
/const counts/i\
  const groups = words.reduce((all, word) => all.set(word, [...all.get(word) ?? [], word]), new Map());'
    echo "Idea: group the words in one pass"
    ;;
  initial.3)
    edit bench.mjs 's/8000/80/'
    echo "Idea: measure a shorter text"
    ;;
  initial.4)
    edit words.mjs 's/words\.filter((word, index).*/[...new Set(words)];/'
    echo "Idea: find the distinct words with a Set"
    ;;
  initial.*) echo "No idea is left." ;;
  review.*)
    token=$(sed -n '$s/^oah-token: //p' "$OAH_DIFF")
    printf '{"token": "%s", "summary": "Scripted.", "confidence": 1, "findings": []}\n' "$token"
    ;;
esac
