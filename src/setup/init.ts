import { withCache } from "../impact/cache.ts";
import { historyOf } from "../impact/history.ts";
import { mapOfTree } from "../impact/map.ts";
import { refuseWorker } from "../loop/control.ts";
import { parseConfig } from "../platform/config.ts";
import { checked, type Refusal } from "../platform/errors.ts";
import { readText } from "../platform/files.ts";
import { ANY_LINE_ENDS, isPrivateProject } from "../platform/git.ts";
import { CONFIG_FILE } from "../platform/paths.ts";
import { findProgram } from "../platform/programs.ts";
import type { Session } from "../platform/repository.ts";
import { editPart } from "../platform/settings_edit/edit.ts";
import { isSamePart, type SettingsChange } from "../platform/settings_edit/journal.ts";
import { refuseLeftOut } from "../platform/site.ts";
import { Store } from "../platform/store.ts";
import { readStatus } from "../platform/snapshot.ts";
import { unique } from "../platform/text.ts";
import { setUpMessage } from "../worktree/commit_style.ts";
import { changedByInit } from "../worktree/init_files.ts";
import { type Answers, keepAnswers, readAnswers } from "./answers.ts";
import { applyChanges, planChanges, type Planned, undoChanges } from "./changes.ts";
import { type Core, coreChanges } from "./core_files.ts";
import { isGlobal } from "./draft.ts";
import type { DoctorFinding } from "./finding.ts";
import { privacyRemarks, unsharedWrites } from "./private.ts";
import type { RulesLanguage } from "./rules.ts";
import type { Action } from "./step.ts";
import { type Option, OPTIONS, partsOf, STEPS } from "./steps.ts";
import { engineFindings } from "./tool_findings.ts";

export interface InitWish {
  /** What the flags say. These overrule earlier answers, and a no takes the option out again. */
  named: Answers;
  /** What the user has just answered. */
  answered?: Answers;
  force?: boolean;
  language?: RulesLanguage;
  /** Have git ignore all of oah's. A project that does so already needs no such wish. */
  isPrivate?: boolean;
}

/** An option that cannot be set up, which does not hold up the others. */
export interface Obstacle {
  option: Option | null;
  problem: Refusal;
}

export interface InitPlan {
  answers: Answers;
  wish: InitWish;
  /** The files that every project gets belong to no option. */
  writes: (Planned & { option: Option | null })[];
  removals: (Planned & { option: Option | null })[];
  actions: (Action & { option: Option })[];
  obstacles: Obstacle[];
  remarks: string[];
  learnt: Core["learnt"];
  isPrivate: boolean;
}

/** What the config says now counts for more than what was once answered. */
function earlierAnswers(session: Session, { force }: InitWish): Answers {
  refuseLeftOut(session.git, CONFIG_FILE);
  const config = force ? null : readText(`${session.root}/${CONFIG_FILE}`);
  parseConfig(config);
  const configured = OPTIONS.flatMap((option) => {
    const { setting } = STEPS[option];
    const found = setting ? editPart(config, setting, CONFIG_FILE).found : "missing";
    return found === "missing" ? [] : [[option, found === "current"]];
  });
  return { ...readAnswers(session), ...Object.fromEntries(configured) };
}

/** The options that have no answer yet. It refuses now what would be refused after the questions. */
export function openQuestions(session: Session, wish: InitWish): Option[] {
  refuseWorker(session);
  const known = { ...earlierAnswers(session, wish), ...wish.named };
  return OPTIONS.filter((option) => known[option] === undefined && !STEPS[option].unavailable?.(session));
}

export function checkEngines(session: Session, { force }: InitWish): Promise<DoctorFinding[]> {
  const text = force ? null : readText(`${session.root}/${CONFIG_FILE}`);
  return engineFindings(session, text === null ? null : parseConfig(text));
}

async function planOption(session: Session, option: Option, { force, language, isPrivate }: InitWish) {
  const step = STEPS[option];
  const { changes: parts, leftOut } = await partsOf(session, step, { language, isPrivate });
  const all = [...parts, ...step.setting ? [step.setting] : []];
  // Such as Codex's hooks for a linked worktree, which it reads from the main checkout.
  const due = (await planChanges(session, all.filter((change) => isGlobal(session, change)), force))
    .flatMap(({ action, change }) => action === "keep" ? [] : change);
  const outside = [...Map.groupBy(due, ({ path }) => path)].map(([path, changes]): Action => ({
    about: `Write ${path}: ${changes[0]!.about}`,
    run: () => applyChanges(session, changes, { force }),
  }));
  return {
    changes: all.filter((change) => !isGlobal(session, change)),
    actions: [...await step.actions?.(session) ?? [], ...outside].map((action) => ({ ...action, option })),
    remarks: [
      ...await step.remarks?.(session, { isPrivate }) ?? [],
      ...leftOut.map((path) => {
        const instead = step.insteadOf?.[path];
        return `oah's part of ${path} is left out, since git would show it.${
          instead ? ` In its place: ${instead}` : ""
        }`;
      }),
    ],
  };
}

