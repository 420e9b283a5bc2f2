import assert from "node:assert/strict";
import { APPROVES, plans, writes } from "./world.ts";

export const RECORDS = "docs/wiki/task-records";

/** A task's page as it is in a commit, with the items of its list. */
export function recordOf(world, commit, task = "t", folder = RECORDS) {
  const paths = world.sh(`git ls-tree -r --name-only ${commit} -- ${folder}`).split("\n")
    .filter((path) => path.endsWith(`-${task}.md`));
  assert.equal(paths.length, 1, `${task} has one page`);
  const text = world.sh(`git show ${commit}:${paths[0]}`);
  return { path: paths[0], text, lines: [...text.matchAll(/^- (.*)/gm)].map(([, line]) => line) };
}

/** Runs a second task, `u`, on other paths than the usual one. */
export function runFarewell(world, request = "say goodbye", plan = {}) {
  world.script({
    plan: [plans({
      ...{ title: "Say goodbye", problem: "Nobody is seen off.", outcome: "There is a farewell." },
      ...{ conditions: ["sh bye/bye.sh prints Bye"], scope: ["bye"] },
      gates: [{ title: "It says bye", check: "sh bye/bye.sh", expect: "Bye", covers: ["AC1"] }],
      ...plan,
    })],
    initial: [writes("bye/bye.sh", "echo Bye\n")],
    review: [APPROVES],
  });
  return world.oah("run", request, "--task", "u", "--yes");
}
