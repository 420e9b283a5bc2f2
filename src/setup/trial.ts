// Runs the project's set-up and standing gates once, in a room like a task's, on what a first task would start from.
import { runsTests } from "../gates/commands.ts";
import { allow, isApproved } from "../gates/consent.ts";
import { differenceOf } from "../gates/difference.ts";
import { cleanKey, evidenceKey, type GateInputs } from "../gates/inputs.ts";
import { addKnown, canBeKnown, failsAsKnown } from "../gates/known.ts";
import { type Gate, parseLedger, withAttributes, withoutGates } from "../gates/ledger.ts";
import { namedIn, redCause, type RedRun } from "../gates/red_cause.ts";
import { timeLimitOf } from "../gates/run.ts";
import type { Evidence } from "../gates/status.ts";
import { parseConfig } from "../platform/config.ts";
import type { Progress } from "../platform/context.ts";
import { checked, insist } from "../platform/errors.ts";
import { readText, stat } from "../platform/files.ts";
import { ANY_LINE_ENDS, Git } from "../platform/git.ts";
import { CONFIG_FILE, RULE_FILES, STANDING_FILE } from "../platform/paths.ts";
import { OWN_IDENTITY } from "../platform/remote.ts";
import type { Session } from "../platform/repository.ts";
import { masker } from "../platform/secrets.ts";
import { editPart } from "../platform/settings_edit/edit.ts";
import { readExactly } from "../platform/settings_edit/user_file.ts";
import { capped, unique } from "../platform/text.ts";
import { editTree, privateCommit } from "../platform/trees.ts";
import { inScratchRoom } from "../proof/for_ci.ts";
import type { CleanRoom } from "../proof/room.ts";
import { contentAt } from "../task/content.ts";
import { Task } from "../task/task.ts";
import { recordedChanges } from "./changes.ts";
import { learnFrom } from "./core_files.ts";
import { formatOwnFiles } from "./formatting.ts";
import { type InitPlan, uncommittedInitFiles } from "./init.ts";
import { layoutOf } from "./layout.ts";
import type { Learnt } from "./learn/project.ts";
import { type Choice, NO_TEST, type Red, type Tried, usualWay, type Way } from "./red_checks.ts";
import { rewrite } from "./rewrite.ts";

export interface Watcher {
  /** Hears of each run as it ends. */
  saw(tried: Tried): void;
  /** A person's choice for the first of the red ones that are still open. Without a person, oah takes the usual way. */
  choose?(open: Choice[]): Promise<Way>;
  note(text: string): void;
}

export interface Trial {
  /** The last run of each command that is still in the settings. */
  tried: Tried[];
  leftOut: Red[];
  /** Those of oah's files that the project's formatter has changed. */
  formatted: string[];
}

export const isRed = (tried: Tried): tried is Red => tried.failure !== null;

const textOf = ({ root }: Session, path: string): string | null => readExactly(`${root}/${path}`, path);
const setupOf = (session: Session): string[] =>
  parseConfig(readText(`${session.root}/${CONFIG_FILE}`)).worktree.setup;

async function gatesOf(session: Session): Promise<Gate[]> {
  const gates = await parseLedger(textOf(session, STANDING_FILE) ?? "", STANDING_FILE, true);
  return gates.filter(({ check, abandoned }) => check && abandoned === null);
}

/** Approvals belong to no task, so any name reaches them. */
const anyTask = (session: Session): Task => new Task(session, "init");

export async function commandsIn(session: Session): Promise<{ setup: string[]; checks: Gate[] }> {
  return { setup: setupOf(session), checks: await gatesOf(session) };
}

/** Null if a trial after this plan would show nothing new. Otherwise, what it would run beside what was learnt. */
export async function trialOnOffer(session: Session, { learnt, wish }: InitPlan): Promise<string[] | null> {
  if (!await session.git.commitOf("HEAD")) return null;
  // A forced `init` replaces the config, also one that does not parse.
  const setup = wish.force ? [] : setupOf(session);
  const checks = learnt.gates.length > 0 ? [] : (await checked(() => gatesOf(session))).value ?? [];
  const isNew = learnt.setup.length + learnt.gates.length > 0 ||
    checks.some((gate) => !isApproved(anyTask(session), gate));
  return isNew ? [...setup, ...checks.map(({ check }) => check!.command)] : null;
}

function writeSetup(session: Session, value: string[]): Promise<void> {
  const part = {
    kind: "entry",
    at: ["worktree", "setup"],
    value,
    layout: layoutOf(session.root, CONFIG_FILE),
  } as const;
  return rewrite(session, CONFIG_FILE, editPart(textOf(session, CONFIG_FILE), part, CONFIG_FILE).put());
}

