import type { GateStatus } from "../gates/status.ts";
import { refuseWorker } from "../loop/control.ts";
import { type Facts, observeWork } from "../loop/facts.ts";
import { probesOf, proofSummary } from "../loop/proof.ts";
import { gatesOf, holdsWords, intentRule, reviewOf } from "../loop/rules.ts";
import { flowsForReceipt } from "../modes/browser/receipt.ts";
import { oah } from "../platform/advice.ts";
import { checked, refuse } from "../platform/errors.ts";
import { homeFolder, ledgerFile, packetFile } from "../platform/paths.ts";
import { withoutMachinePaths } from "../platform/privacy.ts";
import { startOf } from "../platform/section.ts";
import { capped } from "../platform/text.ts";
import { editTree, privateCommit } from "../platform/trees.ts";
import { type NotesRemote, pushReceipt } from "../receipts/notes.ts";
import { publishable } from "../receipts/publishable.ts";
import { MAX_DETAIL, type Receipt, RECEIPT_VERSION, type ReceiptGate } from "../receipts/receipt.ts";
import { describeLeak } from "../scan/leak.ts";
import { scanForSecrets } from "../scan/scan.ts";
import type { Round } from "../task/events.ts";
import { withRequest } from "../task/packet.ts";
import type { Vote } from "../task/panel.ts";
import { approversOf } from "../task/review_state.ts";
import { findOutOfScope } from "../task/scope.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { pushingGit } from "../worktree/target.ts";

const MAX_REMARKS = 30;
const MAX_TESTS = 100;
/** Of the user's own words, a receipt has room for this many characters. */
const MAX_REQUEST = 20_000;

type Clean = ReturnType<typeof publishable>;

function gateOf({ waivers, onBase }: TaskState, status: GateStatus, clean: Clean): ReceiptGate {
  const { gate, evidence } = status;
  const met = gate.check ? "met" : "attested";
  const state = status.state === "met" ? met : status.state === "waived" ? "waived" : "unmet";
  const said = state === "waived"
    ? waivers[gate.digest]!.reason
    : state === "attested"
    ? evidence!.why
    : null;
  return {
    id: gate.ref,
    title: clean(gate.title),
    digest: gate.digest,
    state,
    said: said === null ? null : clean(said),
    by: state === "waived" ? waivers[gate.digest]!.by : evidence?.by,
    on_base: onBase[gate.digest] ?? null,
    flaky: state === "met" && evidence!.flaky,
    known: state === "met" && status.isKnown ? evidence!.tests!.failed : undefined,
  };
}

function proofOf(facts: Facts, clean: Clean): Receipt["proof"] {
  const { conditions, removed_tests, skipped_tests, broken_tests } = proofSummary(facts);
  const names = (all: string[]) => all.slice(0, MAX_TESTS).map((name) => clean(name));
  return {
    conditions: conditions.map(({ id, shown, why }) => ({ id, shown, why: clean(why, 200) })),
    removed_tests: names(removed_tests),
    skipped_tests: names(skipped_tests),
    broken_tests: names(broken_tests),
    from: probesOf(facts)?.from ?? facts.state.base,
    fix: facts.state.proof.fix,
  };
}

function reviewsOf({ reviews }: TaskState, clean: Clean): Pick<Receipt, "rounds" | "findings"> {
  const reviewer = ({ engine, model, independent, confidence }: Round | Vote) => (
    { engine: clean(engine), model: model && clean(model), independent, confidence }
  );
  return {
    rounds: reviews.rounds.map((each) => {
      const { round, base, head, content, intent, outcome, panel } = each;
      return {
        round,
        base,
        head,
        content,
        intent,
        outcome,
        ...reviewer(each),
        panel: panel &&
          {
            ...panel,
            votes: panel.votes.map((vote) => ({
              ...reviewer(vote),
              seat: vote.seat,
              approves: vote.approves,
            })),
          },
        authors: each.authors.map((author) => clean(author)),
        findings: each.findings.map(({ id }) => id),
      };
    }),
    findings: reviews.findings.map((each) => {
      const { id, severity, in_scope, fix_kind, repeats } = each;
      const isOpen = reviews.open.includes(id);
      return {
        id,
        severity,
        in_scope,
        fix_kind,
        repeats,
        line: Number.isSafeInteger(each.line) && each.line! > 0 ? each.line : null,
        title: clean(each.title),
        // A pull request's findings quote CI's output, which no receipt holds.
        detail: isOpen && !each.id.startsWith("PR") ? clean(each.detail, MAX_DETAIL) : "",
        path: each.path && clean(each.path),
        reproduced: each.isReproduced,
        fate: isOpen ? "open" : each.dismissed ? "dismissed" : each.corrected ? "corrected" : "none",
      };
    }),
  };
}

