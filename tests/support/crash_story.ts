// One task from `oah run` to `git pull`, which must end the same however often oah is killed on the way. It has
// init's uncommitted files, set-up with packages that are kept, a planner that scribbles, a check that litters, a gate repair, a review fix,
// and a commit hook that adds a line each time.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  countRefUpdates,
  eventsOf,
  killAt,
  killInRefUpdate,
  launch,
  linesIn,
  SLEEPER,
  sleepersOf,
  withSleepers,
} from "./crash.ts";
import { APPROVES, finding, makeWorld, plans, put, reviews, World } from "./world.ts";

const CALLS = ["plan", "build", "repair", "review 1", "fix", "review 2"];
export const RUN = ["run", "greet by name", "--task", "t", "--yes", "--json"];

/** It goes by the state of the files, so it can be called any number of times. It logs each call and edit. */
const ENGINE = `brief=$(cat)
# Like Claude Code and Codex, it does nothing without a prompt.
[ -n "$brief" ] || exit 2
${SLEEPER}
called() { echo "$1" >>"$WORLD/called"; }
edit() { grep -qsxF "$2" "$1" || { echo "$2" >"$1" && echo "$1: $2" >>"$WORLD/edits"; }; }
case $OAH_STAGE:$brief in
  plan:*) called plan; echo idea >notes.txt; ${plans()} ;;
  initial:*) called build; edit src/names.txt Ada; edit src/hi.sh 'echo "Hello $1"' ;;
  correction:*"An empty name"*) called fix; edit src/hi.sh 'echo "Hello, \${1:-world}!"' ;;
  correction:*) called repair; edit src/hi.sh 'echo "Hello, $1!"' ;;
  review:*) if grep -q world src/hi.sh; then called "review 2"; ${APPROVES}
    else called "review 1"; ${reviews(finding())}; fi ;;
esac
`;

const CONFIG = `[stages]
plan = "builder"
initial = "builder"
review = "critic"
correction = "critic"

[engines.builder]
command = ["sh", "-c", '. "$WORLD/story.sh"']

[engines.critic]
command = ["sh", "-c", '. "$WORLD/story.sh"']

[worktree]
setup = ["npm ci", "sh setup.sh"]
copy = [".env"]
`;

/** What every world of the story is a copy of. */
export async function makeTemplate() {
  const world = makeWorld({
    config: null,
    files: {
      "setup.sh": `${SLEEPER}\nmkdir -p deps && echo installed >deps/lib\n`,
      "suite.sh":
        `${SLEEPER}\necho ran >>report.txt && grep -q installed deps/lib && grep -q whole node_modules/a && grep -q PORT .env\n`,
      ".gitignore": "dist\nnode_modules\n",
    },
  });
  (await world.oah("init", "--yes")).ok();
  (await world.oah("status")).ok();
  world.write(".oah/config.toml", CONFIG);
  world.write(".oah/GATES.md", "- [ ] S1: The suite passes\n  CHECK: sh suite.sh\n");
  world.write(".env", "PORT=1\n");
  world.write(".git/hooks/pre-commit", "#!/bin/sh\necho stamp >>src/stamps && git add src/stamps\n", 0o755);
  countRefUpdates(world);
  world.sh("git config core.logAllRefUpdates true", world.remote);
  // A real remote does not die with oah's process group.
  if (Deno.build.os === "linux") {
    world.sh("git config remote.origin.receivepack '/usr/bin/setsid git receive-pack'");
  }
  return world;
}

/** A zone in which it is about noon, so that every copy's page in the wiki has the same date. */
const NOON_ZONE = `Etc/GMT${new Date().getUTCHours() < 12 ? "" : "+"}${new Date().getUTCHours() - 12}`;

