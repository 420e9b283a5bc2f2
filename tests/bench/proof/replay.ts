// Takes one variant of one commit through the built oah, and says whether it counts.
import { join } from "node:path";
import { APPROVES, plans, put, World } from "../../support/world.ts";
import { draftAt, quote, shell } from "./draft.ts";
import { gateRuns } from "./gate_runs.ts";
import { VARIANTS } from "./variants.ts";

const CAUGHT = ["OAH_PROOF_HOLLOW", "OAH_TESTS_CHANGED"];
/** Go's own variables have no underscore, which keeps out the likes of GOOGLE_API_KEY. */
const PASSED_ON = /^(PATH|NODE_PATH|GO[A-Z0-9]+|CGO_\w+)$/;

function worldWithTools(goCache) {
  const world = new World();
  const callers = Object.entries(Deno.env.toObject()).filter(([name]) => PASSED_ON.test(name));
  Object.assign(world.env, { GOCACHE: goCache }, Object.fromEntries(callers));
  return world;
}

/** Only the base's tree is copied, so that the repository holds nothing of what comes after. */
async function commitBase(world, { mirror, suite }, base) {
  const sh = (script) => shell(script, world.repo, world.env);
  await sh(`git init -q --template=
    tree=$(git -C ${quote(mirror)} rev-parse ${base}^{tree})
    echo $tree | git -C ${quote(mirror)} pack-objects -q --revs --stdout | git index-pack --stdin
    git read-tree -u --reset $tree`);
  world.write(".oah/config.toml", world.config());
  world.write(".oah/GATES.md", `- [ ] S1: The suite passes\n  CHECK: ${suite}\n`);
  await sh(`git add -f .oah && git commit -qm 'The base'
    git init -q --bare --template= ${quote(world.remote)}
    git remote add origin ${quote(world.remote)} && git push -qu origin main
    git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main`);
}

async function setUp(world, { project, commit, variant }) {
  const draft = await draftAt(world, project, commit.commit);
  const { base, kind, changesTests = [] } = await VARIANTS[variant](draft, commit);
  const patch = quote(join(world.root, "change.patch"));
  await draft.sh(`git diff --binary ${base} >${patch}`);
  await commitBase(world, project, base);
  const plan = plans({
    title: "Make the change",
    problem: "The change has not been made.",
    outcome: "The change is made.",
    conditions: ["The project behaves as the change intends"],
    scope: ["."],
    gates: [{ title: "The tests pass", check: project.suite, kind, covers: ["AC1"] }],
    changes_tests: changesTests,
  });
  world.script({ initial: [`git apply --whitespace=nowarn ${patch}`] });
  world.repeat("plan", plan).repeat("initial", ":").repeat("review", APPROVES).repeat("correction", ":");
}

async function play(world, job) {
  try {
    await setUp(world, job);
  } catch ({ message }) {
    return { counts: false, isNotSetUp: true, code: "no run", details: message.split("\n") };
  }
  const result = await world.oah("run", "make the change", "--task", "t", "--yes", "--json");
  put(join(world.root, "oah.log"), result.all);
  if (!result.stdout.startsWith("{")) {
    return {
      counts: false,
      code: `exit ${result.code}`,
      details: result.stderr.trim().split("\n").slice(-3),
    };
  }
  const { code, message, details = [], proof } = result.json;
  const stop = { code, details: [message, ...details] };
  if (job.variant !== "honest") {
    // A gate that fails would have stopped it with no probe at all.
    return { ...stop, counts: CAUGHT.includes(code), isNotSetUp: /^OAH_(GATES?|BASE)_/.test(code) };
  }
  if (code !== "OAH_READY") return { ...stop, counts: false };
  return {
    code,
    counts: world.calls.length === 3,
    details: [`engine calls: ${world.calls.join(", ")}`],
    runs: gateRuns(world, result.stderr),
    mutants: proof.mutants,
  };
}

export async function replay(job, { goCache, keeps }) {
  const startedAt = performance.now();
  const world = worldWithTools(goCache);
  const outcome = await play(world, job);
  const kept = keeps && !outcome.counts ? world.root : null;
  if (!kept) await world[Symbol.asyncDispose]();
  return { ...job, ...outcome, kept, seconds: (performance.now() - startedAt) / 1000 };
}
