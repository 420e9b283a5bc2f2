import * as fc from "fast-check";
import assert from "node:assert/strict";
import { ruleOnScript } from "../../src/guard/commands.ts";
import { usersDecision } from "../../src/guard/users_only.ts";
import { forAll, textFrom } from "../support/unit.ts";

Deno.test("writing a workflow and approving a gap's check are the user's; looking is anyone's", () => {
  const isUsers = (line) => usersDecision({ program: "oah", args: line.split(" ") }) !== null;
  const users = ["ci init", "ci init --yes --dry-run=false", "gap add broke --yes"];
  const anyones = ["ci init --dry-run", "ci check", "gap add broke", "gap list", "policy explain"];
  assert.deepEqual([...users, ...anyones].filter(isUsers), users);
});

Deno.test("a flag that is the user's is so on every command that has it", () => {
  const isUsers = (line) => usersDecision({ program: "oah", args: line.split(" ") }) !== null;
  const users = [
    ...[
      "sync --offline",
      "gap add broke --offline",
      "resume --offline",
      "fix t --offline",
      "finish --offline",
    ],
    ...["resume --tries 500", "resume t --tries=500", "resume --maxGenerations 9", "sync --max-usd $MORE"],
    ...["review t --decision fine", "review round --extra-round", "land --check --push"],
  ];
  const anyones = [
    ...["sync", "status --offline", "preflight --offline", "land --check --offline", "report --offline"],
    ...[
      "run faster --optimize m --tries 500",
      "run x --max-calls 5",
      "resume --team 2",
      "review summary",
      "constructor",
    ],
  ];
  assert.deepEqual([...users, ...anyones].filter(isUsers), users);
});

const CALLERS = {
  worker: { engine: "claude", env: { OAH_WORKER: "1" } },
  claude: { engine: "claude", env: {} },
  codex: { engine: "codex", env: {} },
};

async function verdict(who, script) {
  const { deny, ask } = await ruleOnScript(
    { ...CALLERS[who], session: "s", subagent: null, site: null },
    script,
  );
  return deny?.code ?? (ask ? "ask" : "none");
}

const verdicts = (script) => Promise.all(Object.keys(CALLERS).map((who) => verdict(who, script)));

const lines = (text) => text.trim().split("\n").map((line) => line.trim());

const NOT_FOR_WORKERS = lines(`
  git push
  git -C ../other -c a.b=c push --force origin HEAD:main
  /usr/bin/git --no-pager push
  git stash
  git stash pop
  git subtree push --prefix a origin b
  git config user.name Ada
  git config --global --add safe.directory .
  git config set core.hooksPath none
  git config --unset core.hooksPath
  git switch main
  git checkout -b mine
  git branch mine
  git branch -D main
  git worktree add ../mine`);

const THE_USERS = lines(`
  oah intent accept t
  oah gates check --approve
  oah gates check t --approve=true
  oah gates waive G1 flaky
  oah gates attest t G2 seen
  oah review --decision go-on
  oah review round --decision=go-on
  oah run login --yes
  oah resume t --yes
  oah resume t --max-usd 500
  oah fix t --max-calls=900
  oah review --extra-round
  oah answer t yes
  oah land
  ./bin/oah land t --confirm abc
  oah land --check --push
  oah land --check --accept-unverified-ci none
  oah lessons forget placeholder`);

const INTERACTIVE = lines(`
  vim a.ts
  nano
  less README.md
  top
  python3
  node
  git rebase -i HEAD~3
  git add -p
  git commit
  git commit --amend
  git mergetool`);

