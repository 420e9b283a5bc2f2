// The copies of all checkouts that one task's command keeps, from look to look.
import { resolve } from "pathe";
import { sleep } from "../../platform/context.ts";
import { messageOf } from "../../platform/errors.ts";
import { exists, makeFolder, readText, writeText } from "../../platform/files.ts";
import type { Git } from "../../platform/git.ts";
import { memo } from "../../platform/memo.ts";
import {
  datedName,
  dateOf,
  deleteRefs,
  listRefs,
  OWN_REFS,
  plainGit,
  setRefs,
} from "../../platform/own_refs.ts";
import { HUMAN, UNKNOWN } from "../../task/authors.ts";
import type { TaskState } from "../../task/state.ts";
import { openTaskNames, Task } from "../../task/task.ts";
import { type Copy, stampOf, takeCopy, touchedSince } from "./copy.ts";
import { placesAround, type WatchedCheckout, worktreesOf } from "./places.ts";
import { rescue } from "./rescue.ts";
import { readSharedRefs, type SharedRefs } from "./shared_refs.ts";
import { readJournal } from "./span.ts";
import { findVanished, pathsIn } from "./vanished.ts";

/** The longest time between two looks under a step. */
export const MAX_PAUSE_MS = 15_000;
const MAX_EARLIER = 20;
/** Before work is said to have vanished: how often to look again at most, and how long to wait first. */
const MAX_LOOKS = 4;
const SETTLE_MS = 100;
/** Looks at other tasks' worktrees take up at most one part in this many of the time, however many there are. */
const PATIENCE = 10;
/** Up to this many are looked at every time. */
const FEW_TASKS = 2;

interface Kept {
  copy: Copy;
  /** As they were then. */
  refs: SharedRefs;
  /** The other tasks that work there, each with the id of its last event. */
  tasks: [name: string, lastEvent: number][];
  wasBusy: boolean;
  isUsers: boolean;
}

/** What was running while the files changed. */
export interface Witness {
  during: string;
  since: number;
  /** A worker may change the task's own worktree. */
  edits: boolean;
  /** Whether it ran a git command in that checkout that can take work away. */
  discardedIn(root: string): Promise<boolean>;
}

/** `git worktree move` has taken it elsewhere. */
function hasMoved({ gitDir }: Copy): boolean {
  const dotGit = readText(`${gitDir}/gitdir`)?.trim();
  return dotGit !== undefined && exists(resolve(gitDir, dotGit));
}

/** Whether all that a task has not committed was written by engines. */
const isAllEngines = ({ kept, uncommittedAuthors: authors }: TaskState): boolean =>
  Object.keys(kept).length === 0 && authors.length > 0 && !authors.includes(HUMAN) &&
  !authors.includes(UNKNOWN);

const isAtWork = (task: Task): boolean => task.state.control.holder !== null && task.isRunning;

const copiesFolder = (task: string): string => `${OWN_REFS.copies}/${task.toLowerCase()}`;

export class Watch {
  #kept = new Map<string, Kept>();
  /** The ref of each tree in `#kept`. */
  #refs = new Map<string, string>();
  #others = { lookedAt: 0, ms: 0 };
  readonly #git: Git;
  readonly #taskNamed: (name: string) => Task;
  sharedRefs: SharedRefs = { stash: [], branches: [] };
  /** When the last look ended. */
  lookedAt = 0;
  /** How long it took. */
  lookMs = 0;

  constructor(private readonly task: Task, private readonly folder: string) {
    this.#git = plainGit(task.session.git);
    this.#taskNamed = memo((name) => new Task(task.session, name));
  }

