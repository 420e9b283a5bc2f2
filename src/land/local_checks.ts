// The landing checks that need no GitHub.
import { isShared, teammateConflict } from "../leases/holding.ts";
import { allLeases, leaseConflict } from "../leases/lease.ts";
import type { Facts } from "../loop/facts.ts";
import { proofSummary } from "../loop/proof.ts";
import * as rules from "../loop/rules.ts";
import { describeIndependence } from "../loop/summary.ts";
import { advise, oah } from "../platform/advice.ts";
import { checked, type Refusal } from "../platform/errors.ts";
import { ledgerFile, packetFile } from "../platform/paths.ts";
import { targetName } from "../platform/remote.ts";
import { inTurn, shellWord } from "../platform/shell_words.ts";
import { capped, linesOf, shortSha } from "../platform/text.ts";
import { tallyOf } from "../proof/verdict.ts";
import { describeLeaks, exemptionFile, scanForSecrets } from "../scan/scan.ts";
import { isCarried, showScope } from "../task/scope.ts";
import type { Task } from "../task/task.ts";
import { type Line, line, skipped } from "./line.ts";

export async function leaseLine(task: Task, { state, snapshot, now }: Facts, offline = false): Promise<Line> {
  const why = state.lease
    ? "still holds its lease"
    : state.finishedAt !== snapshot.head
    ? "has not finished at this commit"
    : null;
  const unfinished: Refusal | null = why === null ? null : {
    code: "OAH_LAND_LEASE_OPEN",
    message: `${state.name} ${why}.`,
    next: oah`${state.request === null ? "finish" : "resume"} ${state.name}`,
  };
  const here = unfinished ?? leaseConflict(state.name, state.scope, allLeases(task.session), now);
  if (here || !isShared(state)) return line("lease", here, "finished, and its paths are free");
  const wasOffline = state.notices.some(({ code }) => code === "OAH_LEASE_OFFLINE");
  const past = wasOffline ? "; it worked --offline, without a shared lease" : "";
  if (offline) {
    // The fast-forward line blocks.
    return {
      ...line("lease", null, `teammates' leases were not asked (--offline)${past}`),
      state: "unverified",
    };
  }
  const { value, problem } = await checked(() => teammateConflict(task));
  const unasked = problem &&
    { ...problem, next: problem.code === "OAH_LEASES_UNREACHABLE" ? oah`land ${state.name}` : problem.next };
  return line("lease", unasked ?? value, `finished, and its paths are free in every clone${past}`);
}

export async function intentLine(task: Task, facts: Facts): Promise<Line> {
  const { state, snapshot, packet, ledger } = facts;
  const files = [[packetFile(state.name), packet.value?.text], [
    ledgerFile(state.name),
    ledger.value?.text,
  ]] as const;
  const committed = await Promise.all(files.map(([path]) => task.git.show(snapshot.head, path)));
  // One that git ignores travels in the receipt.
  const absent = files.find(([path, text], index) =>
    text !== undefined && (committed[index] !== null || snapshot.dirty.includes(path)) &&
    `${linesOf(committed[index] ?? "")}` !== `${linesOf(text)}`
  );
  const uncommitted: Refusal | null = absent
    ? {
      code: "OAH_LAND_DIRTY_TREE",
      message: `${absent[0]} is not committed as it stands.`,
      next: inTurn(`git add ${absent[0]}`, "git commit"),
    }
    : null;
  const note = `revision ${state.accepted?.revision} accepted, ${state.accepted?.digest.slice(0, 17)}`;
  return line("intent", rules.intentRule(facts) ?? uncommitted, note);
}

export function scopeLine(facts: Facts): Line {
  const { state, snapshot } = facts;
  const dirty: Refusal | null = snapshot.dirty.length === 0 ? null : {
    code: "OAH_LAND_DIRTY_TREE",
    message: `Not committed: ${capped(snapshot.dirty, 4).join(", ")}.`,
    next: oah`resume ${state.name}`,
  };
  return line(
    "scope",
    rules.checkoutRule(facts) ?? dirty ?? rules.scopeRule(facts),
    `within ${showScope(state.scope)}`,
  );
}

