// What a user waits and pays for: engines and test suites.
import {
  APPROVES,
  BUILDS,
  finding,
  FIXES,
  makeWorld,
  OAH,
  PLAN,
  plans,
  prints,
  reviews,
  writes,
} from "../support/world.ts";
import { addFiles } from "./fixtures.ts";
import { median, timeOnce } from "./measure.ts";
import { inside, verdict } from "./rows.ts";

const SECONDS = { setup: 3, suite: 3, plan: 8, build: 4, review: 8, correction: 4 };

/**
 * The longest chain of steps that depend on each other. The builder needs the plan, set-up and the suite on the base.
 * A correction needs the review and the clean room. That can be set up while a worker works, so only its suite counts.
 */
function floorOf({ setup, suite, plan, build, review, correction }, corrections) {
  const round = Math.max(review, suite);
  return Math.max(plan, setup + suite) + build + round + corrections * (correction + round);
}

async function waitingRow(name, seconds, corrections = 0) {
  const { setup, suite, plan, build, review, correction } = seconds;
  const after = (time, turn) => `sleep ${time}; ${turn}`;
  await using world = makeWorld({
    config: `[worktree]\nsetup = "sleep ${setup}"`,
    standing: `sleep ${suite}`,
  });
  world.withBarrier().script({
    plan: [after(plan, plans())],
    initial: [after(build, BUILDS)],
    review: [...Array(corrections).fill(reviews(finding())), APPROVES].map((turn) => after(review, turn)),
    correction: Array(corrections).fill(after(correction, FIXES)),
  });
  const engines = plan + build + review + corrections * (correction + review);
  const floor = floorOf(seconds, corrections);
  const took = timeOnce([OAH, "run", "greet by name", "--yes"], inside(world)) / 1000;
  verdict(
    `ask to ready, ${name}`,
    `${took.toFixed(1)} s ${(took / engines).toFixed(2)} x`,
    `<= 1.1 x floor (${floor} s, ${(floor / engines).toFixed(2)} x)`,
    took <= 1.1 * floor,
  );
}

async function callsRow(name, target, turns, act) {
  await using world = makeWorld().script(turns);
  await act(world);
  const { length } = world.calls;
  verdict(`engine calls, ${name}`, world.calls.join(" "), `<= ${target}`, length <= target);
}

/** Runs a task with one correction, and lands it. Returns the times of both, and of `git status` around the run. */
async function oneOfMany(world, name) {
  const [file, gate] = [`src/${name}.sh`, PLAN.gates[0]];
  world.script({
    plan: [plans({ gates: [{ ...gate, check: `sh ${file} Ada` }] })],
    initial: [writes(file, 'echo "Hello, $1!"\n')],
    review: [reviews(finding({ path: file })), APPROVES],
    correction: [writes(file, 'echo "Hello, ${1:-world}!"\n')],
  });
  const looks = () => Array.from({ length: 3 }, () => timeOnce(["git", "status"], inside(world)));
  const before = looks();
  const run = timeOnce([OAH, "run", "greet by name", "--task", name, "--yes"], inside(world));
  const git = median([...before, ...looks()]);
  (await world.land(name)).ok();
  world.sh("git pull -q && sleep 1 && git status --short");
  return { run, git };
}

export const BENCHES = {
  "waiting": async () => {
    await waitingRow("beside the engines' time", SECONDS);
    await waitingRow("with one correction", SECONDS, 1);
    await waitingRow("a suite longer than the review", { ...SECONDS, suite: 12 });
  },
  "calls": async () => {
    const run = async (world) => (await world.run()).ok();
    await callsRow("a plain task", 3, { plan: [plans()], initial: [BUILDS], review: [APPROVES] }, run);
    const gates = [{
      title: "It greets",
      check: "sh src/hi.sh",
      expect: "Hello!",
      covers: ["AC1"],
      kind: "keeps",
    }];
    await callsRow("a refactor", 3, {
      plan: [plans({ gates })],
      initial: [writes("src/hi.sh", 'word=Hello\necho "$word!"\n')],
      review: [APPROVES],
    }, run);
    await callsRow("work already done", 2, { plan: [plans()], review: [APPROVES] }, async (world) => {
      world.sh(`git switch -qc mine && ${BUILDS} && git commit -qam 'Greet by name'`);
      (await world.oah("adopt", "--task", "t", "--yes")).ok();
    });
    const blocked = { plan: [plans()], initial: [prints("Blocked: which name?")] };
    await callsRow("none after a blocked builder", 2, blocked, async (world) => {
      (await world.run()).refused("OAH_WORKER_BLOCKED");
    });
  },
  "run large": async () => {
    // Each task mends a script of its own, as the small row's does.
    const names = ["first", "second", "third", "fourth"];
    const files = Object.fromEntries(names.map((name) => [`src/${name}.sh`, 'echo "Hello!"\n']));
    await using world = makeWorld({ standing: "sh src/hi.sh", files }).withBarrier();
    addFiles(world, 50_000, "main");
    await oneOfMany(world, names[0]);
    const later = [];
    for (const name of names.slice(1)) later.push(await oneOfMany(world, name));
    const [run, git] = ["run", "git"].map((key) => median(later.map((each) => each[key])));
    verdict(
      "run, one correction, 50,000 files, later tasks",
      `${run.toFixed(0)} ms ${(run / git).toFixed(1)} x`,
      `<= 50 x git status (${git.toFixed(0)} ms)`,
      run <= 50 * git,
    );
    (await world.oah("clean")).ok();
  },
};
