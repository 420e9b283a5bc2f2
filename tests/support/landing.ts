// What the review and landing tests share.
import assert from "node:assert/strict";
import { join } from "node:path";
import { APPROVES, BUILDS, makeWorld, plans, put } from "./world.ts";

export const EXCEPT_CI = ["--accept-unverified-ci", "local remote"];

/** A world whose task `t` will be planned and built as usual, and then play `turns`. */
export function scriptedWorld(turns, options = {}) {
  return makeWorld(options).script({ plan: [plans()], initial: [BUILDS], ...turns });
}

/** A world whose task `t` is ready, with what the run reported as `ready`, which spares a call of `status`. */
export async function readyTask(options = {}) {
  const world = scriptedWorld({ review: [APPROVES] }, options);
  return Object.assign(world, { ready: (await world.run("--json")).ok().json });
}

export const landAt = (world, head, ...rest) =>
  world.oah("land", "t", "--confirm", head, ...EXCEPT_CI, ...rest);

export const callsAt = (world, stage) => world.calls.filter((each) => each === stage).length;

/** A correction that changes the code, so that there is something new to review. */
export const edits = (note) => `echo '# ${note}' >>src/hi.sh`;

/** A shell script that can be run, at a path relative to the repository unless absolute. */
export const program = (world, path, text) => world.write(path, `#!/bin/sh\n${text}\n`, 0o755);

/** The landing lines of a `--json` result, by name. */
export const linesIn = (result) => Object.fromEntries(result.json.checks.map((line) => [line.name, line]));

/** Confirms `head`, and asserts that exactly the named lines stop it, and that the remote stays as it was. */
export async function assertBlocked(world, head, code, names, options = {}) {
  const before = world.remoteHead;
  const result = await landAt(world, head, "--json", options);
  result.refused(code);
  assert.deepEqual(
    result.json.checks.filter((line) => line.code).map((line) => line.name),
    names,
    result.all,
  );
  assert.equal(world.remoteHead, before);
  return result;
}

/**
 * Makes the remote pass for one on GitHub, though git still reaches the folder, and puts a stand-in for gh on
 * PATH. Returns a function that sets the one check run, named `test`, of a commit.
 */
export function standInForGh(world) {
  const url = "https://github.invalid/team/hi.git";
  world.env.GH_HOST = "github.invalid";
  world.sh(`git remote set-url origin ${url} && git config "url.${world.remote}.insteadOf" ${url}`);
  program(
    world,
    join(world.bin, "gh"),
    `for word; do case $word in *repos/* | graphql) path=$word ;; esac; done
printf 'HTTP/2.0 200 OK\\nContent-Type: application/json\\r\\n\\r\\n'
case $path in
  graphql) echo '{"data":{"repository":{"pullRequests":{"nodes":[]}}}}' ;;
  */rules/branches/*) echo '[]' ;;
  */branches/*) echo '{"protected":false}' ;;
  */check-runs*) sha=\${path#*commits/}; echo "{\\"check_runs\\":[$(cat "$WORLD/ci/\${sha%%/*}" 2>/dev/null)]}" ;;
  */status*) echo '{"state":"pending","statuses":[]}' ;;
  */actions/runs*) echo '{"workflow_runs":[]}' ;;
  *) echo "the stand-in does not know $path" >&2; exit 1 ;;
esac`,
  );
  return (head, status, conclusion = null) =>
    put(join(world.root, "ci", head), JSON.stringify({ name: "test", head_sha: head, status, conclusion }));
}
