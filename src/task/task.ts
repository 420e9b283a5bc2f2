import { oah } from "../platform/advice.ts";
import type { Code } from "../platform/codes.ts";
import { type Config, parseConfig } from "../platform/config.ts";
import { refuse } from "../platform/errors.ts";
import { DRAFT_SUFFIX } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import { isLocked } from "../platform/locks.ts";
import { CONFIG_FILE, isWithin, TASKS_FOLDER } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { type Snapshot, takeSnapshot } from "../platform/snapshot.ts";
import { capped } from "../platform/text.ts";
import { remaining } from "./budget.ts";
import type { CallStart, TaskEvent } from "./events.ts";
import { folded } from "./fold.ts";
import { heldFolder, holdNow, namedBy } from "./held.ts";
import { modesInUse } from "./mode.ts";
import { withoutRewrites } from "./rewrites.ts";
import type { TaskState } from "./state.ts";

const TASK_NAME = /^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/;
const MOMENT_MS = 250;
/** Event types that other tasks look up by this task's name. */
const INDEXED = new Set<TaskEvent["type"]>(["opened", "closed", "lease", "reviewed"]);
const isIndexed = (type: TaskEvent["type"]): boolean =>
  INDEXED.has(type) || modesInUse().some(({ indexed }) => indexed?.includes(type));

/** A name becomes a branch and a folder, so it must suit git and every file system. */
export function checkTaskName(name: string): string {
  if (!TASK_NAME.test(name) || /\.\.|\.$|\.lock$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name)) {
    refuse("OAH_TASK_NAME_INVALID", `"${name}" cannot name a task.`);
  }
  return name;
}

/** Tells the files of oah's that no commit of the task takes, even where git would. */
function staysLocal({ name, rules, ignoresTasks }: TaskState): (path: string) => boolean {
  const folder = rules.isPrivate ? ".oah" : ignoresTasks ? `${TASKS_FOLDER}/${name}` : null;
  return (path) => folder !== null && isWithin(folder, path);
}

/** One task's history, and the state that it folds to. */
export class Task {
  #state: TaskState | null = null;
  #seen = 0;
  #git: Git | null = null;
  readonly #configs = new Map<string | null, Config>();
  readonly #held = new Set<string>();
  #look: { snapshot: Snapshot; worktree: string; at: number } | null = null;

  constructor(readonly session: Session, private readonly spelling: string) {}