/** `folder` takes the place of the world's own for the repository and oah's worktrees. */
export function copyOf(template, folder = null) {
  const world = withSleepers(new World());
  world.env.TZ = NOON_ZONE;
  if (folder) Object.assign(world, { repo: join(folder, "repo") }).env.OAH_DATA_DIR = join(folder, "data");
  put(join(world.root, "story.sh"), ENGINE);
  // A stand-in, which a kill can catch half way.
  put(
    join(world.bin, "npm"),
    "#!/bin/sh\nmkdir -p node_modules; echo half >node_modules/a; sleep 0.02; echo whole >node_modules/a\n",
    0o755,
  );
  world.sh(
    `mkdir -p '${world.repo}'; cp -R '${template.repo}/.' '${world.repo}'; cp -R '${template.remote}' '${world.remote}'
     git -C '${world.repo}' config remote.origin.url '${world.remote}'`,
    world.root,
  );
  return world;
}

export const landing = (
  head,
) => ["land", "t", "--confirm", head, "--accept-unverified-ci", "local", "--json"];

/** What a user would type next: `run` again only if the task never came to exist. */
export const goOn = (world) =>
  eventsOf(world).some(({ type }) => type === "opened") ? ["resume", "t", "--json"] : RUN;

/** The label of the call that has begun and whose answer is not on record, also where the disk had no room for it. */
export function callInFlight(world) {
  const events = eventsOf(world);
  const [before, last] = [{}, ...events.filter(({ type }) => type.startsWith("call-"))].slice(-2);
  const hadNoRoom = events.at(-1)?.refusal?.code === "OAH_IO_FAILED" &&
    last?.end?.failure?.kind === "interrupted";
  return (hadNoRoom ? before : last)?.call?.label;
}

/**
 * Takes the task to its landing. `attempt(args, phase)` runs one oah command, and may kill it or mark it `failed`. After a killed
 * landing, `resumes` says whether `oah resume` comes before `oah land` is typed again.
 */
export async function play(world, attempt, resumes = false) {
  const inFlight = [];
  const finish = async (phase, next) => {
    for (let tries = 0;; tries++, inFlight.push(callInFlight(world))) {
      if (tries > 0 && phase === "land" && resumes) {
        const wasClosed = eventsOf(world).some(({ type }) => type === "closed");
        const resumed = await world.oah("resume", "t");
        wasClosed ? resumed.refused("OAH_TASK_CLOSED") : resumed.ok();
      }
      const result = await attempt(next(), phase);
      if (result.killed || result.failed) continue;
      assert.equal(result.code, 0, result.story);
      return JSON.parse(result.stdout);
    }
  };
  const ready = await finish("run", () => goOn(world));
  assert.equal(ready.code, "OAH_READY");
  await finish("land", () => landing(ready.head));
  return outcomeOf(world, ready.head, inFlight);
}

/** Checks what must hold of any run, and returns what must be the same for all. */
export function outcomeOf(world, head, inFlight) {
  const called = linesIn(world, "called");
  assert.deepEqual([...new Set(called)], CALLS);
  for (const call of CALLS) {
    const allowed = 1 + inFlight.filter((label) => label?.startsWith(call)).length;
    assert.ok(
      called.filter((each) => each === call).length <= allowed,
      `${call} was paid for again: ${called}`,
    );
  }
  const edits = linesIn(world, "edits");
  assert.deepEqual(edits, [...new Set(edits)], "an edit was lost, and had to be made again");
  assert.deepEqual(sleepersOf(world), [], "processes were left");
  const events = eventsOf(world);
  assert.deepEqual(
    events.filter(({ type }) => type === "adopted"),
    [],
    "something passed for a person's work",
  );
  assert.deepEqual(events.filter(({ type }) => type === "closed").map(({ ending }) => ending.head), [head]);
  const updates = linesIn(world, "remote.git/logs/refs/heads/main");
  assert.deepEqual(updates.map((line) => line.split(" ")[1]), [head], "the remote moves once");
  const [pulled, ...rest] = world.sh(
    "git pull -q --ff-only; git rev-parse HEAD; git status --porcelain; git log --format='%T %B'; git ls-files",
  ).split("\n");
  assert.equal(pulled, head);
  return rest.join("\n");
}

