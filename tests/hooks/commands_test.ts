import assert from "node:assert/strict";
import * as fc from "fast-check";
import { ruleOnScript } from "../../src/workflow/guard/commands.ts";
import { forAll, textFrom } from "../support/unit.ts";

const CALLERS = {
  worker: { engine: "claude", env: { OAH_WORKER: "1" } },
  claude: { engine: "claude", env: {} },
  codex: { engine: "codex", env: {} },
};

function verdict(who, script) {
  const { deny, ask } = ruleOnScript({ ...CALLERS[who], session: "s", subagent: null, site: null }, script);
  return deny?.code ?? (ask ? "ask" : "none");
}

const lines = (text) => text.trim().split("\n").map((line) => line.trim());

const NOT_FOR_WORKERS = lines(`
  git push
  git -C ../other -c a.b=c push --force origin HEAD:main
  /usr/bin/git --no-pager push
  git stash
  git stash pop
  git subtree push --prefix a origin b`);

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
    ["a push or a stash is denied to a worker alone", NOT_FOR_WORKERS, [
      "OAH_WORKER_REFUSED",
      "none",
      "none",
    ]],
    ["the user's commands reach the user", THE_USERS, ["OAH_WORKER_REFUSED", "ask", "OAH_USER_MUST_CONFIRM"]],
    ["an interactive program is denied", INTERACTIVE, Array(3).fill("OAH_INTERACTIVE")],
  ]
) {
  Deno.test(`${what}, however a script starts it`, async () => {
    const check = (script) =>
      assert.deepEqual(Object.keys(CALLERS).map((who) => verdict(who, script)), expected, script);
    commands.forEach(check);
    await forAll(100, scriptsOf(commands), check);
  });
}

Deno.test("reads, batch forms and commands that are only mentioned pass", async () => {
  const passes = (script) => {
    for (const who of Object.keys(CALLERS)) assert.equal(verdict(who, script), "none", `${who}: ${script}`);
  };
  HARMLESS.forEach(passes);
  await forAll(100, scriptsOf(HARMLESS), passes);
  for (const command of [...NOT_FOR_WORKERS, ...THE_USERS, ...INTERACTIVE]) {
    passes(`cat >notes.md <<'END'\n${command}\nEND\n# ${command}\necho ${quoted(command)}`);
  }
});

Deno.test("substitutions, pipes into a shell and here-documents for one are looked into", () => {
  for (
    const script of ['echo "$(git push)"', "echo `git push`", "echo git push | sh", "sh <<END\ngit push\nEND"]
  ) {
    assert.equal(verdict("worker", script), "OAH_WORKER_REFUSED", script);
  }
});

Deno.test("Codex is given the command for the user, quoted as it was meant", () => {
  const { deny } = ruleOnScript(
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
