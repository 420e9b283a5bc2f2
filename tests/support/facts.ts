// A task's facts without a repository: the state comes from the real fold, and the worktree is described in words.
import { parseLedger } from "../../src/gates/ledger.ts";
import { gateState } from "../../src/gates/status.ts";
import { bareFacts } from "../../src/loop/facts.ts";
import { modesOf } from "../../src/loop/mode.ts";
import { draftFrom } from "../../src/loop/planning.ts";
import { behaviour as browser } from "../../src/modes/browser/behaviour.ts";
import "../../src/modes/index.ts";
import { parseConfig } from "../../src/platform/config.ts";
import { folded } from "../../src/task/fold.ts";
import { acceptanceOf } from "../../src/task/intent.ts";
import { markAccepted, parsePacket } from "../../src/task/packet.ts";
import { finding, PLAN } from "./world.ts";

export const NOW = 1_800_000_000_000;
const [BASE, HEAD] = ["b", "c"].map((digit) => digit.repeat(40));

const draft = await draftFrom("t", { ...PLAN, questions: [], steps: [] });
const packet = await parsePacket(markAccepted(draft.packet), "t");
export const [G1] = await parseLedger(draft.ledger, "GATES.md", false);
export const [S1] = await parseLedger("- [ ] S1: The tests pass\n  CHECK: sh test.sh\n", "GATES.md", true);

const ORIGIN = {
  ...{
    name: "t",
    request: "greet",
    own: true,
    checkout: "/repo",
    worktree: "/data/worktrees/t",
    branch: "oah/t",
  },
  ...{
    target: { remote: "origin", branch: "main" },
    base: BASE,
    start: BASE,
    kept: {},
    content: "old",
    remarks: [],
  },
  rules: { config: "", gates: null, policy: null, fromCheckout: false },
  settings: "[wiki]\nenabled = false",
};
const BEFORE = { head: BASE, tree: BASE, untracked: [] };

export const starts = (purpose, more = {}) => ({
  type: "call-started",
  call: {
    ...{
      number: 1,
      stage: "initial",
      engine: "e",
      label: purpose.kind,
      content: "old",
      question: null,
      purpose,
    },
    before: ["plan", "review"].includes(purpose.kind) ? null : BEFORE,
    ...more,
  },
});
export const call = (purpose, failure = null, more = {}) => [starts(purpose, more), {
  type: "call-finished",
  end: { failure, reply: "", model: null, usd: null, tokens: null, ms: 1 },
}];
export const edits = (content) => ({ type: "edited", author: "e", content, touched: [] });
export const repairs = (signature, more = {}) => [
  ...call({ kind: "repair", failures: { [G1.digest]: signature }, met: 0, ...more }),
  edits("new"),
];
export const replies = (purpose, reply) =>
  call(purpose).map((event) => event.end ? { ...event, end: { ...event.end, reply } } : event);
export const reviewed = (outcome, findings = []) => ({
  type: "reviewed",
  round: {
    ...{ round: 1, base: BASE, head: HEAD, content: "new", intent: packet.digest, engine: "r", model: null },
    ...{ independent: "yes", authors: ["e"], summary: "", confidence: 1, touchedChecks: [], reversed: [] },
    ...{ outcome, reasons: ["It is a matter of design."] },
    findings: findings.map((changes, n) => ({ id: `R1-F${n + 1}`, ...finding(changes) })),
  },
});

const subjectOf = (mustFail) =>
  JSON.stringify([BASE, "new", [G1.digest.slice(0, 12) + (mustFail ? "!" : "")], [], []]);
/** G1 as it did on the old code, or null where it need not fail. `failed` has the gates that fail with the base's tests. */
export const probed = (verdict = "fails", failed = []) => ({
  type: "probed",
  probes: {
    ...{
      subject: subjectOf(verdict),
      base: BASE,
      content: "new",
      from: BASE,
      tests: ["t.sh"],
      removed: [],
      skipped: [],
    },
    newTests: verdict ? [{ gate: G1.digest, verdict, why: "exit 1", output: "" }] : [],
    oldTests: {
      files: ["t.sh"],
      key: "k",
      failed: failed.map((couldRun) => ({ ref: "S1", couldRun, why: "", output: "", failures: [] })),
    },
  },
});
export const mutated = (noticed, mustFail = true) => ({
  type: "mutated",
  mutation: {
    subject: subjectOf(mustFail),
    noticed,
    unnoticed: [{ path: "a", line: 1, what: "x" }],
    untried: 0,
  },
});