/** The story with nothing in its way: its outcome, its events, its ref updates, and how long each command took. */
export async function undisturbed(template) {
  await using world = copyOf(template);
  const ms = {};
  let refUpdates;
  const outcome = await play(world, async (args, phase) => {
    const startedAt = performance.now();
    const result = await launch(world, args).done;
    ms[phase] = performance.now() - startedAt;
    refUpdates = linesIn(world, "ref-updates").length;
    return result;
  });
  assert.match(
    outcome,
    /^\w{40} Greet by name\n\n.*\n\n.*\n\nOah-Task: t\nAgent-Engine: builder\nAgent-Engine: critic\n\n/,
  );
  assert.equal(outcome.match(/^Oah-Task:/gm).length, 1);
  assert.doesNotMatch(outcome, /notes\.txt|report\.txt|deps\/|\.env/);
  assert.equal(world.sh("cat src/stamps .oah/config.toml"), `stamp\nstamp\n${CONFIG.trim()}`);
  return { outcome, ms, refUpdates, events: eventsOf(world) };
}

/**
 * Finds one event of the undisturbed story again, by how many of its type came before it. Steps run side by side, so
 * the order of the others is not fixed.
 */
function conditionFor(events, index) {
  const { type } = events[index];
  const earlier = events.slice(0, index).filter((each) => each.type === type).length;
  return `NEW.type = '${type}' AND (SELECT count(*) FROM events WHERE id < NEW.id AND type = '${type}') >= ${earlier}`;
}

/** How many of these a run records depends on what ends first. */
const VARIES = ["spawned", "progress", "room-used", "check-ended"];

/** A job that kills oah at each of these events in turn. They must lie far apart. */
export function killsAtEvents(template, { events, outcome }, indexes, whom, hits = { count: 0 }) {
  const name = `${whom} killed at ${
    indexes.map((index) => `${events[index].id} ${events[index].type}`).join(", ")
  }`;
  return [name, async () => {
    await using world = copyOf(template);
    const ahead = [...indexes];
    const attempt = async (args) => {
      if (ahead.length === 0) return await launch(world, args).done;
      const result = await killAt(world, args, conditionFor(events, ahead[0]), whom);
      if (result.killed) ahead.shift();
      return result;
    };
    assert.equal(await play(world, attempt, indexes[0] % 4 < 2), outcome);
    assert.ok(ahead.length === 0 || VARIES.includes(events[ahead[0]].type), `event ${ahead[0]} never came`);
    hits.count += indexes.length - ahead.length;
  }];
}

/** A job that kills oah's group while its git holds the locks of the `n`th ref update. */
export function killsInGit(template, { outcome }, n) {
  return [`group killed in ref update ${n}`, async () => {
    await using world = copyOf(template);
    let kills = 0;
    const attempt = async (args) => {
      const result = await killInRefUpdate(world, args, n);
      kills += result.killed;
      return result;
    };
    assert.deepEqual([await play(world, attempt, n % 2 === 0), kills], [outcome, 1]);
  }];
}

/** A job that kills the run, its resumes and the landing after random delays, and counts the kills that hit. */
export function killsAtRandom(template, { ms, outcome }, random, hits) {
  const delays = (count, longest) => Array.from({ length: count }, () => Math.round(random() * longest));
  const ahead = { run: delays(6, ms.run / 2), land: delays(2, ms.land) };
  const whom = random() < 0.5 ? "process" : "group";
  const resumes = random() < 0.5;
  return [`${whom} killed after ${JSON.stringify(ahead)} ms`, async () => {
    await using world = copyOf(template);
    // So that the making of the store can be hit too.
    world.sh("rm -r .git/oah/state.db* .git/oah/locks");
    const attempt = async (args, phase) => {
      const job = launch(world, args);
      const timer = ahead[phase].length > 0
        ? setTimeout(() => job.kill(whom), ahead[phase].shift())
        : undefined;
      const result = await job.done;
      clearTimeout(timer);
      if (result.killed) hits[phase]++;
      return result;
    };
    assert.equal(await play(world, attempt, resumes), outcome);
  }];
}
