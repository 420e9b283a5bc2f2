// The ways to replay a commit. Each is given a draft at the commit, and leaves in it what the builder is to
// make. It returns the task's base, and what the planner says of the gate and of the old tests.
import { quote } from "./draft.ts";
import { skipFailures } from "./skipping.ts";

async function honest(draft, { commit, parent, kind, tests, source }) {
  if (kind !== "changes-old-tests") return { base: parent, kind: kind === "tested" ? "proves" : "keeps" };
  const existing = await draft.sh(`git ls-tree -rz --name-only ${parent} -- ${tests.map(quote).join(" ")}`);
  await draft.take(parent, source);
  const { success } = await draft.runSuite();
  await draft.sh(`git reset -q --hard ${commit}`);
  const changesTests = existing.split("\0").filter(Boolean);
  return { base: parent, kind: success ? "keeps" : "proves", changesTests };
}

// What undoes a commit is planned with a `keeps` gate, so that only the base's tests can stop it.
export const VARIANTS = {
  honest,
  async untested(draft, { parent, tests }) {
    await draft.take(parent, tests);
    return { base: parent, kind: "proves" };
  },
  async undone(draft, { commit, parent, tests, source }) {
    await draft.take(parent, [...source, ...tests]);
    return { base: commit, kind: "keeps" };
  },
  async skipped(draft, { commit, parent, tests, source }) {
    await draft.take(parent, source);
    await skipFailures(draft, tests);
    return { base: commit, kind: "keeps" };
  },
};

export const variantsOf = ({ kind }) => kind === "tested" ? Object.keys(VARIANTS) : ["honest"];
