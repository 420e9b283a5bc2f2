// GitHub takes a change to a workflow only from a token that has that right, which a workflow's own token never has.
import type { Refusal } from "../platform/errors.ts";
import type { Git, GitResult } from "../platform/git.ts";
import { OWN_IDENTITY, OWN_REF } from "../platform/remote.ts";
import { lastLines } from "../platform/text.ts";

export const WORKFLOWS = ".github/workflows";

/** Nothing starts it, and it does nothing. */
const INERT = "on: workflow_call\njobs: { none: { if: false, runs-on: none, steps: [{ run: ':' }] } }\n";

/** Null unless GitHub turned the push down for that. */
export function workflowRefusal({ ok, stderr }: GitResult): Refusal | null {
  if (ok || !/refusing to allow an? [\w ]{1,40} to create or update workflow/.test(stderr)) return null;
  return {
    code: "OAH_PUSH_WORKFLOWS_REFUSED",
    message: `The token that git pushes with may not change ${WORKFLOWS}.`,
    details: lastLines(stderr, 4),
  };
}

/**
 * Pushes an inert workflow to a branch of its own, and deletes that again. No API tells what a fine-grained token
 * may do, and git may not even use gh's token. A push that fails for another reason shows nothing.
 */
export async function probeWorkflowRight(
  git: Git,
  remote: string,
  branch: string,
  timeoutMs: number,
): Promise<Refusal | null> {
  // GitHub lets through a file that another branch has already.
  const blob = await git.run(["hash-object", "-w", "--stdin"], {
    input: `# ${crypto.randomUUID()}\n${INERT}`,
  });
  let tree = await git.run(["mktree"], { input: `100644 blob ${blob}\toah-probe.yml\n` });
  for (const folder of WORKFLOWS.split("/").reverse()) {
    tree = await git.run(["mktree"], { input: `040000 tree ${tree}\t${folder}\n` });
  }
  const subject = "See whether workflows may be pushed [skip ci]";
  const commit = await git.run(["commit-tree", "--no-gpg-sign", "-m", subject, tree], { env: OWN_IDENTITY });
  const push = (from: string) =>
    git.attempt([...OWN_REF.push, "--", remote, `${from}:refs/heads/${branch}`], { timeoutMs });
  const pushed = await push(`+${commit}`);
  if (pushed.ok) await push("");
  return workflowRefusal(pushed);
}
