import { parseLedger, withAttributes } from "../../gates/ledger.ts";
import type { Facts } from "../../loop/facts.ts";
import { ANY_LINE_ENDS } from "../../platform/git.ts";
import { ledgerFile, STANDING_FILE } from "../../platform/paths.ts";
import { readExactly, writeExactly } from "../../platform/settings_edit/user_file.ts";
import { editTree } from "../../platform/trees.ts";
import { contentOf } from "../../task/content.ts";
import type { Task } from "../../task/task.ts";
import { gapGate, standingBlob } from "./next.ts";
import { gapTitle, renderEntry, withEntry, withoutEntry } from "./standing_gate.ts";
import { GAP_GATE, standingIdOf } from "./state.ts";

/** The user's own check takes the place of the planner's. */
export async function setCheck(task: Task): Promise<void> {
  const { packet, ledger } = task.state.draft!;
  const { check, expect } = task.state.gap!.wanted!;
  const gate = (await parseLedger(ledger, ledgerFile(task.name), false)).find(({ id }) => id === GAP_GATE)!;
  const amended = withAttributes(ledger, gate, { CHECK: check, EXPECT: expect });
  task.record({ type: "drafted", packet, ledger: amended }, { type: "gap-check-set" });
}

/** The scope rule has passed, so the file on disk is the base's, or one that the user stands behind. */
export async function addStandingGate(task: Task, facts: Facts): Promise<void> {
  const { git } = task;
  const { worktree, gap, rules, base } = facts.state;
  const { gate } = gapGate(facts)!;
  const [id, path] = [standingIdOf(task.name), `${worktree}/${STANDING_FILE}`];
  const entry = renderEntry({ id, title: gapTitle(gap!.text), openedAt: gap!.openedAt }, gate.check!);
  const present = readExactly(path, STANDING_FILE);
  const text = withEntry(present, id, entry);
  await parseLedger(text, STANDING_FILE, true);
  // On record before it is on disk, so that after a crash it is not taken for a worker's edit.
  const blob = await git.run([...ANY_LINE_ENDS, "hash-object", "-w", "--stdin", `--path=${STANDING_FILE}`], {
    input: text,
  });
  const tree = await editTree(git, facts.snapshot.tree, [`100644 ${blob}\t${STANDING_FILE}`]);
  task.record({ type: "kept", kept: { [STANDING_FILE]: { blob, tree } } });
  writeExactly(path, text);
  // It goes in even where git ignores the folder.
  await git.run([...ANY_LINE_ENDS, "update-index", "--add", "--", STANDING_FILE]);
  const snapshot = await task.snapshot();
  const enshrined = {
    gate: gate.digest,
    entry,
    blob: standingBlob({ changes: await git.changes(base, snapshot.tree) }),
    alone: withoutEntry(text, id) === withoutEntry(rules.gates, id),
  };
  task.record({ type: "gap-enshrined", enshrined, content: await contentOf(git, snapshot) });
  if (text !== present) {
    task.session.report({ kind: "did", ok: true, text: `${GAP_GATE} stays as ${id} in ${STANDING_FILE}` });
  }
}

export async function mergeStanding(task: Task): Promise<void> {
  const { worktree, gap } = task.state;
  const theirs = await task.git.show("HEAD", STANDING_FILE);
  const text = withEntry(theirs, standingIdOf(task.name), gap!.standing!.entry);
  writeExactly(`${worktree}/${STANDING_FILE}`, text);
  await task.git.run([...ANY_LINE_ENDS, "update-index", "--add", "--", STANDING_FILE]);
}
