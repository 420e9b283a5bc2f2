// What the write barrier and the safety net add to one call, timed around a program that does nothing.
import { writeRules } from "../../src/engines/barrier/rules.ts";
import { probeSystem } from "../../src/engines/barrier/system.ts";
import { openSession } from "../../src/platform/repository.ts";
import { Task } from "../../src/task/task.ts";
import { withNet } from "../../src/worktree/net/net.ts";
import { APPROVES, BUILDS, makeWorld, plans, put } from "../support/world.ts";
import { addFiles } from "./fixtures.ts";
import { interleaved, median, timeOnce } from "./measure.ts";
import { inside, row, timeEmpty } from "./rows.ts";

const ROUNDS = 15;

/** A ready task, beside a checkout in which the user has ten edited files and ten new ones. */
async function busyWorld(files) {
  const world = makeWorld().withBarrier().script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  addFiles(world, files, "main");
  (await world.run()).ok();
  for (let n = 0; n < 10; n++) {
    put(`${world.repo}/src/p${n}/m${n}/f${n}.js`, "// edited\n");
    put(`${world.repo}/notes/${n}.md`, `note ${n}\n`);
  }
  return world;
}

async function measure(files) {
  await using world = await busyWorld(files);
  const context = { ...inside(world), platform: Deno.build.os, signal: new AbortController().signal };
  const task = new Task(await openSession({ ...context, report() {} }), "t");
  const barrier = await probeSystem(task.session);
  if (barrier.gap) throw new Error(barrier.gap.why);
  const place = { cwd: task.state.worktree, edits: true, folders: [] };
  const [e, git, bare, confined] = interleaved(ROUNDS, [
    timeEmpty,
    () => timeOnce(["git", "status"], inside(world)),
    () => timeOnce(["/bin/sh", "-c", ":"], inside(world)),
    () => {
      const startedAt = performance.now();
      timeOnce([...barrier.wrap(writeRules(task, place)), "/bin/sh", "-c", ":"], inside(world));
      return performance.now() - startedAt;
    },
  ]);
  const size = `${files.toLocaleString("en")} files`;
  row(`the barrier around a call, ${size}`, confined - bare, e, e, `<= 1 E (E = ${e.toFixed(1)} ms)`);

  // Each round starts from nothing, as a command's first call does. Later ones reuse the look of the step before.
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const startedAt = performance.now();
    await withNet(task, { kind: "call", label: "a call", edits: true, confined: true }, async () => {});
    rounds.push(performance.now() - startedAt);
  }
  if (task.state.notices.some(({ code }) => code === "OAH_NET_FAILED")) throw new Error("The net failed.");
  const limit = 2 * e + 2 * git;
  const target = `<= 2 E + 2 x ${git.toFixed(0)} ms = ${limit.toFixed(0)} ms`;
  row(`the net under a call, ${size}`, median(rounds), e, limit, target);
  task.session.store.close();
}

export const BENCHES = {
  "safety": async () => {
    for (const files of [200, 50_000]) await measure(files);
  },
};
