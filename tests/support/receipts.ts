// What the tests of receipts, `ci check` and takeovers share.
import { join } from "node:path";
import { put } from "./world.ts";

/** A valid receipt for `head`, of a finished task that one reviewer approved. */
export function receiptFor(head, changes = {}) {
  const [base, content, digest] = ["b".repeat(40), "c".repeat(64), `sha256:${"d".repeat(64)}`];
  const reviewer = { engine: "critic", model: null };
  const round = {
    round: 1,
    base,
    head,
    content,
    intent: digest,
    ...reviewer,
    independent: "yes",
    confidence: 0.9,
  };
  return {
    ...{ version: 1, task: "t", by: "Ada", target: "main", base, head, content },
    intent: { title: "Greet", revision: 1, digest, scope: ["src"] },
    ...{ kept: [], page: null, remarks: [], gates: [], findings: [], reviewers: [reviewer], flows: [] },
    rounds: [{ ...round, authors: ["builder"], outcome: "converged", findings: [] }],
    ...{ spend: { calls: 3, usd: 0, unpriced: 3 }, implemented: true, finished: true },
    ...changes,
  };
}

/** Another person's clone of the remote. Its result serves as the last argument of `world.oah`. */
export function cloneAs(world, name) {
  const cwd = join(world.root, name);
  world.sh(`git clone -q --template= -c user.name=${name} '${world.remote}' '${cwd}'`);
  return { cwd };
}

/** Pushes task `t` and its receipt. The remote is a folder, so landing stops at CI. */
export async function publish(world, options = {}) {
  (await world.oah("land", "t", "--check", "--push", options)).refused("OAH_LAND_CI_UNVERIFIED");
  return world.sh("git rev-parse oah/t", world.remote);
}

/** Commits `files` on a remote branch, which starts at `from`, with plain git. */
export function pushByHand(world, branch, files, from = branch) {
  const cwd = Deno.makeTempDirSync({ dir: world.root });
  world.sh(`git clone -q --template= -b ${from} '${world.remote}' .`, cwd);
  for (const [path, text] of Object.entries(files)) put(join(cwd, path), text);
  return world.sh(
    `git add -A && git commit -qm 'By hand' && git push -q origin HEAD:${branch} && git rev-parse HEAD`,
    cwd,
  );
}

export const receiptsOn = (world, sha) =>
  world.sh(`git notes --ref=oah show ${sha}`, world.remote).split("\n").map((line) => JSON.parse(line));

/** A job's surroundings, for an event. */
export function job(world, cwd, name, payload) {
  const folder = Deno.makeTempDirSync({ dir: world.root });
  const env = {
    GITHUB_ACTIONS: "true",
    GITHUB_EVENT_NAME: name,
    GITHUB_EVENT_PATH: put(join(folder, "event.json"), JSON.stringify(payload)),
    GITHUB_STEP_SUMMARY: put(join(folder, "summary"), ""),
    GITHUB_OUTPUT: put(join(folder, "output"), ""),
  };
  return { cwd, env };
}

/** What actions/checkout leaves by default for a pull request: one merge commit, detached, without its parents. */
export function pullRequestJob(world, head) {
  const base = world.remoteHead;
  const [merging, cwd] = [0, 1].map(() => Deno.makeTempDirSync({ dir: world.root }));
  world.sh(
    `git clone -q --template= '${world.remote}' . && git merge -q --no-ff --no-edit ${head}
    git push -qf origin HEAD:refs/pull/1/merge`,
    merging,
  );
  world.sh(
    `git init -q --template= && git remote add origin 'file://${world.remote}'
    git fetch -q --no-tags --depth=1 origin +refs/pull/1/merge:refs/remotes/pull/1/merge
    git checkout -q --detach refs/remotes/pull/1/merge`,
    cwd,
  );
  return job(world, cwd, "pull_request", { pull_request: { base: { sha: base }, head: { sha: head } } });
}

/** The names of the lines that block, in a `--json` result. */
export const blocking = (result) => result.json.checks.filter(({ code }) => code).map(({ name }) => name);