export function reviewLine(facts: Facts): Line {
  const { name, reviews } = facts.state;
  const last = reviews.rounds.at(-1);
  // Uncommitted edits are the scope line's matter; the review is of the commit.
  const approved = last &&
    rules.reviewOf({ ...facts, content: facts.snapshot.dirty.length > 0 ? last.content : facts.content }) ===
      "approved";
  if (approved) {
    return line(
      "review",
      null,
      `round ${last.round} by ${last.engine} found nothing serious, ${describeIndependence(last)}`,
    );
  }
  const message = `${shortSha(facts.snapshot.head)} has no review that approves it.`;
  return line("review", { code: "OAH_LAND_REVIEW_REQUIRED", message, next: oah`resume ${name}` }, "");
}

export function gatesLine(facts: Facts): Line {
  const problem = rules.gatesRule(facts);
  const isWaived = rules.gatesOf(facts).filter(({ state }) => state === "waived");
  const waived = isWaived.map(({ gate }) => gate.ref);
  const waivers = [...new Set(isWaived.map(({ gate }) => facts.state.waivers[gate.digest]?.by ?? "you"))];
  const note = `${rules.gatesOf(facts).length - waived.length} met${
    waived.length > 0 ? `; waived by ${waivers.join(" and ")}: ${waived.join(", ")}` : ""
  }; ${tallyOf(proofSummary(facts).conditions)}`;
  const next = oah`resume ${facts.state.name}`;
  return line(
    "gates",
    problem && { code: "OAH_LAND_GATES_UNMET", message: problem.message, details: problem.details, next },
    note,
  );
}

/** It informs, and never blocks. Where the target has moved, its files are the ones that will meet the change. */
export async function impactLine(
  task: Task,
  { state, snapshot, changes }: Facts,
  tip: string | null,
): Promise<Line> {
  const [{ impactOfChange }, { summarize }] = await Promise.all([
    import("../impact/impact.ts"),
    import("../impact/show.ts"),
  ]);
  const paths = changes.filter((each) => !isCarried(state, each)).map(({ path }) => path);
  const change = { task: state.name, base: state.base, tree: snapshot.head, paths };
  const seenFrom = tip && tip !== state.base && tip !== snapshot.head ? tip : undefined;
  const { value, problem } = await checked(() => impactOfChange(task.session, { ...change, seenFrom }));
  if (problem) return skipped("impact", problem.message);
  return line(
    "impact",
    null,
    `${seenFrom ? `on ${targetName(state.target)} as it is now: ` : ""}${summarize(value)}`,
  );
}

export async function forwardLine(task: Task, { state, snapshot }: Facts, tip: string): Promise<Line> {
  const name = targetName(state.target);
  const [hasArrived, descends] = await Promise.all([
    task.git.contains(tip, snapshot.head),
    task.git.contains(snapshot.head, tip),
  ]);
  if (hasArrived && snapshot.head !== state.base) {
    return line("fast-forward", null, `${name} has this commit already`);
  }
  const moved: Refusal | null = tip === state.base && descends ? null : {
    code: "OAH_LAND_BASE_MOVED",
    message: `${name} is now at ${shortSha(tip)}; the proof was made on ${shortSha(state.base)}.`,
    next: oah`sync ${state.name}`,
  };
  return line("fast-forward", moved, `${name} is still at ${shortSha(tip)}`);
}

export async function scanLine(task: Task, { state, snapshot }: Facts): Promise<Line> {
  const { value: scan, problem } = await checked(() =>
    scanForSecrets(task.session, { base: state.base, head: snapshot.head })
  );
  const reset = `git -C ${shellWord(state.worktree)} reset --soft ${shortSha(state.base)}`;
  const found: Refusal | null = !scan?.leaks.length ? null : {
    ...describeLeaks(scan),
    next: advise(
      oah`resume ${state.name}`.after(
        `Take it out of the history (${reset}), remove it from the files, then:`,
      ),
      oah`sync ${state.name}`.after(
        `If it is no secret, land an exemption first (${exemptionFile(scan)}), then:`,
      ),
    ),
  };
  return line("secret scan", problem ?? found, `${scan?.scanner} found nothing in any commit`);
}