/** The checkout's last commit with oah's files, and none of the user's edits. */
async function startingPoint(session: Session, head: string, also: string[]): Promise<string> {
  const git = new Git(session.root, { ...session.git.env, ...OWN_IDENTITY });
  const entries: string[] = [];
  for (const path of unique([...await uncommittedInitFiles(session), ...also])) {
    const info = stat(`${session.root}/${path}`);
    if (!info?.isFile) continue;
    const blob = await git.run([...ANY_LINE_ENDS, "hash-object", "-w", "--", path]);
    entries.push(`${(info.mode ?? 0) & 0o100 ? "100755" : "100644"} ${blob}\t${path}`);
  }
  return entries.length === 0
    ? head
    : await privateCommit(git, await editTree(git, head, entries), head, "Set up");
}

/** A checker may want more of oah's files than any formatter gives, and the project's CI would then fail too. */
function aboutOwnFiles(session: Session, output: string): string[] {
  const named = namedIn(output, unique(recordedChanges(session).map(({ path }) => path)));
  return named.length === 0 ? [] : [
    `It names ${
      capped(named, 4).join(", ")
    }, which oah wrote in. Have it pass over those, or use: oah init --private`,
  ];
}

/** One room, set up once. */
class Attempt {
  constructor(
    private readonly session: Session,
    private readonly task: Task,
    private readonly room: CleanRoom,
    private readonly inputs: GateInputs,
    private readonly learnt: Pick<Learnt, "setup" | "gates">,
    private readonly watcher: Watcher,
  ) {}

  async #causeOf(run: RedRun) {
    const { session, task, room } = this;
    return redCause(run, await differenceOf(session.git, room.folder, task.settings.worktree));
  }

  /** Ends at the first command that fails. */
  async setUp(commit: string, isQuiet: boolean): Promise<Tried[]> {
    const { session, task, room, learnt, watcher } = this;
    const tried: Tried[] = [];
    let startedAt = 0;
    const told = (progress: Progress) => {
      if (progress.kind === "doing") startedAt = Date.now(), session.report(progress);
      if (progress.kind !== "did") return;
      const command = task.settings.worktree.setup[tried.length]!;
      tried.push({ kind: "setup", command, ms: Date.now() - startedAt, failure: null });
      if (progress.ok && !isQuiet) watcher.saw(tried.at(-1)!);
    };
    const { problem } = await checked(() => room.checkOut(commit, told));
    const last = tried.at(-1);
    if (problem?.code !== "OAH_SETUP_FAILED" || !last) return insist(problem), tried;
    const code = /exited with (\d+) in /.exec(problem.message)?.[1];
    const isIdle = code === "126" || code === "127";
    const output = masker(session.env)((problem.details ?? []).join("\n"));
    last.failure = {
      ...await this.#causeOf({ command: last.command, output, isUnstarted: isIdle }),
      why: code ? `exit ${code}` : "it timed out",
      isIdle,
      canBeKnown: false,
      isLearnt: learnt.setup.includes(last.command),
    };
    watcher.saw(last);
    return tried;
  }

  async run(gate: Gate): Promise<{ tried: Tried; evidence: Evidence }> {
    const { session, task, room, inputs, learnt, watcher } = this;
    const { command } = gate.check!;
    session.report({ kind: "doing", text: `trying ${command}` });
    allow(anyTask(session), gate);
    const key = cleanKey(await evidenceKey(task, gate, inputs));
    const evidence = await room.run(gate, timeLimitOf(task, gate));
    const own = learnt.gates.find(({ check }) => check === command);
    const kind = (own ? own.kind === "test" : runsTests({ gate, evidence })) ? "test" : "check";
    const tried: Tried = { kind, command, ms: evidence.ms, failure: null };
    // A first task on the same files need not run it again. A failure may be gone by then, with its cause.
    if (evidence.outcome === "passed") session.store.append(evidence, { key });
    else if (!failsAsKnown(session.store, evidence)) {
      const cause = await this.#causeOf({ ...evidence, command });
      const { why, isUnstarted = false, tests } = evidence;
      const ranTests = Boolean(tests && tests.passed > 0);
      tried.failure = {
        ...cause,
        says: [...cause.says, ...aboutOwnFiles(session, evidence.output)],
        why,
        isIdle: isUnstarted || why === NO_TEST || (cause.side === "worktree" && !ranTests),
        canBeKnown: canBeKnown(evidence),
        isLearnt: own !== undefined,
      };
    }
    watcher.saw(tried);
    return { tried, evidence };
  }

  /** Null if the set-up was changed, so that all must be tried again. */
  async gates(leftOut: Red[]): Promise<Tried[] | null> {
    const { session, watcher } = this;
    const runs = new Map<string, { tried: Tried; evidence: Evidence }>();
    for (const gate of await gatesOf(session)) runs.set(gate.id, await this.run(gate));
    const first = [...runs.values()].map(({ tried }) => tried);
    for (const id of [...runs.keys()]) {
      for (let run = runs.get(id); run && isRed(run.tried); run = runs.get(id)) {
        const [red, text] = [run.tried, textOf(session, STANDING_FILE)!];
        const withId = (gates: Gate[]) => gates.find((gate) => gate.id === id)!;
        const gate = withId(await gatesOf(session));
        const all = [...runs.values()].map(({ tried }) => tried);
        const open = all.slice(all.indexOf(red)).filter(isRed).map((red) => ({
          red,
          usual: usualWay(red, first),
        }));
        const way = await watcher.choose?.(open) ?? { do: open[0]!.usual };
        if (way.do === "keep") break;
        if (way.do === "set-up") return await writeSetup(session, [...setupOf(session), way.command]), null;
        if (way.do === "again") runs.set(id, await this.run(gate));
        if (way.do === "known") {
          addKnown(session.store, run.evidence);
          run.tried = { ...red, failure: null };
        }
        if (way.do === "drop") {
          await rewrite(session, STANDING_FILE, withoutGates(text, [gate]));
          leftOut.push(red);
          runs.delete(id);
        }
        if (way.do === "change") {
          const { value: changed, problem } = await checked(async () => {
            const next = withAttributes(text, gate, { CHECK: way.command });
            return { next, gate: withId(await parseLedger(next, STANDING_FILE, true)) };
          });
          if (problem) watcher.note(problem.message);
          else {
            await rewrite(session, STANDING_FILE, changed.next);
            runs.set(id, await this.run(changed.gate));
          }
        }
      }
    }
    return [...runs.values()].map(({ tried }) => tried);
  }
}

