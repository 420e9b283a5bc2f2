// The clean room and a reviewer's copy are set up for one commit after another. Installing packages is most of that, and
// mostly comes out the same. So an install is kept for the next commit where oah has seen that it cannot differ.
import { basename, dirname } from "pathe";
import type { Env } from "../platform/context.ts";
import { checked, type Refusal } from "../platform/errors.ts";
import { exists, ifReadable, listFolder, lstat, remove, removeAnyway, writeText } from "../platform/files.ts";
import { type Git, splitNul } from "../platform/git.ts";
import { nestOf } from "../platform/layout.ts";
import type { Session } from "../platform/repository.ts";
import { realPath } from "../platform/site.ts";
import { isPackageFile, isPackageSetting, onlyInstalls } from "../task/lock_files.ts";
import type { Task } from "../task/task.ts";
import { copyPackages } from "./copy_packages.ts";
import { digestOfInputs, ranOwnCode } from "./install_inputs.ts";
import { activePython } from "./python.ts";
import { runSetup } from "./set_up.ts";
import { watchReads } from "./watched_reads.ts";

/** A project without a lock file gets other versions over time, and a tool may be replaced behind its name. */
const MAX_AGE_MS = 24 * 3_600_000;

/** What one command of the set-up did. */
interface Install {
  /** The files that it read, and the folders that it listed. */
  read: string[];
  /** The files and folders outside the commit that stood afterwards, without what is inside them. */
  roots: string[];
  /** Those and all that is inside them, each with its stamp. */
  stamps: Record<string, string>;
  /** It has told git something, as husky does, which a copy of its files would not. */
  usesGit: boolean;
  ranOwnCode: boolean;
}

interface Memory {
  key: string;
  at: number;
  task: string;
  commit: string;
  /** Of the first commands, up to one that did more than install. */
  installs: Install[];
}

/** What `oah init` writes comes and goes between the commits of a first task, and is nothing to an install. */
const isInits = (path: string): boolean =>
  /^(\.(oah|claude|codex|agents|gitignore|prettierignore|mcp\.json)|(AGENTS|CLAUDE)\.md)(\/|$)/.test(path);
/** As tests are usually named. No install looks for one. */
const isTest = (path: string): boolean => /(^|\/)(tests?|__tests__|spec)\/|[._](test|spec)\.\w+$/.test(path);

const stampOf = ({ isDirectory, size, mtime, mode, ino }: Deno.FileInfo): string =>
  isDirectory ? "folder" : `${size} ${Number(mtime)} ${mode} ${ino}`;

/** No link is followed, and `visit` says whether to go into a folder. */
function walk(top: string, paths: string[], visit: (path: string, stamp: string) => boolean): void {
  for (const path of paths) {
    const info = lstat(`${top}/${path}`);
    if (!info || !visit(path, stampOf(info)) || !info.isDirectory) continue;
    walk(top, listFolder(`${top}/${path}`).map(({ name }) => `${path}/${name}`), visit);
  }
}

/** Takes away what has been added since, such as a tool's cache. False if anything was changed or is gone. */
function restore(folder: string, { roots, stamps }: Install): boolean {
  let intact = 0;
  walk(folder, roots, (path, stamp) => {
    if (!Object.hasOwn(stamps, path)) removeAnyway(`${folder}/${path}`);
    if (stamps[path] === stamp) intact++;
    return stamps[path] === stamp;
  });
  return intact === Object.keys(stamps).length;
}

/** How many of the set-up's first commands only install packages. */
function installsIn({ settings, session, state }: Task): number {
  // Nothing tells what an install reads in a submodule, or in a sibling folder.
  const { worktree } = state;
  if (
    settings.worktree.setup.length === 0 || exists(`${worktree}/.gitmodules`) || nestOf(worktree) !== worktree
  ) return 0;
  // What is installed beside the user's activated Python is made anew with each set-up.
  if (activePython(session.env, session.platform)) return 0;
  const { setup } = settings.worktree;
  const other = setup.findIndex((command) => !onlyInstalls(command));
  return other < 0 ? setup.length : other;
}

/** The packages in one folder. `file` remembers them, and lies where nothing that runs in the folder writes. */
export class Packages {
  #memory: Memory | null = null;

