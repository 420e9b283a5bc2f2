// Situations that a task can be in, each with the step or the stop that it leads to.
import { call, G1, mutated, NOW, probed, repairs, replies, reviewed, S1, STAGES, starts } from "./facts.ts";

const CRASH = { kind: "crash", message: "it died" };
export const SYNC = { type: "sync-started", onto: "d", from: "oah/t", head: "c" };
const CONFLICT = { rebase: { unresolved: ["src/hi.sh"] } };
const GREEN = { type: "baselined", outcomes: { [G1.digest]: "passed" } };
const HOOK_FAILS = { type: "commit-failed", content: "new", output: ["no"] };
export const OBJECTS = reviewed("changes-requested", [{}]);
const times = (n, events) => Array(n).fill(events).flat();
const SHARPENED = call({ kind: "free", step: "sharpen" });
const broken = (code, message = "It is wrong.") => ({ value: null, problem: { code, message } });

// deno-fmt-ignore
export const ROWS = {
  "before the work": [
    ["set-up does not hold up the planner", "prepared", { needsSetup: true }, "plan"],
    ["but no builder comes before it", "baselined", { needsSetup: true }, "set-up"],
    ["--yes accepts the plan", "written", { mode: [{ type: "trusted" }] }, "accept"],
    ["a broken packet is named", "written", { packet: broken("OAH_PACKET_INVALID") }, "OAH_PACKET_INVALID"],
    ["the base is red", "baselined", { standing: "failed" }, "OAH_BASE_RED retry waive fix discard"],
    ["the user took the red base on", "baselined", { standing: "failed", then: [{ type: "red-adopted", gates: [S1.digest] }] }, "build"],
    ["a standing gate cannot run", "baselined", { standing: "timeout" }, "OAH_GATES_TIMEOUT retry waive"],
    ["a green gate goes back to the planner", "leased", { own: "met", standing: "met", then: [GREEN] }, "replan"],
    ["and then to the user", "leased", { own: "met", standing: "met", then: [GREEN, { type: "replanned" }] }, "OAH_GATES_ALREADY_GREEN amend yes discard"],
  ],
  "during the work": [
    ["a build that crashed is made again", "baselined", { then: [call({ kind: "build" }, CRASH)] }, "build"],
    ["--yes does not cover what a worker rewrote", "built", { mode: [{ type: "trusted" }], own: "unapproved" }, "OAH_GATES_UNAPPROVED yes undo"],
    ["a broken ledger can be undone", "built", { ledger: broken("OAH_GATES_INVALID") }, "OAH_GATES_INVALID undo"],
    ["files outside the scope", "built", { outOfScope: ["x"] }, "OAH_SCOPE_EXCEEDED widen undo"],
    ["oah's own files", "built", { outOfScope: [".oah/config.toml"], guarded: [".oah/config.toml"] }, "OAH_PROTECTED_CHANGED undo keep"],
    ["a failed gate is repaired", "built", { own: "failed" }, "repair"],
    ["a gate that cannot run is not", "built", { own: "unrunnable" }, "OAH_GATES_UNRUNNABLE retry amend waive"],
    ["a gate that fails three ways", "built", { own: "failed", then: [repairs("a"), repairs("b")] }, "OAH_GATES_UNMET fix retry amend waive"],
    ["a blocked worker", "leased", { then: [replies({ kind: "build" }, "Blocked: G1 is wrong")] }, "OAH_WORKER_BLOCKED revise fix amend waive retry discard"],
    ["two calls that change nothing", "baselined", { then: times(2, call({ kind: "build" })) }, "OAH_WORKER_BLOCKED revise fix retry discard"],
    ["the user wants another plan", "finished", { then: [{ type: "revision-asked", text: "Hi" }] }, "revise"],
    ["the user's change fails a gate", "built", { own: "failed", then: [{ type: "noted", text: "Hi" }] }, "reconsider"],
    ["the same failure gets another approach", "built", { own: "failed", then: times(2, repairs("same")) }, "repair"],
    ["an abandoned gate", "built", { own: "abandoned" }, "OAH_GATES_HANDOFF_REQUIRED waive undo"],
    ["no file changed", "checked", { changes: [] }, "OAH_NO_CHANGES fix discard"],
    ["a hook refuses the commit", "checked", { then: [HOOK_FAILS] }, "OAH_COMMIT_FAILED retry fix subject"],
    ["and the worker is to mend that", "checked", { then: [HOOK_FAILS, { type: "commit-guided", subject: null }] }, "satisfy-hooks"],
  ],
  "in the clean room": [
    ["a gate that passed in the worker's folder runs again", "committed", { standing: "met" }, "review+prove"],
    ["the probes follow the gates", "committed", { own: "met", standing: "met" }, "review+prove"],
    ["a standing gate is repaired", "committed", { own: "met", standing: "failed" }, "repair"],
    ["so is one that fails only there", "committed", { own: "failed", standing: "met" }, "repair"],
    ["a test that passes on the old code gets one correction", "proven", { then: [probed("passes")] }, "sharpen"],
    ["and then stops", "proven", { then: [probed("passes"), SHARPENED] }, "OAH_PROOF_HOLLOW fix widen amend waive discard"],
    ["a flaky failure is no answer", "proven", { then: [probed("flaky"), SHARPENED] }, "OAH_PROOF_HOLLOW retry fix amend waive discard"],
    ["nobody is paid for a probe that could not run", "proven", { then: [probed("unrunnable")] }, "OAH_PROOF_HOLLOW retry fix amend attest waive discard"],
    ["--yes does not cover a hollow proof", "proven", { mode: [{ type: "trusted" }], then: [probed("passes"), SHARPENED] }, "OAH_PROOF_HOLLOW fix widen amend waive discard"],
    ["mutants never hold up a review", "proven", { then: [probed("missing")] }, "review"],
    ["they decide for a new module", "reviewed", { then: [probed("missing"), mutated(0)] }, "sharpen"],
    ["where one that is noticed is enough", "reviewed", { then: [probed("missing"), mutated(1)] }, "finish"],
    ["elsewhere they only advise", "reviewed", { then: [mutated(0)] }, "finish"],
    ["old tests that fail go to the reviewer first", "proven", { then: [probed("fails", [true])] }, "review"],
    ["and to the user last", "approved", { then: [probed("fails", [true])] }, "OAH_TESTS_CHANGED fix keep discard"],
    ["old tests that could not run have not passed", "approved", { then: [probed("fails", [false])] }, "OAH_TESTS_CHANGED retry fix keep discard"],
  ],
  "in the review": [
    ["findings are corrected", "proven", { then: [OBJECTS] }, "correct"],
    ["a correction changed nothing", "proven", { then: [OBJECTS, call({ kind: "fix", findings: ["R1-F1"] })] }, "OAH_REVIEW_NEEDS_DECISION fix dismiss"],
    ["a finding is the user's to decide", "proven", { then: [reviewed("needs-decision", [{}])] }, "OAH_REVIEW_NEEDS_DECISION fix dismiss"],
    ["the reviewer keeps failing", "proven", { then: times(2, call({ kind: "review" }, CRASH)) }, "OAH_REVIEW_ATTEMPTS_EXHAUSTED more"],
    ["a panel was called", "proven", { then: [{ type: "panel-called", first: reviewed("converged").round, triggers: [], seats: 3 }] }, "panel"],
    ["the user's own finding", "finished", { then: [{ type: "feedback", text: "louder" }] }, "lease"],
    ["which a worker left as it was", "approved", { then: [{ type: "feedback", text: "louder" }, call({ kind: "fix", findings: ["U1"] }, null, { content: "new" })] }, "OAH_FIX_UNHEEDED fix dismiss"],
    ["a person looks last", "approved", { own: "unattested" }, "OAH_GATES_MANUAL attest fix waive"],
    ["and not before the review", "proven", { own: "unattested" }, "review"],
    ["a new head needs a new review", "approved", { head: "e" }, "review"],
  ],
  "in a sync": [
    ["the rebase is over", "approved", { then: [SYNC] }, "settle-rebase"],
    ["it has stopped without a conflict", "approved", { then: [SYNC], rebase: { unresolved: [] } }, "continue-rebase"],
    ["a conflict goes to a worker", "approved", { then: [SYNC], ...CONFLICT }, "resolve"],
    ["twice", "approved", { then: [SYNC, ...times(2, call({ kind: "resolve" }))], ...CONFLICT }, "OAH_SYNC_CONFLICT retry abort"],
    ["the user's own rebase", "approved", CONFLICT, "OAH_REBASE_IN_PROGRESS"],
  ],
  "where two rules apply": [
    ["what was cut off is closed first", "built", { then: [starts({ kind: "free" })], outOfScope: ["x"], content: "other" }, "recover"],
    ["the branch before edits by hand", "built", { branch: "other", content: "other" }, "OAH_BRANCH_CHANGED"],
    ["edits by hand before the scope", "built", { outOfScope: ["x"], content: "other" }, "adopt"],
    ["the checks' approval before the scope", "built", { outOfScope: ["x"], own: "unapproved" }, "OAH_GATES_UNAPPROVED yes undo"],
    ["the scope before set-up", "built", { outOfScope: ["x"], needsSetup: true }, "OAH_SCOPE_EXCEEDED widen undo"],
    ["set-up before the gates", "built", { needsSetup: true }, "set-up"],
    ["the task's own gates before the standing ones", "built", { own: "failed", standing: "timeout" }, "repair"],
    ["the clean room has its say before a correction", "proven", { then: [OBJECTS], own: "unrun" }, "prove"],
    ["findings before gates", "proven", { then: [OBJECTS], own: "failed" }, "correct"],
    ["an outage before a paid step", "baselined", { then: [call({ kind: "build" }, { kind: "limit", message: "", resetAt: NOW + 1 })] }, "wait"],
    ["an ending before all", "built", { then: [{ type: "closed", ending: { how: "abandoned" } }] }, "ended"],
  ],
};