/** What `init` has chosen, and may take back unasked. Once it is committed it is the project's. */
async function ownChoices({ git }: Session, head: string, { setup, gates }: Learnt) {
  const [config, ledger] = await Promise.all(
    [CONFIG_FILE, STANDING_FILE].map((path) => git.show(head, path)),
  );
  return { setup: config === null ? setup : [], gates: ledger === null ? gates : [] };
}

/** `session` must record, since trying a gate approves it. The checkout's settings change as is decided. */
export async function tryProject(session: Session, head: string, watcher: Watcher): Promise<Trial> {
  const found = await learnFrom(session);
  const learnt = await ownChoices(session, head, found);
  const trial: Trial = { tried: [], leftOut: [], formatted: [] };
  let formatter = found.formatter;
  let isRepeat = false;
  /** The first set-up command that oah left out on its own, and the settings from before that. */
  let wager: { red: Red; texts: (string | null)[] } | null = null;
  const settings = [CONFIG_FILE, STANDING_FILE];

  /** False if it has to start again. */
  async function once(attempt: Attempt, room: CleanRoom, commit: string): Promise<boolean> {
    trial.tried = await attempt.setUp(commit, isRepeat);
    isRepeat = false;
    const red = trial.tried.find(isRed);
    if (red) {
      const usual = red.failure.isLearnt && !watcher.choose ? "drop" : "keep";
      const way = await watcher.choose?.([{ red, usual }]) ?? { do: usual };
      if (way.do === "keep") return true;
      if (way.do === "again") return false;
      if (!watcher.choose) {
        watcher.note("Trying whether the checks can do without it:");
        wager ??= { red, texts: settings.map((path) => textOf(session, path)) };
      }
      if (way.do === "drop") trial.leftOut.push(red);
      const instead = "command" in way ? [way.command] : [];
      await writeSetup(session, setupOf(session).toSpliced(trial.tried.length - 1, 1, ...instead));
      return false;
    }
    if (formatter) {
      trial.formatted = await formatOwnFiles(session, room, formatter);
      formatter = null;
      if (trial.formatted.length > 0) return isRepeat = true, false;
    }
    const gates = await attempt.gates(trial.leftOut);
    trial.tried.push(...gates ?? []);
    return gates !== null;
  }

  let isSettled = false;
  try {
    for (let isDone = false; !isDone;) {
      const commit = await startingPoint(session, head, trial.formatted);
      const [config = null, gates = null, policy = null] = Object.values(RULE_FILES).map((path) =>
        readText(`${session.root}/${path}`)
      );
      const rules = { config, gates, policy, fromCheckout: true };
      const subject = {
        base: head,
        fork: head,
        head: commit,
        rules,
        content: await contentAt(session.git, commit),
      };
      isDone = await inScratchRoom(
        session,
        subject,
        (task, room, inputs) => once(new Attempt(session, task, room, inputs, learnt, watcher), room, commit),
      );
    }
    isSettled = trial.tried.filter(isRed).every(({ kind, failure }) =>
      kind !== "setup" && failure.side === "code"
    );
  } finally {
    // The checks need what that command installs, or nothing has shown that they do not.
    if (wager && !isSettled) {
      const { red, texts } = wager as { red: Red; texts: (string | null)[] };
      for (const [at, text] of texts.entries()) {
        if (text !== null) await rewrite(session, settings[at]!, text);
      }
      Object.assign(trial, { tried: [red], leftOut: [] });
    }
  }
  return trial;
}
