// One awkward text in every place where text comes in, and a look at every place where it goes out.
import assert from "node:assert/strict";
import { join } from "node:path";
import { shellWord } from "../../src/platform/shell_words.ts";
import { assertOnlyText, SHELL, TEXT } from "../support/awkward.ts";
import {
  APPROVES,
  BUILDS,
  exists,
  finding,
  FIXES,
  makeWorld,
  PLAN,
  plans,
  prints,
  reviews,
  writes,
} from "../support/world.ts";

/** What git allows in the name of a branch or a remote. */
const NAME = "a;touch${IFS}$WORLD/ran;'\"<b>&한";
const PATH = `-${TEXT.replace(/[/:]/g, "_").slice(0, 230)}`;

/** A world whose remote and default branch are both called `name`. It passes for a GitHub runner. */
function worldOf(name) {
  const world = makeWorld();
  Object.assign(world.env, { NAME: name, GITHUB_ACTIONS: "true" });
  world.sh('git branch -m main "$NAME" && git remote rename origin "$NAME" && git push -qu "$NAME" "$NAME"');
  world.sh('git symbolic-ref HEAD "refs/heads/$NAME" && git branch -qD main', world.remote);
  world.sh('git remote set-head "$NAME" "$NAME"');
  return world;
}

const nextIn = ({ all }) => /^Next: (.*)/m.exec(all)[1];

Deno.test("awkward text goes through the whole loop, and stays text", async () => {
  await using world = worldOf(NAME);
  const gates = [{ ...PLAN.gates[0], title: TEXT, check: 'cat "$WORLD/text"; sh src/hi.sh Ada' }];
  world.write(join(world.root, "text"), TEXT);
  world.script({
    plan: [
      plans({ title: TEXT, problem: TEXT, outcome: TEXT, conditions: [TEXT], constraints: [TEXT], gates }),
    ],
    initial: [`${BUILDS}; ${writes(`src/${PATH}`, TEXT)}; ${writes(`./${PATH}`, TEXT)}; ${prints(TEXT)}`],
    review: [reviews(finding({ title: TEXT, detail: TEXT, path: `src/${PATH}` })), APPROVES, APPROVES],
    correction: [`${FIXES}; ${prints(TEXT)}`, "echo >>src/hi.sh"],
  });
  const oah = async (...words) => {
    const result = await world.oah(...words);
    assertOnlyText(result);
    return result;
  };

  for (const name of ["--upload-pack=a", SHELL, "a'b", "a\x1b[2Jb"]) {
    (await oah("run", "greet", `--task=${name}`)).refused("OAH_TASK_NAME_INVALID", 2);
  }
  (await oah("run", "greet", `--base=--output=${world.root}/ran`)).refused("OAH_BASE_INVALID");
  (await oah("run", "--task", "t", "--yes", "--", TEXT)).refused("OAH_SCOPE_EXCEEDED");
  (await oah("answer", "t", "undo")).ok();
  (await oah("fix", "--task", "t", "--", TEXT)).ok();
  for (const stage of ["plan", "correction"]) assert.ok(world.brief(stage).includes(SHELL), stage);

  for (
    const words of [
      ["status"],
      ["status", "t"],
      ["log", "t"],
      ["review", "summary"],
      ["intent", "show"],
      ["gates", "status"],
      ["impact"],
      ["lessons"],
    ]
  ) {
    (await oah(...words)).ok();
    assert.ok((await oah(...words, "--json")).json.ok);
  }
  const { json: { path } } = (await oah("report", "t", "--json")).ok();
  assert.match(world.read(path), /&#60;script&#62;alert/);
  assert.doesNotMatch(world.read(path), /<script>alert|<img src=x|<b>&|[^\P{Cc}\n\t]/u);

  const { head } = await world.status();
  const landed = (await oah("land", "t", "--confirm", head, "--accept-unverified-ci", `No CI ${TEXT}`)).ok();
  assert.equal(world.sh("git rev-parse HEAD", world.remote), head);
  assert.doesNotMatch(world.sh("git log --format=%B", world.remote), /[^\P{Cc}\n]/u);
  assert.match(world.sh("git log -1 --format=%s", world.remote), /closes 7 skip ci/);
  world.sh(nextIn(landed));
  assert.equal(world.read(`src/${PATH}`), TEXT);
  (await oah("wiki", "search", "--", TEXT)).ok();
  (await oah("clean")).ok();
  assert.match((await oah("doctor")).all, /intact/);
  assert.ok(!exists(join(world.root, "ran")));
});

Deno.test("a command that oah prints does what it says, whatever the branch and the remote are called", async () => {
  await using world = worldOf(NAME);
  world.script({ plan: [plans()] });
  world.sh('git update-ref -d "refs/heads/$NAME"', world.remote);
  world.sh(nextIn((await world.run()).refused("OAH_REMOTE_EMPTY", 69)));

  world.sh('git switch -qc "x$NAME"');
  await world.oah("run", "greet", "--task", "t", "--here");
  world.sh("git switch -qc other");
  const next = nextIn((await world.oah("resume", "t")).refused("OAH_BRANCH_CHANGED"));
  world.sh(next.replace(/ && oah resume t$/, ""));
  assert.equal(world.sh("git branch --show-current"), `x${NAME}`);
  assert.ok(!exists(join(world.root, "ran")));

  for (const word of [TEXT, NAME, "", "=ls", "a\\'\nb"]) {
    assert.doesNotMatch(shellWord(word), /\p{Cc}/u);
    world.write(join(world.root, "say"), `printf '<%s>' ${shellWord(word)}`);
    assert.equal(world.sh('sh "$WORLD/say"'), `<${word}>`);
  }
});