const AIM = { command: "m", better: "lower", repeats: 5, tries: 1, direction: null, protect: [] };
const AIMED = [{ type: "aimed", aim: AIM }];
const MEASURED = [...AIMED, {
  type: "base-measured",
  values: [1],
  shape: "",
  instrument: { files: [], folders: [] },
}];
const GUARDED = { mode: MEASURED, own: "met", standing: "met" };
const ENDED = { type: "experiments-ended", why: "all tries were used" };
const CLEARED = { type: "ignored-cleared" };
const GAP = [{ type: "gap-opened", text: "it broke", wanted: null }];
const ENSHRINED = {
  type: "gap-enshrined",
  content: "new",
  enshrined: { gate: G1.digest, blob: null, alone: true },
};
const TEAM = [{ type: "teamed", size: 2, launcher: "process" }, {
  ...{ type: "drafted", packet: "", ledger: "" },
  steps: [{ id: "a", instructions: "", scope: ["src"], after: [], engine: null }],
}];
const SNAG = [
  { type: "lane-opened", lane: "step-a", place: null },
  { type: "step-snagged", step: "a", snag: { kind: "strays", details: ["x"] } },
];
const EVOLVING = [{ type: "evolving", maxGenerations: 2, approvesChecks: false }];
const EVALUATED = {
  type: "evaluated",
  evaluation: { approved: true, content: "new", met: [], shortfalls: [], lost: [], parts: [], additions: [] },
};
const WONDERED = { type: "wondered", wonder: { assumptions: [], questions: [], repeats: false } };
const proposes = (paths) => ({
  type: "reflected",
  proposal: {
    added: [],
    withdrawn: [],
    gates: [],
    paths,
    summary: "",
    similarity: 1,
    returnsTo: null,
    unapproved: [],
  },
});
const scored = (ambiguity, questions = []) => ({
  ...{ type: "design-scored", plan: "{}", questions },
  score: { ambiguity, weak: [], clarity: {}, project: "new" },
});
const ASKS = [{ question: "Which?", why: "It is not said.", recommended: "This" }];
const flows = (more) => ({
  browser: { command: "e2e", lacks: ["login: no"], verdicts: [], last: null, ...more },
});