  /** Takes up the copies of a command that died. */
  async recall(): Promise<void> {
    const kept = readJournal<Kept[]>(`${this.folder}/copies.json`) ?? [];
    this.#kept = new Map(kept.map((each) => [each.copy.root, each]));
    const refs = await listRefs(this.#git, copiesFolder(this.task.name));
    this.#refs = new Map([...refs].map(([ref, tree]) => [tree, ref]));
  }

  /** Whether any copied file has changed. It starts no process. */
  get isTouched(): boolean {
    return [...this.#kept.values()].some(({ copy }) => touchedSince(copy).length > 0);
  }

  #lastEventOf(name: string, after = 0): number {
    return this.task.session.store.history(name, after).at(-1)?.id ?? after;
  }

  #copyOf(place: WatchedCheckout): Promise<Copy> {
    return takeCopy(this.#git, this.folder, place, this.#kept.get(place.root)?.copy);
  }

  /** A worker may delete its own files, and so may oah on its behalf. */
  async #isWorkersBusiness(
    { copy: { root }, tasks, wasBusy, isUsers }: Kept,
    witness: Witness,
  ): Promise<boolean> {
    const { state } = this.task;
    if (witness.edits && root === state.worktree) {
      return state.syncing !== null || (isAllEngines(state) && !await witness.discardedIn(root));
    }
    const others = tasks.map(([name]) => this.#taskNamed(name));
    const hasWorked = isUsers
      ? others.some(isAtWork)
      : tasks.some(([name, last]) => this.#lastEventOf(name, last) !== last);
    if (!wasBusy && !hasWorked) return false;
    const isDeleted = !exists(root) && others.some(({ state }) => !state.ending && state.worktree === root);
    return !isDeleted && !await witness.discardedIn(root);
  }

  /** In the user's own checkout, what came during a call and soon went again is the worker's trial. */
  #withoutTrials(copy: Copy, { edits, since }: Witness): Copy {
    if (!edits || copy.root !== this.task.state.worktree) return copy;
    const from = Math.max(since, Date.now() - MAX_PAUSE_MS);
    return { ...copy, files: copy.files.filter(({ listedAt }) => !(listedAt > from)) };
  }

  /** Reports what vanished from one checkout. Returns whether the old copy holds versions that are now nowhere else. */
  async #compare(
    kept: Kept,
    place: WatchedCheckout | undefined,
    now: Copy | null,
    witness: Witness,
  ): Promise<boolean> {
    if (touchedSince(kept.copy).length === 0) return false;
    if (await this.#isWorkersBusiness(kept, witness)) return true;
    const [git, hasDiscarded] = [this.#git, await witness.discardedIn(kept.copy.root)];
    const copy = hasDiscarded ? kept.copy : this.#withoutTrials(kept.copy, witness);
    const step = { hasDiscarded, worktrees: worktreesOf(this.task) };
    let gone = await findVanished(git, this.folder, copy, kept.refs, now, step);
    // A look may fall between the steps of a `git stash pop` or of an editor's save, so the files must hold still for one.
    for (let look = 0; place && look < MAX_LOOKS && pathsIn(gone).length > 0; look++) {
      const versions = () =>
        pathsIn(gone).map((path) => [path, stampOf(`${copy.root}/${path}`)?.version]).join();
      const seen = versions();
      await sleep(SETTLE_MS);
      gone = await findVanished(git, this.folder, copy, kept.refs, await this.#copyOf(place), step);
      if (versions() === seen) break;
    }
    if (pathsIn(gone).length > 0) await rescue(this.task, git, this.folder, witness.during, copy, gone);
    return gone.isOverwritten || copy.files.length < kept.copy.files.length;
  }

  /** Gives each tree in `#kept` a ref, and takes the others' away. Those in `overwritten` stay a while longer. */
  async #holdCopies(overwritten: string[]): Promise<void> {
    const trees = [...this.#kept.values()].flatMap(({ copy }) => [copy.tree, copy.stagedTree]);
    const refs = new Map(
      trees.filter((tree) => tree !== null).map((tree) => [
        tree,
        this.#refs.get(tree) ?? `${copiesFolder(this.task.name)}/${datedName()}`,
      ]),
    );
    const earlier = overwritten.length > 0 ? [...(await listRefs(this.#git, OWN_REFS.earlier)).keys()] : [];
    const oldest = earlier.sort((a, b) => dateOf(b) - dateOf(a)).slice(
      Math.max(0, MAX_EARLIER - overwritten.length),
    );
    await setRefs(this.#git, [
      ...[...refs].filter(([tree]) => !this.#refs.has(tree)).map(([tree, ref]) => [ref, tree] as const),
      ...overwritten.map((tree) => [`${OWN_REFS.earlier}/${datedName()}`, tree] as const),
      ...[...this.#refs].filter(([tree]) => !refs.has(tree)).map(([, ref]) => [ref, null] as const),
      ...oldest.map((ref) => [ref, null] as const),
    ]);
    this.#refs = refs;
    writeText(`${this.folder}/copies.json`, JSON.stringify([...this.#kept.values()]), 0o600);
  }

  /** Copies each checkout afresh. With a `witness`, what vanished since the last look is reported. */
  async look(witness: Witness | null): Promise<void> {
    const { session, name } = this.task;
    makeFolder(this.folder);
    const others = openTaskNames(session).filter((each) => each !== name).map(this.#taskNamed);
    const places = placesAround(this.task, others);
    const startedAt = Date.now();
    const isAllDue = others.length <= FEW_TASKS ||
      startedAt - this.#others.lookedAt > PATIENCE * this.#others.ms;
    const before = new Map(this.#kept);
    const reading = readSharedRefs(this.#git);
    reading.catch(() => {});
    const kept = await Promise.all(places.map(async (place): Promise<Kept | undefined> => {
      const last = before.get(place.root);
      if (last && !place.isUsers && !isAllDue && touchedSince(last.copy).length === 0) return last;
      const wasBusy = place.tasks.some(isAtWork);
      const tasks = place.tasks.map(({ name }): Kept["tasks"][number] => [
        name,
        this.#lastEventOf(name, last?.tasks.find(([each]) => each === name)?.[1]),
      ]);
      try {
        const copy = await this.#copyOf(place);
        const isOwnRepository = copy.keptIn && copy.files.length > 0;
        const refs = await (isOwnRepository ? readSharedRefs(plainGit(this.#git, copy.root)) : reading);
        return { copy, refs, tasks, wasBusy, isUsers: place.isUsers };
      } catch (error) {
        if (place.isUsers && !session.signal.aborted) this.warn(place.root, error);
        return last;
      }
    }));
    if (isAllDue) this.#others = { lookedAt: Date.now(), ms: Date.now() - startedAt };
    this.sharedRefs = await reading;
    const now = new Map(kept.flatMap((each) => each ? [[each.copy.root, each] as const] : []));

    const overwritten: string[] = [];
    for (const [root, last] of witness ? before : []) {
      const place = places.find((each) => each.root === root);
      // It was not looked at, its task has ended, or it is somewhere else.
      if (now.get(root) === last || (!place && (exists(`${root}/.git`) || hasMoved(last.copy)))) {
        continue;
      }
      const isOverwritten = await this.#compare(last, place, now.get(root)?.copy ?? null, witness!);
      if (isOverwritten && last.copy.tree) overwritten.push(last.copy.tree);
    }
    this.#kept = now;
    await this.#holdCopies(overwritten);
    this.lookedAt = Date.now();
    this.lookMs = this.lookedAt - startedAt;
  }

  warn(what: string, error: unknown): void {
    this.task.notice("OAH_NET_FAILED", `oah could not look after ${what}: ${messageOf(error)}`);
  }

  /** For a dead command's copies that could not be compared. They may hold work that is nowhere else. */
  async keepUncompared(): Promise<void> {
    const refs = [...this.#refs];
    [this.#refs, this.#kept] = [new Map(), new Map()];
    await setRefs(
      this.#git,
      refs.flatMap(([tree, ref]) =>
        [[ref.replace(OWN_REFS.copies, OWN_REFS.lost), tree], [ref, null]] as const
      ),
    );
  }

  /** Lets the copies go. What vanished has refs of its own. */
  async release(): Promise<void> {
    await deleteRefs(this.#git, this.#refs.values());
  }
}