const lease = { task: "t", agent: null, scope: ["src"], worktree: ORIGIN.worktree, note: null, takenAt: NOW };
const CHANGED = { changes: [{ path: "src/hi.sh", blob: HEAD }] };

/** The ordinary way. Each stage adds its events and its view of the worktree to those before it. */
const WAY = {
  opened: [[]],
  prepared: [[{ type: "prepared", content: "old", kept: {} }]],
  drafted: [[...call({ kind: "plan" }), { type: "drafted", ...draft }]],
  written: [[{ type: "draft-written" }], { own: "unapproved" }],
  accepted: [[
    { type: "scoped", scope: ["src"] },
    { type: "accepted", acceptance: acceptanceOf(packet) },
    { type: "ledger-approved", ledger: draft.ledger, gates: [G1.digest] },
  ], { own: "unrun" }],
  leased: [[{ type: "lease", lease: { ...lease, expiresAt: NOW + 4 * 3_600_000 }, reason: "taken" }]],
  baselined: [[{ type: "baselined", outcomes: { [G1.digest]: "failed" } }], {
    own: "failed",
    standing: "met",
  }],
  built: [[...call({ kind: "build" }), edits("new")], {
    ...{ ...CHANGED, dirty: ["src/hi.sh"], own: "unrun", standing: "unrun" },
  }],
  checked: [[], { own: "met here" }],
  committed: [[{ type: "committed", head: HEAD, content: "new", clean: null }], { dirty: [], head: HEAD }],
  proven: [[probed(null), probed()], { own: "met", standing: "met" }],
  reviewed: [[...call({ kind: "review" }), reviewed("converged")]],
  approved: [[mutated(1, false), mutated(1)]],
  finished: [[{ type: "finished", head: HEAD, summary: null, gates: [] }, {
    type: "lease",
    lease: null,
    reason: "",
  }]],
};
export const STAGES = Object.keys(WAY);

/** The user's later word, such as a waiver or a retry, then counts by the real rule. */
function statusOf(task, plain, state, id) {
  const isLocal = !plain.standing && state !== "met" && task.started && task.commits === 0;
  const gate = { ...plain, ...{ abandoned: { abandoned: "no way" }, unattested: { check: null } }[state] };
  const outcome = {
    "met": "passed",
    "met here": "passed",
    failed: "failed",
    timeout: "timeout",
    unrunnable: "unrunnable",
  }[state];
  const evidence = outcome &&
    { id, outcome, why: "exit 1", output: "", ms: 1, flaky: false, signature: "same" };
  const seen = {
    gate,
    approved: state !== "unapproved",
    key: gate.digest,
    evidence: evidence ?? null,
    isClean: Boolean(evidence) && state !== "met here" && !isLocal,
  };
  return { ...seen, state: state === "waived" ? state : gateState(task, seen) };
}

/**
 * `mode` holds the events that come with the opening, `then` those after the stage,
 * `answers` those after the gates' evidence, and the rest is what is seen.
 */
export async function factsAt(stage, { mode = [], then = [], answers = [], ...seen } = {}) {
  const passed = Object.values(WAY).slice(0, STAGES.indexOf(stage) + 1);
  const before = [
    { type: "opened", origin: ORIGIN },
    ...mode,
    ...passed.flatMap(([events]) => events),
    ...then.flat(),
  ];
  const seenAt = before.length + 0.5;
  const state = [...before, ...answers].reduce(
    (state, event, index) => folded(state, { ...structuredClone(event), id: index + 1, at: NOW }),
    null,
  );
  if (!state.prepared || state.ending) return await bareFacts(state);
  const view = Object.assign({}, ...passed.map(([, view]) => view), seen);
  const {
    own = "unapproved",
    standing = "unrun",
    head = BASE,
    dirty = [],
    conflicted = [],
    branch = "oah/t",
    ...rest
  } = view;
  const settings = parseConfig(ORIGIN.settings);
  return {
    ...{
      state,
      now: NOW,
      settings,
      baseSettings: settings,
      env: {},
      content: state.content,
      recordBlob: null,
    },
    ...{ changes: [], outOfScope: [], guarded: [], needsSetup: false, rebase: null, baseProblem: null },
    modes: [...await modesOf(state), ...rest.browser ? [browser] : []],
    snapshot: { head, tree: head, branch, dirty, conflicted, staged: [], untracked: [] },
    packet: { value: { ...packet, said: state.said }, problem: null },
    ledger: {
      value: {
        text: draft.ledger,
        gates: [statusOf(state, G1, own, seenAt), statusOf(state, S1, standing, seenAt)],
      },
      problem: null,
    },
    ...rest,
  };
}