const HARMLESS = lines(`
  cat README.md
  git log -p -- push
  git diff stash
  git stash list
  git stash show -p
  git push --help
  git config user.name
  git config get user.name
  git config --get-regexp alias x
  git config --type bool core.bare
  git config -f .gitmodules a.b c
  git checkout HEAD -- src
  git branch
  git branch --contains HEAD
  git worktree list
  oah run login --max-usd 5
  oah fix t "use a map"
  git commit -am "git push; vim a"
  git commit --amend --no-edit
  git add -- -p
  GIT_SEQUENCE_EDITOR=: git rebase -i --autosquash main
  grep -rn "oah land" docs
  echo git push
  command -v vim
  vim --version
  top -bn1
  python3 -c "print(1)"
  python3 script.py
  echo 1 | node
  sqlite3 a.db <schema.sql
  oah status
  oah land --check
  oah land --help
  oah gates check
  oah intent show accept
  oah run "say --yes"
  oah run -- --yes
  oah log t --message land`);

/** Ways in which a script starts a command. Each takes the command, and gives a script. */
const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const AROUND = [
  (script) => `cd src && ${script}`,
  (script) => `ls; ${script}\necho done`,
  (script) => `false || { ${script}\n}`,
  (script) => `( ${script}\n)`,
  (script) => `if true; then ${script}\nfi`,
  (script) => `for n in 1 2; do ${script}\ndone`,
  (script) => `bash -lc ${quoted(script)}`,
  (script) => `eval ${quoted(script)}`,
];
const BEFORE = ["", "A=1 ", "env -u B A=1 ", "sudo -u me ", "timeout -k 1 5 ", "nohup ", "command ", "time "];

const scriptsOf = (commands) =>
  fc.tuple(
    fc.constantFrom(...BEFORE),
    fc.constantFrom(...commands),
    fc.array(fc.constantFrom(...AROUND), { maxLength: 3 }),
  ).map(([before, command, ways]) => ways.reduce((script, way) => way(script), before + command));

for (
  const [what, commands, expected] of [
    ["a change to what worktrees share is denied to a worker alone", NOT_FOR_WORKERS, [
      "OAH_WORKER_REFUSED",
      "none",
      "none",
    ]],
    ["the user's commands reach the user", THE_USERS, ["OAH_WORKER_REFUSED", "ask", "OAH_USER_MUST_CONFIRM"]],
    ["an interactive program is denied", INTERACTIVE, Array(3).fill("OAH_INTERACTIVE")],
  ]
) {
  Deno.test(`${what}, however a script starts it`, async () => {
    const check = async (script) => assert.deepEqual(await verdicts(script), expected, script);
    for (const command of commands) await check(command);
    await forAll(100, scriptsOf(commands), check);
  });
}

Deno.test("reads, batch forms and commands that are only mentioned pass", async () => {
  const passes = async (script) => assert.deepEqual(await verdicts(script), Array(3).fill("none"), script);
  for (const command of HARMLESS) await passes(command);
  await forAll(100, scriptsOf(HARMLESS), passes);
  for (const command of [...NOT_FOR_WORKERS, ...THE_USERS, ...INTERACTIVE]) {
    await passes(`cat >notes.md <<'END'\n${command}\nEND\n# ${command}\necho ${quoted(command)}`);
  }
});

Deno.test("substitutions, pipes into a shell and here-documents for one are looked into", async () => {
  for (
    const script of ['echo "$(git push)"', "echo `git push`", "echo git push | sh", "sh <<END\ngit push\nEND"]
  ) {
    assert.equal(await verdict("worker", script), "OAH_WORKER_REFUSED", script);
  }
});

Deno.test("Codex is given the command for the user, quoted as it was meant", async () => {
  const { deny } = await ruleOnScript(
    { ...CALLERS.codex, site: null },
    `cd a && oah gates waive G1 "no $DB; later"`,
  );
  assert.match(deny.next, /own terminal: oah gates waive G1 'no \$DB; later'$/);
});

Deno.test("no text makes the reading of a script fail", () => {
  const words = [
    "git",
    " push",
    "$(",
    ")",
    "`",
    "'",
    '"',
    "<<E",
    "|",
    "&&",
    "sh -c ",
    "${",
    "((",
    "case ",
    "\\",
  ];
  return forAll(400, textFrom(words, 16), (script) => assert.ok(verdict("worker", script)));
});