/** What can be said of the task's head to anyone: no path of this machine, no output, no approval of a command. */
export async function makeReceipt(task: Task, facts: Facts): Promise<Receipt> {
  const { state, snapshot, content, changes } = facts;
  if (snapshot.dirty.length > 0) {
    refuse("OAH_LAND_DIRTY_TREE", `Not committed: ${capped(snapshot.dirty, 4).join(", ")}.`, {
      next: oah`resume ${state.name}`,
    });
  }
  const { env, root } = task.session;
  const clean = publishable(env, [state.worktree, state.checkout, root]);
  const accepted = intentRule(facts) ? null : state.accepted;
  const reviewData = reviewsOf(state, clean);
  const approving = reviewOf(facts) === "approved" ? approversOf(state.reviews.rounds.at(-1)!) : [];
  return {
    version: RECEIPT_VERSION,
    task: state.name,
    by: clean(env.GIT_AUTHOR_NAME ?? await task.git.ask(["config", "user.name"]) ?? "") || "unknown",
    target: state.target.branch,
    base: state.base,
    head: snapshot.head,
    content,
    intent: accepted &&
      {
        title: clean(accepted.title),
        revision: accepted.revision,
        digest: accepted.digest,
        scope: state.scope,
      },
    kept: findOutOfScope(
      { ...state, kept: {} },
      changes.filter(({ path, blob }) => state.kept[path]?.blob === blob),
      [],
    ),
    page: facts.recordBlob && state.record.path,
    remarks: state.record.remarks.slice(-MAX_REMARKS).map(({ verb, by, text, about }) => (
      { verb, by: clean(by), text: clean(text), about: about && clean(about) }
    )),
    gates: gatesOf(facts).map((status) => gateOf(state, status, clean)),
    proof: proofOf(facts, clean),
    ...reviewData,
    reviewers: approving.map(({ engine, model }) => ({
      engine: clean(engine),
      model: model && clean(model),
    })),
    flows: flowsForReceipt(facts, clean),
    spend: state.spend,
    // A task that was taken through the single steps by hand has had no build.
    implemented: state.implemented || state.finishedAt !== null || state.reviews.rounds.length > 0,
    finished: state.finishedAt === snapshot.head,
  };
}

/** The packet as the user agreed to it, and the ledger, unless the commit holds them. They are scanned as a commit is. */
async function paperworkToSend(
  task: Task,
  facts: Facts,
): Promise<Receipt["paperwork"]> {
  const { git, session } = task;
  const { state, snapshot: { head } } = facts;
  const paths = [packetFile(state.name), ledgerFile(state.name)];
  const committed = await Promise.all(paths.map((path) => git.show(head, path)));
  if (!committed.includes(null) || !facts.packet.value || !facts.ledger.value) return undefined;
  const share = MAX_REQUEST / Math.max(1, state.said.length);
  const words = state.said.map((each) =>
    withoutMachinePaths(each.length > share ? `${startOf(each, share)}…` : each, [
      state.worktree,
      state.checkout,
    ], homeFolder(session.env))
  );
  const agreed = holdsWords(facts) && state.accepted?.digest === facts.packet.value.digest
    ? state.accepted.packet
    : facts.packet.value.text;
  const texts = [withRequest(agreed, holdsWords(facts) ? words : []), facts.ledger.value.text] as const;
  const entries = await Promise.all(
    texts.map(async (input, at) =>
      `100644 ${await git.run(["hash-object", "-w", "--no-filters", "--stdin"], { input })}\t${paths[at]}`
    ),
  );
  const commit = await privateCommit(git, await editTree(git, head, entries), head, "Paperwork");
  const { leaks } = await scanForSecrets(session, {
    base: state.base,
    head: commit,
    revisions: [`${head}..${commit}`],
  });
  if (leaks.length > 0) {
    refuse(
      "OAH_RECEIPT_NOT_PUBLISHED",
      "The receipt was held back, since the task's files may hold a secret:",
      {
        details: capped(leaks.map((leak) => `${describeLeak({ ...leak, commit: "" })}.`), 4),
      },
    );
  }
  return { packet: texts[0], ledger: texts[1] };
}

/** Publishes the receipt for the task's head on its remote. Doing so again with nothing new pushes nothing. */
async function publishReceipt(task: Task, facts: Facts): Promise<Receipt> {
  refuseWorker(task.session);
  const remote = task.state.target.remote ??
    refuse("OAH_REMOTE_UNKNOWN", `${task.name} has no remote to publish a receipt on.`);
  const [proof, paperwork, git] = await Promise.all([
    makeReceipt(task, facts),
    paperworkToSend(task, facts),
    pushingGit(task, remote),
  ]);
  const receipt = { ...proof, paperwork };
  const to: NotesRemote = { git, remote, timeoutSeconds: task.settings.preflight.fetch_timeout };
  await pushReceipt(to, receipt, task.session.signal);
  return receipt;
}

/** Like `publishReceipt`, but a remote that takes no notes only earns a notice, so that the branch can still go. */
export async function offerReceipt(task: Task): Promise<void> {
  refuseWorker(task.session);
  if (task.state.rules.isPrivate) return;
  const facts = await observeWork(task);
  const { problem } = await checked(() => publishReceipt(task, facts));
  if (!problem) return;
  const why = [problem.message, ...problem.details ?? []].join(" ");
  task.notice(problem.code, `${why} Until it is there, CI and teammates cannot see the proof.`);
}