/** What `init` would do. It changes nothing. */
export async function planInit(session: Session, wished: InitWish): Promise<InitPlan> {
  const isPrivate = wished.isPrivate || await isPrivateProject(session.git);
  const wish = { ...wished, isPrivate };
  const { named, force = false } = wish;
  const defaults = openQuestions(session, wish).map((option) => [option, STEPS[option].byDefault]);
  const given: Answers = { ...earlierAnswers(session, wish), ...wish.answered, ...named };
  const chosen: Answers = { ...Object.fromEntries(defaults), ...given };
  const { changes, remarks, learnt } = await coreChanges(session, { force, isPrivate });
  const plan: InitPlan = {
    answers: given,
    wish,
    writes: [],
    removals: [],
    actions: [],
    obstacles: [],
    remarks,
    learnt,
    isPrivate,
  };
  const owners = new Map<SettingsChange, Option | null>(changes.map((change) => [change, null]));
  for (const option of OPTIONS) {
    const unavailable = STEPS[option].unavailable?.(session);
    if (unavailable) {
      if (named[option]) remarks.push(unavailable);
    } else if (chosen[option]) {
      const { value, problem } = await checked(() => planOption(session, option, wish));
      if (problem) plan.obstacles.push({ option, problem });
      for (const change of value?.changes ?? []) owners.set(change, option);
      plan.actions.push(...value?.actions ?? []);
      remarks.push(...value?.remarks ?? []);
    } else if (named[option] === false) {
      const { value } = await checked(() => undoOption(session, option, true));
      plan.removals.push(
        ...(value ?? []).filter(({ action }) => action === "remove").map((each) => ({ ...each, option })),
      );
    }
  }
  if (isPrivate) {
    const wanted = [...owners.keys()];
    const spare = (await unsharedWrites(session)).filter((each) =>
      !wanted.some((other) => isSamePart(each, other))
    );
    const undone = await undoChanges(session, spare, { dryRun: true });
    plan.removals.push(
      ...undone.filter(({ action }) => action === "remove").map((each) => ({ ...each, option: null })),
    );
    if (wanted.some((change) => owners.get(change) === "rules") && findProgram("codex", session)) {
      remarks.push(
        "Codex reads rules only from AGENTS.md, which is left alone. It learns of oah from the skill and the tools.",
      );
    }
    remarks.push(...await privacyRemarks(session));
  }
  const planned = (await planChanges(session, [...owners.keys()], force))
    .map((each) => ({ ...each, option: owners.get(each.change)! }));
  for (const { option, problem } of planned) if (problem) plan.obstacles.push({ option, problem });
  const isClear = ({ option, problem }: typeof planned[number]) =>
    option === null ? !problem : !plan.obstacles.some((each) => each.option === option);
  return { ...plan, writes: planned.filter(isClear) };
}

async function undoOption(session: Session, option: Option, dryRun: boolean): Promise<Planned[]> {
  const { undo, setting } = STEPS[option];
  if (undo) return await undo(session, dryRun);
  // A key that the user has set to something else is theirs.
  const settings = (await planChanges(session, setting ? [setting] : [])).filter(({ state }) =>
    state === "current"
  );
  const all = [...(await partsOf(session, STEPS[option])).changes, ...settings.map(({ change }) => change)];
  return await undoChanges(session, all, { dryRun });
}

/** `unready` are the options whose actions were not done. Their settings are left out with them. */
export async function applyInit(
  session: Session,
  plan: InitPlan,
  unready: Option[] = [],
): Promise<Planned[]> {
  const { force } = plan.wish;
  const removed: Planned[] = [];
  for (const [option, planned] of Map.groupBy(plan.removals, ({ option }) => option)) {
    const undone = option
      ? await undoOption(session, option, false)
      : await undoChanges(session, planned.map(({ change }) => change).reverse());
    removed.push(...undone.filter(({ action }) => action === "remove"));
  }
  const waiting = unready.map((option) => STEPS[option].setting);
  const writes = plan.writes.filter(({ change }) => !waiting.includes(change));
  const isNew = writes.some(({ option, action }) => option === "agents" && action !== "keep");
  if (isNew) session.report({ kind: "doing", text: "asking claude for its models" });
  const fresh = isNew
    ? (await partsOf(session, STEPS.agents, { fresh: true, isPrivate: plan.isPrivate })).changes
    : [];
  const changes = writes.map(({ change }) => fresh.find(({ path }) => path === change.path) ?? change);
  const written = await applyChanges(session, changes, { force });
  // Hooks know a repository that uses oah by its store.
  new Store(session.stateDir).close();
  if (Object.keys(plan.answers).length > 0) keepAnswers(session, plan.answers);
  return [...removed, ...written];
}

/** The first task then finds the map of what depends on what. It is a cache, so a failure holds nothing up. */
export async function mapProject(session: Session): Promise<number | null> {
  const head = await session.git.commitOf("HEAD");
  if (!head) return null;
  const { value } = await checked(() =>
    withCache(session, async (cache) => {
      const { paths } = await mapOfTree(session, cache, head);
      await historyOf(session, cache, head);
      return paths.length;
    })
  );
  session.signal.throwIfAborted();
  return value;
}

/** What only the user can still do for the options that were just written, such as trusting Codex's hooks. */
export async function leftToDo(session: Session, { writes }: InitPlan): Promise<DoctorFinding[]> {
  const written = unique(writes.flatMap(({ option, action }) => action === "keep" ? [] : option ?? []));
  const found = await Promise.all(written.map((option) => STEPS[option].findings?.(session) ?? []));
  return found.flat().filter(({ ok }) => !ok);
}

/** The files that hold nothing uncommitted but what `init` wrote. */
export async function uncommittedInitFiles({ git }: Session): Promise<string[]> {
  return await changedByInit(git, await readStatus(git));
}

/** Commits those paths alone, whatever else is staged. */
export async function commitInitFiles({ git }: Session, paths: string[]): Promise<void> {
  const literal = paths.map((path) => `:(literal)${path}`);
  await git.run([...ANY_LINE_ENDS, "add", "--", ...literal]);
  const message = `--message=${await setUpMessage(git)}`;
  await git.run([...ANY_LINE_ENDS, "commit", "--quiet", "--only", message, "--", ...literal]);
}