  constructor(private readonly task: Task, private readonly git: Git, private readonly file: () => string) {}

  /** Whether there is anything to install ahead of time. */
  static areWanted(task: Task): boolean {
    return installsIn(task) > 0;
  }

  get #installs(): Install[] {
    return this.#memory?.installs ?? [];
  }

  /** Ends the keeping of all but the first `count` installs. */
  forget(count = 0): void {
    if (count > 0 && count >= this.#installs.length) return;
    this.#memory = count > 0 ? { ...this.#memory!, installs: this.#installs.slice(0, count) } : null;
    if (this.#memory) writeText(this.file(), JSON.stringify(this.#memory));
    else remove(this.file());
  }

  /** How many installs have nothing to do with these paths. `comeOrGo` are those that are added or deleted. */
  #untouchedBy(paths: string[], comeOrGo: string[] = []): number {
    if (paths.some((path) => isPackageSetting(path) && !isInits(path))) return 0;
    const first = this.#installs.findIndex((install) => {
      const read = new Set(install.read);
      // Looking for a file by its name leaves no trace. A package manager looks beside those that it reads.
      const searched = new Set([".", ...install.read, ...install.read.map(dirname)]);
      const isMissed = (path: string) => searched.has(dirname(path)) || (install.ranOwnCode && !isTest(path));
      return paths.some((path) => read.has(path)) ||
        comeOrGo.some((path) => !isInits(path) && isMissed(path));
    });
    return first < 0 ? this.#installs.length : first;
  }

  /** A new folder counts as a new entry of the folder above it. */
  async #entriesThatDiffer(commit: string): Promise<string[]> {
    const args = ["diff-tree", "-r", "-t", "-z", "--no-renames", "--name-only", "--diff-filter=ADT"];
    return splitNul(await this.task.git.remember([...args, this.#memory!.commit, commit]));
  }

  /** Decides what holds for `commit`, and gives the paths that emptying the folder must spare. */
  async keptFor(commit: string): Promise<string[]> {
    if (installsIn(this.task) === 0) return [];
    const key = await digestOfInputs(this.task, this.git.cwd);
    const memory: Memory | null = ifReadable(() => JSON.parse(Deno.readTextFileSync(this.file())));
    const holds = memory?.key === key && Date.now() - memory.at < MAX_AGE_MS &&
      (memory.task === this.task.name || !memory.installs.some(({ ranOwnCode }) => ranOwnCode));
    this.#memory = holds ? memory : null;
    // It is on record that this set-up does more than install.
    if (this.#memory?.installs.length === 0) return [];
    // The commit may be one that git has dropped since.
    const { value: count } = await checked(async () => {
      if (!this.#memory) return 0;
      const changes = await this.task.git.changes(this.#memory.commit, commit);
      const entries = changes.length > 0 ? await this.#entriesThatDiffer(commit) : [];
      const count = this.#untouchedBy(changes.map(({ path }) => path), entries);
      return count > 0 && restore(this.git.cwd, this.#installs[count - 1]!) ? count : 0;
    });
    this.forget(count ?? 0);
    return this.#installs.at(-1)?.roots ?? [];
  }

  /** Whether set-up has to run again when this file of the commit changes. */
  isSetUpFrom(path: string): boolean {
    return this.#untouchedBy([path]) < this.task.settings.worktree.setup.length;
  }

  /** Whether what is kept leaves set-up nothing to do. */
  get isWholeSetUp(): boolean {
    return this.#installs.length === this.task.settings.worktree.setup.length;
  }

  /** Whether installing now would spare a later commit anything. */
  get isWorthInstalling(): boolean {
    return this.#memory === null && installsIn(this.task) > 0;
  }

  async #others(): Promise<string[]> {
    const listing = await this.git.run(["ls-files", "-z", "--others", "--directory"]);
    return splitNul(listing).map((path) => path.replace(/\/$/, ""));
  }

  /** Runs the installs one by one, and notes what each did. Gives how many have run. */
  async #install(commit: string, env: Env, report: Session["report"]) {
    const { task, git } = this;
    const before = new Set(await this.#others());
    const memory: Memory = {
      key: await digestOfInputs(this.task, this.git.cwd),
      at: Date.now(),
      task: task.name,
      commit,
      installs: [],
    };
    let count = 0;
    while (count < installsIn(this.task) && count === memory.installs.length) {
      const reads = await watchReads(git);
      if (!reads) break;
      let verbs: string[] = [];
      const command = task.settings.worktree.setup[count++]!;
      const failure = await runSetup(task, git.cwd, env, report, [command], (runs) => {
        verbs = runs.filter(({ worktree }) => worktree === realPath(git.cwd)).map(({ verb }) => verb);
      });
      // It may have the commit's files from git. Setting up hooks takes none.
      const readsCommit = verbs.some((verb) => verb !== "config");
      if (failure) return { count, failure };
      const { read, isChanged, unreadLike } = await reads();
      const roots = (await this.#others()).filter((path) => !before.has(path));
      if (isChanged || readsCommit || !roots.every(isPackageFile)) break;
      const stamps: Install["stamps"] = {};
      walk(git.cwd, roots, (path, stamp) => {
        stamps[path] = stamp;
        // Some file systems copy a file without reading it.
        read.push(...unreadLike(basename(path), parseInt(stamp)));
        return true;
      });
      memory.installs.push({
        read,
        roots,
        stamps,
        usesGit: verbs.length > 0,
        ranOwnCode: ranOwnCode(git.cwd, read),
      });
    }
    writeText(this.file(), JSON.stringify(memory));
    this.#memory = memory;
    return { count, failure: null };
  }

  /** Runs no more of the set-up than may be kept. */
  async install(commit: string, env: Env, report: Session["report"]): Promise<Refusal | null> {
    return (await this.#install(commit, env, report)).failure;
  }

  /** Runs what is left of the set-up, in a folder that holds `commit` and what was spared. */
  async setUp(commit: string, env: Env, report: Session["report"]): Promise<Refusal | null> {
    const { task, git } = this;
    const { count, failure } = this.isWorthInstalling
      ? await this.#install(commit, env, report)
      : { count: this.#installs.length, failure: null };
    return failure ?? await runSetup(task, git.cwd, env, report, task.settings.worktree.setup.slice(count));
  }

  /** Copies what is kept into a folder that has the same commit's files. False where it has to be installed there. */
  async #copyTo(folder: string): Promise<boolean> {
    const { state, session } = this.task;
    const last = this.#installs.at(-1);
    const places = { from: this.git.cwd, to: folder, name: basename(state.corner) };
    return last !== undefined &&
      await copyPackages(places, last.roots, Object.keys(last.stamps), session.signal);
  }

  /** Gives how many commands of its set-up that spares the task's worktree. */
  async copyToWorktree(): Promise<number> {
    const isCopied = !this.#installs.some(({ usesGit }) => usesGit) &&
      await this.#copyTo(this.task.state.worktree);
    return isCopied ? this.#installs.length : 0;
  }

  /** Takes a copy of another folder's packages, where this one has none. */
  async takeFrom(other: Packages): Promise<void> {
    const folder = this.git.cwd;
    if (!this.isWorthInstalling || !await other.#copyTo(folder)) return;
    const theirs = other.#installs.at(-1)!.stamps;
    // What a later command has changed must not pass for what an earlier one left.
    const restamped = (
      [path, stamp]: [string, string],
    ) => [path, stamp === theirs[path] ? stampOf(lstat(`${folder}/${path}`)!) : stamp];
    const installs = other.#installs.map((install) => (
      { ...install, stamps: Object.fromEntries(Object.entries(install.stamps).map(restamped)) }
    ));
    this.#memory = { ...other.#memory!, key: await digestOfInputs(this.task, folder), installs };
    writeText(this.file(), JSON.stringify(this.#memory));
  }

  /** Runs those commands again that may have to do with a file which has been changed in place. */
  async setUpAfter(path: string, env: Env, report: Session["report"]): Promise<Refusal | null> {
    const count = this.#untouchedBy([path]);
    if (count < this.#installs.length) this.forget(count);
    return await runSetup(
      this.task,
      this.git.cwd,
      env,
      report,
      this.task.settings.worktree.setup.slice(count),
    );
  }
}
