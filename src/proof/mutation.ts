// The third probe: do the task's gates notice small faults in the changed lines?
import { failuresOf, without } from "../gates/known.ts";
import { timeLimitOf } from "../gates/run.ts";
import { lstat } from "../platform/files.ts";
import { splitNul } from "../platform/git.ts";
import { masker } from "../platform/secrets.ts";
import type { Mutation, Survivor } from "../task/proof_state.ts";
import { causeOfFailure } from "../gates/failure_cause.ts";
import { stubIn } from "./source/additions.ts";
import { languageOf } from "./source/grammars.ts";
import { mutantsOf } from "./source/mutants.ts";
import { type Proving, splitOf } from "./trial.ts";

const MAX_MUTANTS = 8;
const MAX_MS = 30_000;
/** Where they decide, this many are tried for one that is noticed, however long that takes. */
const MAX_DECIDING = 16;
/** A mutant may loop for ever. */
const LEAST_MS = 5000;
const SLOWER = 5;

type Fate = "noticed" | "unnoticed" | "void";

/** The changed code. A file that was moved is compared with what it was. */
async function codeOf(proving: Proving) {
  const { task, from, head, room } = proving;
  const { files } = await splitOf(proving);
  const moves = files.some(({ isNew }) => isNew)
    ? splitNul(
      await task.git.run(["diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", from, head]),
    )
    : [];
  const oldName = new Map(moves.flatMap((path, at) => at % 3 === 2 ? [[path, moves[at - 1]] as const] : []));
  const byPath = new Map(files.map((file) => [file.path, file]));
  const code = files.flatMap(({ path, before, after, isTest }) =>
    isTest || after === null
      ? []
      : { path, after, before: byPath.get(oldName.get(path) ?? "")?.before ?? before }
  );
  return { code, isThere: (path: string) => lstat(`${room.folder}/${path}`)?.isFile };
}

async function fateOf({ task, room }: Proving, gates: Proving["gates"]): Promise<Fate> {
  for (const { gate, evidence } of gates) {
    const run = await room.run(
      gate,
      Math.min(timeLimitOf(task, gate), Math.max(LEAST_MS, SLOWER * evidence.ms)),
    );
    const failures = failuresOf(run);
    if (
      run.outcome === "passed" || (failures && without(failures, failuresOf(evidence) ?? []).length === 0)
    ) continue;
    const isVoid = run.outcome === "unrunnable" || run.isInconclusive ||
      (run.outcome === "failed" &&
        causeOfFailure(run.output, run.tests ?? null, () => false) !== "behaviour");
    return isVoid ? "void" : "noticed";
  }
  return "unnoticed";
}

/** With `decides`, the proof rests on one being noticed. Gives null once `isMoot` says that nobody needs the result. */
export async function mutate(
  proving: Proving,
  decides: boolean,
  isMoot = () => false,
): Promise<Omit<Mutation, "subject"> | null> {
  const { task, room, head, inputs } = proving;
  const gates = proving.gates.filter(({ gate }) => !gate.standing).sort((a, b) =>
    a.evidence.ms - b.evidence.ms
  );
  const passMs = gates.reduce((sum, { evidence }) => sum + evidence.ms, 0);
  const { code, isThere } = await codeOf(proving);
  const mutants = gates.length > 0 ? await mutantsOf(code, inputs.content, MAX_DECIDING) : [];
  const result = { noticed: 0, unnoticed: [] as Survivor[], untried: 0 };
  for (const file of decides && mutants.length === 0 ? code.slice(0, MAX_DECIDING) : []) {
    const { path, before, after } = file;
    const line = stubIn(file);
    // No fault can be put into a stub, and the checks pass on it as it is.
    if (line !== null) result.unnoticed.push({ path, line, what: "it does nothing" });
    // A flat script may offer nothing to bend. A check that only starts it will not notice it empty either.
    else if (before === null && after.trim() && languageOf(path)) {
      mutants.push({ path, line: 1, what: "the file emptied", text: "" });
    }
  }
  // The tests may run what set-up builds from the source. That shows once a mutant is noticed only after it.
  let needsSetup: boolean | undefined;
  async function judge(path: string): Promise<Fate> {
    if (!room.isSetUpFrom(path)) return await fateOf(proving, gates);
    if (!needsSetup) {
      const fate = await fateOf(proving, gates);
      if (fate === "noticed") needsSetup = false;
      if (fate !== "unnoticed" || needsSetup === false) return fate;
    }
    const fate = await room.setUpAfter(path) ? "void" : await fateOf(proving, gates);
    needsSetup ||= fate === "noticed" || undefined;
    return fate;
  }

  let spentMs = 0;
  for (const [index, { path, line, what, text }] of mutants.entries()) {
    if (isMoot()) break;
    const isOwed = decides && result.noticed === 0;
    if (!isOwed && (index >= MAX_MUTANTS || spentMs + passMs > MAX_MS)) {
      result.untried = Math.max(0, Math.min(mutants.length, MAX_MUTANTS) - index);
      break;
    }
    await room.checkOut(head);
    if (!isThere(path)) continue;
    task.session.report({ kind: "doing", text: `mutant of ${path}:${line}`, spend: task.state.spend });
    const startedAt = Date.now();
    const fate = await room.withFile(path, text, async () => {
      const fate = await judge(path);
      // A flaky test must not be what the proof rests on.
      return fate === "noticed" && isOwed && await fateOf(proving, gates) !== "noticed" ? "void" : fate;
    });
    spentMs += Date.now() - startedAt;
    if (fate === "noticed") result.noticed++;
    if (fate === "unnoticed") result.unnoticed.push({ path, line, what: masker(task.session.env)(what) });
  }
  if (spentMs > 0) task.record({ type: "room-used", label: "mutants", ms: spentMs });
  return isMoot() ? null : result;
}