  #catchUp(): void {
    this.session.store.replay<TaskEvent>(this.spelling, this.#seen, (event) => {
      this.#state = folded(this.#state, event);
      this.#seen = event.id;
    });
  }

  get exists(): boolean {
    this.#catchUp();
    return this.#state !== null;
  }

  /** Always current: it first folds whatever was recorded since the last look. */
  get state(): TaskState {
    if (!this.exists) refuse("OAH_TASK_NOT_FOUND", `There is no task named ${this.spelling}.`);
    return this.#state!;
  }

  get name(): string {
    return this.#state?.name ?? this.spelling;
  }

  get git(): Git {
    const { worktree } = this.state;
    if (this.#git?.cwd !== worktree) this.#git = this.session.git.at(worktree);
    return this.#git;
  }

  /** How work runs: the checkout's config, as recorded. */
  get settings(): Config {
    return this.#config(this.state.settings, CONFIG_FILE);
  }

  /** How work is judged: the base commit's config. */
  get baseSettings(): Config {
    const { rules, base } = this.state;
    return this.#config(
      rules.config,
      rules.fromCheckout ? CONFIG_FILE : `${base.slice(0, 10)}:${CONFIG_FILE}`,
    );
  }

  get lockFile(): string {
    return `${this.session.stateDir}/locks/task-${this.name.toLowerCase()}.lock`;
  }

  get logFolder(): string {
    return `${this.session.stateDir}/runs/${this.name}`;
  }

  laneFolder(lane: string): string {
    return `${this.logFolder}/lanes/${lane}`;
  }

  callFolder({ number, stage }: Pick<CallStart, "number" | "stage">, lane?: string): string {
    return `${lane ? this.laneFolder(lane) : this.logFolder}/${String(number).padStart(3, "0")}-${stage}`;
  }

  /** What sets the mark on a lane's processes apart from its task's. */
  get markSuffix(): string {
    return "";
  }

  get nextCall(): number {
    return this.state.spend.calls + 1;
  }

  /** What the open call may cost. */
  get usdForCall(): number {
    return remaining(this.state, this.settings).usd;
  }

  get isRunning(): boolean {
    return isLocked(this.lockFile);
  }

  /** Whether this object has given anything a ref. */
  get hasHeld(): boolean {
    return this.#held.size > 0;
  }

  /** Keeps git objects from `git gc`. */
  protected hold(ids: string[]): void {
    for (const id of new Set(ids).difference(this.#held)) {
      holdNow(this.session.git, `${heldFolder(this.name)}/${id}`, id);
      this.#held.add(id);
    }
  }

  /** Records the events together or not at all. */
  record(...events: TaskEvent[]): void {
    const { store } = this.session;
    this.hold(events.flatMap(namedBy));
    store.transact(() => {
      for (const event of events) {
        store.append(event, { task: this.name, key: isIndexed(event.type) ? this.name : undefined });
      }
    });
    this.#catchUp();
  }

  /** Tells the user something now, and again in the summary. */
  notice(code: Code, text: string): void {
    if (this.state.notices.some((earlier) => earlier.text === text)) return;
    this.record({ type: "noticed", code, text });
    this.session.report({ kind: "notice", code, text });
  }

  async snapshot(): Promise<Snapshot> {
    const { own, leftovers, installed, rewrites } = this.state;
    // oah's own worktree is cleared of leftovers, so a file that is there again is somebody's.
    const litter = new Set([...(own ? [] : leftovers), ...installed]);
    const isLocal = staysLocal(this.state);
    const seen = await takeSnapshot(
      this.git,
      (path) => litter.has(path) || isLocal(path) || path.endsWith(DRAFT_SUFFIX),
    );
    return this.#remember(await withoutRewrites(this.git, seen, rewrites));
  }

  #remember(snapshot: Snapshot): Snapshot {
    this.#look = { snapshot, worktree: this.git.cwd, at: Date.now() };
    return snapshot;
  }

  /** For whatever changes the worktree's files after a snapshot. */
  forgetLook(): void {
    this.#look = null;
  }

  /** The last snapshot, if it was taken a moment ago. For a caller who knows that oah has changed no file since. */
  get lastLook(): Snapshot | undefined {
    const look = this.#look;
    return look?.worktree === this.state.worktree && Date.now() - look.at < MOMENT_MS
      ? look.snapshot
      : undefined;
  }

  /** A snapshot after a command ran, and the untracked files that are new since `before`, which it leaves out. */
  async snapshotAfter(
    before: Pick<Snapshot, "untracked">,
    rewrites = this.state.rewrites,
  ): Promise<{ after: Snapshot; created: string[] }> {
    const known = new Set(before.untracked);
    const installed = new Set(this.state.installed);
    const isLocal = staysLocal(this.state);
    const created: string[] = [];
    let isPlain = rewrites === this.state.rewrites;
    const seen = await takeSnapshot(this.git, (path) => {
      isPlain &&= known.has(path) || installed.has(path) || isLocal(path);
      if (!known.has(path) && !installed.has(path) && !isLocal(path) && !path.endsWith("/")) {
        created.push(path);
      }
      return !known.has(path);
    });
    const after = await withoutRewrites(this.git, seen, rewrites);
    this.forgetLook();
    return { after: isPlain ? this.#remember(after) : after, created };
  }

  #config(text: string | null, name: string): Config {
    let config = this.#configs.get(text);
    if (!config) this.#configs.set(text, config = parseConfig(text, name));
    return config;
  }
}

export function openTaskNames(session: Session): string[] {
  return session.store.openTasks();
}

/** An empty word, as from a script's unset variable, begins no name. */
export const startingWith = (names: string[], word: string): string[] =>
  word === "" ? [] : names.filter((name) => name.toLowerCase().startsWith(word.toLowerCase()));

/**
 * The tasks that may be meant, of which there is at least one. A whole name comes before the start of one, and
 * an open task before an ended one. Without a name, this worktree's come before the other open ones.
 */
export function candidatesFor(session: Session, name?: string): Task[] {
  const wanted = name ?? session.env.OAH_TASK;
  const named = wanted === undefined ? null : new Task(session, wanted);
  if (named?.exists) return [named];
  const names = openTaskNames(session);
  const tasks = (some: string[]) => some.map((each) => new Task(session, each));
  if (name !== undefined) {
    const open = startingWith(names, name);
    const begun = open.length > 0 ? open : startingWith(session.store.endedTasks(), name);
    if (begun.length > 0) return tasks(begun);
    refuse("OAH_TASK_NOT_FOUND", `There is no task named ${name}.`, {
      details: names.length > 0 ? [`Open tasks: ${capped(names).join(", ")}`] : [],
    });
  }
  if (names.length === 0) {
    refuse("OAH_TASK_NOT_FOUND", "There is no open task.", { next: oah`run "what you want"` });
  }
  const open = tasks(names);
  const here = open.filter((task) => task.state.worktree === session.root);
  return here.length > 0 ? here : open;
}

export function refuseAmbiguous(tasks: Task[], name?: string): never {
  const which = name === undefined ? "could be meant" : `begin with ${name}`;
  refuse("OAH_TASK_AMBIGUOUS", `Several tasks ${which}: ${capped(tasks.map((t) => t.name)).join(", ")}.`);
}

/** The only task that may be meant. A command that can ask, or that could do harm, uses `chooseTask`. */
export function findTask(session: Session, name?: string): Task {
  const tasks = candidatesFor(session, name);
  return tasks.length === 1 ? tasks[0]! : refuseAmbiguous(tasks, name);
}