// deno-fmt-ignore
ROWS["in a mode"] = [
  ["design: a question", "prepared", { then: [scored(0.5, ASKS)] }, "OAH_DESIGN_QUESTION take say unknown later na override discard"],
  ["design: --yes takes it", "prepared", { mode: [{ type: "trusted" }], then: [scored(0.5, ASKS)] }, "assume"],
  ["design: nothing to ask", "prepared", { then: [scored(0.5)] }, "OAH_INTENT_AMBIGUOUS say override discard"],
  ["design: it is clear", "prepared", { then: [scored(0.1)] }, "conclude"],
  ["design: it is done", "written", { mode: [{ type: "design-begun" }] }, "OAH_DESIGNED yes discard"],
  ["evolve: an approved generation", "approved", { mode: EVOLVING }, "evaluate"],
  ["evolve: then the questions", "approved", { mode: EVOLVING, then: [EVALUATED] }, "wonder"],
  ["evolve: then the next spec", "approved", { mode: EVOLVING, then: [EVALUATED, WONDERED] }, "reflect"],
  ["evolve: which is the same", "approved", { mode: EVOLVING, then: [EVALUATED, WONDERED, proposes([])] }, "converge"],
  ["evolve: or wants more", "approved", { mode: EVOLVING, then: [EVALUATED, WONDERED, proposes(["docs"])] }, "OAH_EVOLVE_SCOPE yes dismiss keep"],
  ["evolve: the scope is still the user's", "built", { mode: EVOLVING, outOfScope: ["x"] }, "OAH_SCOPE_EXCEEDED widen undo"],
  ["optimize: the base before the planner", "prepared", { mode: AIMED }, "measure-base"],
  ["optimize: green gates only guard", "leased", GUARDED, "try-idea"],
  ["optimize: a red one cannot", "leased", { ...GUARDED, own: "failed" }, "OAH_GATES_UNMET amend waive retry"],
  ["optimize: a worker's ignored files go first", "built", { mode: MEASURED }, "clear-ignored"],
  ["optimize: an attempt is judged before its scope", "built", { mode: MEASURED, then: [CLEARED], outOfScope: ["x"] }, "judge-idea"],
  ["optimize: nothing was kept", "leased", { ...GUARDED, then: [ENDED] }, "OAH_OPTIMIZE_NO_GAIN more discard"],
  ["optimize: the result is measured", "proven", { mode: [...MEASURED, ENDED], then: [CLEARED] }, "measure-result"],
  ["team: steps in place of a build", "baselined", { mode: TEAM }, "run-steps"],
  ["team: a step left its scope", "baselined", { mode: TEAM, then: SNAG }, "OAH_STEP_SCOPE_EXCEEDED widen undo fix dismiss"],
  ["gap: a green check has no yes", "leased", { mode: GAP, own: "met", standing: "met", then: [GREEN, { type: "replanned" }] }, "OAH_GAP_NOT_REPRODUCED amend discard"],
  ["gap: its gate is added before the checks", "built", { mode: GAP }, "enshrine"],
  ["gap: it cannot be waived", "built", { mode: GAP, own: "timeout", then: [ENSHRINED] }, "OAH_GATES_TIMEOUT retry amend"],
  ["gap: one that passes without the fix has no waiver", "proven", { mode: GAP, then: [ENSHRINED, probed("passes"), SHARPENED] }, "OAH_GAP_UNPROVEN fix widen amend discard"],
  ["gap: a doubtful failure can be attested", "approved", { mode: GAP, then: [ENSHRINED, probed("missing"), mutated(0), SHARPENED] }, "OAH_GAP_UNPROVEN fix amend attest discard"],
  ["browser: flows come after the clean room", "committed", flows(), "prove"],
  ["browser: and before the review", "proven", flows(), "browse"],
  ["browser: without a command, the user is asked last", "approved", flows({ command: null }), "OAH_POLICY_FLOWS"],
];

export const ALL_ROWS = [...Object.values(ROWS).flat(), ...STAGES.map((stage) => [stage, stage, {}])];
