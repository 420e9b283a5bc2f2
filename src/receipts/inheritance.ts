// Takes what another clone's receipt states into a task, so that no paid call is made twice. No command is approved.
import { attestationKey } from "../gates/inputs.ts";
import type { Gate } from "../gates/ledger.ts";
import { type Evidence, standingGates } from "../gates/status.ts";
import { checked } from "../platform/errors.ts";
import type { Git } from "../platform/git.ts";
import { isWithin, recordsFolder } from "../platform/paths.ts";
import { among, capped, count, linesOf, sha256, shortSha } from "../platform/text.ts";
import { contentAt, wikiFolderIn } from "../task/content.ts";
import type { Round, TaskEvent } from "../task/events.ts";
import { recordKey } from "../task/record_state.ts";
import { isUsers } from "../task/review_state.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { keep } from "../worktree/origin.ts";
import { readReceipts } from "./notes.ts";
import { decidingReceipt, statedOf } from "./proof.ts";
import type { Receipt } from "./receipt.ts";
import { paperworkAt } from "./subject.ts";

/** How many commits others may have pushed on top of the last receipt. */
const MAX_COMMITS_BACK = 200;

/** The task's receipt on the newest commit of `head` that has one, and that `known` does not hold. */
export async function lastReceipt(
  git: Git,
  name: string | undefined,
  head: string,
  known: string[],
): Promise<Receipt | null> {
  const listing = await git.run([
    "rev-list",
    "--topo-order",
    `-${MAX_COMMITS_BACK}`,
    head,
    "--not",
    ...known,
    "--",
  ]);
  for (const commit of linesOf(listing).filter(Boolean)) {
    const { receipts } = await readReceipts(git, commit);
    const receipt = decidingReceipt(receipts.filter(({ task }) => task === (name ?? task)));
    if (receipt) return receipt;
  }
  return null;
}

/** The rounds and findings that go beyond this clone's. Where the two histories differ, this clone's stands. */
function reviewsFrom({ reviews }: Pick<TaskState, "reviews">, receipt: Receipt) {
  const continues = reviews.rounds.every(({ head }, index) => receipt.rounds[index]?.head === head);
  const isNew = ({ id }: { id: string }) => !reviews.findings.some((known) => known.id === id);
  const stated = continues ? receipt.findings.filter(isNew) : [];
  const findings = stated.map(({ fate, ...finding }) => (
    { ...finding, corrected: fate === "corrected", dismissed: fate === "dismissed" }
  ));
  const summary = `From ${receipt.by}'s receipt.`;
  const rounds = (continues ? receipt.rounds.slice(reviews.rounds.length) : []).map((round): Round => ({
    ...round,
    findings: findings.filter(({ id }) => round.findings.includes(id)),
    summary,
    panel: round.panel && { ...round.panel, votes: round.panel.votes.map((vote) => ({ ...vote, summary })) },
    reasons: round.outcome === "needs-decision"
      ? [`${receipt.by} left this round's findings undecided.`]
      : [],
    touchedChecks: [],
    reversed: [],
  }));
  const open = stated.filter(({ id, fate }) => fate === "open" && (rounds.length > 0 || isUsers(id)));
  return { rounds, findings, open: open.map(({ id }) => id) };
}

/** The task's page in the wiki stays oah's own, so that the commit needs no change and keeps its review. */
async function pageOf(git: Git, base: string, { head, page }: Receipt) {
  const change = (await git.changes(base, head)).find(({ path }) => path === page);
  const text = change && isWithin(recordsFolder(await wikiFolderIn(git, head)), change.path)
    ? await git.show(head, change.path)
    : null;
  return change && text !== null ? { ...change, digest: await sha256(text) } : null;
}

/** Reads what is needed from git, and returns the function that records it, for the caller's transaction. */
export async function inheritance(
  task: Task,
  { name, base, rules }: Pick<TaskState, "name" | "base" | "rules">,
  receipt: Receipt,
): Promise<() => void> {
  const { git, store } = task.session;
  const { head, by } = receipt;
  const [paperwork, standing, content, changes, page] = await Promise.all([
    checked(() => paperworkAt(git, head, name, receipt)),
    standingGates({ rules, base }),
    contentAt(git, head),
    git.changes(base, head),
    pageOf(git, base, receipt),
  ]);
  const settled = (state: string) =>
    [...paperwork.value?.gates ?? [], ...standing].flatMap((gate: Gate) => {
      const stated = statedOf(gate, receipt.gates);
      return stated?.state === state ? { gate, said: stated.said ?? "", by: stated.by ?? by } : [];
    });
  const [waived, attested] = [settled("waived"), settled("attested")];
  const keys = await Promise.all(attested.map(({ gate }) => attestationKey(name, gate, content)));
  const wasKept = among(receipt.kept);
  const kept = changes.filter(({ path }) => wasKept(path));
  return () => {
    const { state } = task;
    const reviewData = reviewsFrom(state, receipt);
    const isKnown = ({ verb, text }: { verb: string; text: string }) =>
      state.record.remarks.some((known) => known.verb === verb && known.text === text);
    const inherited: TaskEvent = {
      type: "inherited",
      from: by,
      ...reviewData,
      waivers: Object.fromEntries(
        waived.map(({ gate, said, by }) => [gate.digest, { ref: gate.ref, reason: said, by }]),
      ),
      onBase: Object.fromEntries(
        receipt.gates.flatMap(({ digest, on_base }) => on_base ? [[digest, on_base]] : []),
      ),
      remarks: receipt.remarks.flatMap(({ verb, ...rest }) =>
        verb === "Asked" || verb === "Waived" || isKnown({ verb, ...rest }) ? [] : { verb, ...rest }
      ),
      spend: receipt.spend,
      implemented: receipt.implemented,
    };
    task.record(inherited, { type: "kept", kept: keep(kept, head) });
    if (page) task.record({ type: "recorded", ...page, key: recordKey(task.state) });
    attested.forEach(({ said, by }, index) => {
      const evidence: Evidence = {
        type: "evidence",
        outcome: "passed",
        why: said,
        by,
        output: "",
        ms: 0,
        flaky: false,
      };
      store.append(evidence, { key: keys[index] });
    });
    const taken = [
      ...reviewData.rounds.length > 0 ? [count(reviewData.rounds.length, "review round")] : [],
      ...waived.map(({ gate }) => `the waiver of ${gate.ref}`),
      ...attested.map(({ gate }) => `the attestation of ${gate.ref}`),
      ...kept.map(({ path }) => `the change to ${path}`),
    ];
    if (taken.length === 0) return;
    task.notice(
      "OAH_TAKEN_OVER",
      `Taken on ${by}'s word, from the receipt for ${shortSha(head)}: ${capped(taken).join(", ")}.`,
    );
  };
}
