// The clean room: a worktree that no engine has touched. It holds exactly one commit, with set-up run on that.
import { join } from "pathe";
import { goesOnAfterTests, runsTests } from "../gates/commands.ts";
import type { Gate } from "../gates/ledger.ts";
import { readResults, type TestResults } from "../gates/results.ts";
import { checkEnv, evidenceOf, startCheck, takeCheckSlot } from "../gates/run.ts";
import type { Verdict } from "../gates/runner.ts";
import type { Evidence } from "../gates/status.ts";
import type { Env } from "../platform/context.ts";
import { insist, type Refusal, refuse } from "../platform/errors.ts";
import {
  exists,
  lstat,
  makeFolder,
  remove,
  removeAndPrune,
  removeAnyway,
  writeText,
} from "../platform/files.ts";
import { Git, splitNul } from "../platform/git.ts";
import { nestOf } from "../platform/layout.ts";
import { UNNOTICED } from "../platform/own_refs.ts";
import type { Session } from "../platform/repository.ts";
import { realPath } from "../platform/site.ts";
import { gitFolder, isLargeCheckout, readStatus, restorePaths } from "../platform/snapshot.ts";
import { sparsePatternsOf } from "../platform/sparse.ts";
import { updateSubmodules } from "../platform/submodules.ts";
import { among } from "../platform/text.ts";
import { privateCommit } from "../platform/trees.ts";
import { isCheckoutOf } from "../platform/worktree_links.ts";
import { Beside } from "../task/beside.ts";
import type { Before } from "../task/events.ts";
import { endAllIn, MARK, markIn } from "../task/process_marks.ts";
import { Task } from "../task/task.ts";
import { diskProblem } from "../worktree/commands.ts";
import { copyFile, filesToCopy } from "../worktree/copies.ts";
import { otherCheckouts } from "../worktree/environment.ts";
import { checkOutFiles, ENCRYPTS, lendKeys } from "../worktree/filters.ts";
import { withNet } from "../worktree/net/net.ts";
import { cornerOf } from "../worktree/corner.ts";
import { addWorktree, removeWorktree } from "../worktree/records.ts";
import { reportingIn } from "../worktree/set_up.ts";
import { besideWorktree } from "../worktree/siblings/place.ts";
import { innerPath, surround, type Surroundings, surroundingsOf } from "../worktree/surroundings.ts";
import { Packages } from "../worktree/packages.ts";
import { MANIFESTS } from "./change.ts";
import { committedLinkOut, turnLinksInward } from "./links.ts";
import { commandsBehind } from "./source/test_parts.ts";

export const roomsIn = (folder: string): string => `${folder}/clean-rooms`;

const MAX_REPORTS = 2000;
const MAX_REPORT_BYTES = 8 << 20;
const NOT_PACKAGES = [":(glob,exclude)**/node_modules/**", ":(glob,exclude)**/site-packages/**"];

const asPattern = (path: string): string => path.replace(/[\\*?[\] ]/g, "\\$&");
/** A reviewer may be running the same tests. */
const IS_BUSY = /EADDRINUSE|address already in use|port \d+ is (already )?in use|database is locked/i;

const patternsText = async (git: Git): Promise<string | null> => {
  const file = await sparsePatternsOf(git);
  return file && Deno.readTextFileSync(file);
};

/** Whoever holds a slot for checks has its room. The folder stays for the next one, who empties it first. */
export class CleanRoom implements AsyncDisposable {
  readonly git: Git;
  readonly #packages: Packages;
  /** Since when a program may have been started here. */
  #usedAt: number | null = null;
  #commit: string | null = null;
  /** What set-up made or changed, and git does not ignore. */
  #installed = new Set<string>();
  /** What checks wrote that git does not ignore. A worker that runs them leaves the same. */
  readonly #leftovers = new Set<string>();
  /** Why no check can count for this commit. */
  #fault: string | null = null;

  private constructor(
    private readonly task: Task,
    readonly folder: string,
    private readonly surroundings: Surroundings,
    private readonly slot: Disposable & { path: string },
    private readonly mark: string,
  ) {
    this.git = task.session.git.beside(folder, task.session.onSpawn);
    this.#packages = new Packages(task, this.git, () => `${gitFolder(folder)}/oah-packages.json`);
  }

  static async enter(task: Task, { tree }: Pick<Before, "tree">, parent?: string): Promise<CleanRoom> {
    const [mark, above, surroundings] = await Promise.all([
      markIn(task, "room"),
      parent ?? cornerOf(task.session).then(roomsIn),
      surroundingsOf(task, tree),
    ]);
    const rooms = realPath(makeFolder(above));
    const slot = await takeCheckSlot(task, mark);
    return new CleanRoom(task, `${rooms}/${slot.slot}${innerPath(surroundings)}`, surroundings, slot, mark);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    try {
      await this.#endServers();
    } finally {
      this.slot[Symbol.dispose]();
    }
    if (this.#leftovers.size > 0) this.task.record({ type: "check-ended", leftovers: [...this.#leftovers] });
  }

  /** Made anew each time, since set-up may have made a virtualenv. */
  async #env(): Promise<Env> {
    // A check that is cut off may leave a program too.
    this.#usedAt ??= Date.now();
    return { ...await checkEnv(this.task, this.folder), [MARK]: this.mark };
  }

  /** A server that set-up started for one commit must not answer for the next. */
  async #endServers(): Promise<void> {
    const { settings, session } = this.task;
    if (this.#usedAt === null || (settings.worktree.setup.length === 0 && !session.signal.aborted)) return;
    if ((await endAllIn(this.task, "room", this.#usedAt)).length > 0) remove(this.#note);
    this.#usedAt = null;
  }

  /** False where a crash, a move or the last check has left it unfit. */
  async #reuse(commit: string): Promise<boolean> {
    const { git, folder, task } = this;
    if (!isCheckoutOf(task.session.commonDir, folder)) return false;
    // It was made while the repository was locked.
    if (lendKeys(task.state.checkout, folder, ENCRYPTS)) return false;
    if (await patternsText(git) !== await patternsText(task.git)) return false;
    const spared = (await this.#packages.keptFor(commit)).map((path) => `--exclude=/${asPattern(path)}`);
    const inSubmodules = "git reset --quiet --hard && git clean -ffdxq";
    const commands = [
      ["checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit, "--"],
      ["clean", "-ffdxq", ...spared],
      ...exists(`${folder}/.gitmodules`)
        ? [["submodule", "--quiet", "foreach", "--recursive", inSubmodules]]
        : [],
    ];
    for (const args of commands) if (!(await git.attempt([...UNNOTICED, ...args])).ok) return false;
    return true;
  }

  async #make(commit: string): Promise<void> {
    const { git, folder, task } = this;
    if (isCheckoutOf(task.session.commonDir, folder)) this.#packages.forget();
    await removeWorktree(task.session, folder);
    // From the task's worktree, whose sparse patterns it takes.
    await addWorktree(task.session, task.git, folder, ["--detach", commit]);
    await checkOutFiles(git, task.state.checkout, task.session.signal);
  }

  /** Leaves nothing of what was there before, but packages that set-up would install again. */
  async #fill(commit: string): Promise<void> {
    const { git, folder, task } = this;
    this.#commit = null;
    remove(this.#note);
    await this.#endServers();
    if (isLargeCheckout(task.state.worktree)) {
      task.session.report({ kind: "doing", text: "making the clean room ready", spend: task.state.spend });
    }
    if (!await this.#reuse(commit)) await this.#make(commit);
    await updateSubmodules(git, task.state.worktree);
    for (const path of besideWorktree(nestOf(folder), folder)) removeAnyway(path);
    surround(task, this.surroundings, folder);
    const copies = (await filesToCopy(task, task.state.checkout)).filter((path) =>
      !lstat(`${folder}/${path}`)
    );
    for (const path of copies) copyFile(`${task.state.checkout}/${path}`, `${folder}/${path}`);
  }

  /** It is beside the slot's lock, and whoever empties the room removes it. */
  get #note(): string {
    return `${this.slot.path}.handed-over`;
  }

  #noteFor(commit: string | null): string {
    return [this.task.name, this.task.state.control.turns, this.folder, commit].join("\n");
  }

  /** Lets this command's next visit go on with the room as it is, if that is the next and is about the same commit. */
  handOver(): void {
    if (this.#commit) writeText(this.#note, this.#noteFor(this.#commit));
  }

  #takeOver(commit: string): boolean {
    const isLeft = exists(this.#note) && Deno.readTextFileSync(this.#note) === this.#noteFor(commit);
    if (isLeft) remove(this.#note);
    return isLeft && isCheckoutOf(this.task.session.commonDir, this.folder);
  }

  /** Installs the packages ahead of time, for a commit that will follow this one. */
  async prepare(commit: string): Promise<Packages> {
    await this.#fill(commit);
    if (this.#packages.isWorthInstalling) {
      await this.#timed(undefined, (env, report) => this.#packages.install(commit, env, report));
    }
    return this.#packages;
  }

  /** It refuses with OAH_SETUP_FAILED. `told` hears of each command's start and end, in place of the user. */
  async checkOut(commit: string, told?: Session["report"]): Promise<void> {
    if (this.#commit === commit) return;
    const { git, folder, task } = this;
    if (!this.#takeOver(commit)) {
      await this.#fill(commit);
      if (!this.#packages.isWholeSetUp) {
        insist(await this.#timed(told, (env, report) => this.#packages.setUp(commit, env, report)));
      }
    }
    const others = otherCheckouts(task, folder);
    const isBare = task.settings.worktree.copy.length + task.settings.worktree.setup.length === 0;
    this.#installed = new Set(isBare ? [] : (await readStatus(git)).dirty);
    if (!isBare) await turnLinksInward(git, others);
    this.#fault = committedLinkOut(folder, await task.git.changes(task.state.base, commit), others);
    this.#commit = commit;
  }

  async #timed(
    told: Session["report"] | undefined,
    setUp: (env: Env, report: Session["report"]) => Promise<Refusal | null>,
  ): Promise<Refusal | null> {
    const { task } = this;
    const startedAt = Date.now();
    const failure = await setUp(await this.#env(), told ?? reportingIn(task, "the clean room"));
    task.record({ type: "room-used", label: "set-up in the clean room", ms: Date.now() - startedAt });
    return failure;
  }

  /** Whether set-up may make something of this file. */
  isSetUpFrom(path: string): boolean {
    return this.#packages.isSetUpFrom(path);
  }

  /** For a file that has been changed in place. */
  async setUpAfter(path: string): Promise<Refusal | null> {
    await this.#endServers();
    return await this.#timed(undefined, (env, report) => this.#packages.setUpAfter(path, env, report));
  }

  /** Runs somebody's command here, and takes away what it left. Returns the tracked files that it rewrote too. */
  async use<T>(label: string, act: (env: Env) => Promise<T>): Promise<{ value: T; rewritten: string[] }> {
    const { git, folder, task } = this;
    // Python would take a file that is changed within the same second for the one that it has compiled.
    const env = { ...await this.#env(), PYTHONDONTWRITEBYTECODE: "1" };
    const value = await withNet(
      task,
      { kind: "check", label, folder },
      (traced) => act({ ...env, ...traced }),
    );
    const { dirty, untracked } = await readStatus(git);
    const isUntracked = among(untracked);
    const changed = dirty.filter((path) => !this.#installed.has(path));
    for (const path of changed.filter(isUntracked)) {
      this.#leftovers.add(path);
      removeAndPrune(folder, path);
    }
    const rewritten = changed.filter((path) => !isUntracked(path));
    await restorePaths(git, this.#commit!, rewritten);
    return { value, rewritten };
  }

  /** The files outside the commit, with one of these endings, that were written since then. */
  async filesWritten(since: number, ...endings: string[]): Promise<string[]> {
    const patterns = [...endings.map((ending) => `*${ending}`), ...NOT_PACKAGES];
    const paths = splitNul(await this.git.run(["ls-files", "-z", "--others", "--", ...patterns]));
    return paths.map((path) => `${this.folder}/${path}`).filter((file) => {
      const info = lstat(file);
      // Files get their times from a clock that moves in ticks.
      return info?.isFile && Number(info.mtime) >= since - 20 && info.size <= MAX_REPORT_BYTES;
    });
  }

  /** The output may not name the tests, where a JUnit file does. */
  async #resultsOf(gate: Gate, { output }: Verdict, since: number): Promise<TestResults | null> {
    const tests = readResults(output, this.folder);
    if (tests?.isComplete || !runsTests({ gate, evidence: { tests: tests ?? undefined } })) return tests;
    const files = (await this.filesWritten(since, ".xml")).slice(0, MAX_REPORTS);
    return readResults(output, this.folder, files.map((file) => Deno.readTextFileSync(file)));
  }

  /** The gate's command, and those that it starts through the project's scripts. */
  #commandsOf({ check }: Gate): string[] {
    return MANIFESTS.reduce((commands, name) => {
      const file = join(this.folder, check!.cwd ?? "", name);
      return lstat(file)?.isFile ? commandsBehind(name, Deno.readTextFileSync(file), commands) : commands;
    }, [check!.command]);
  }

  /** `afterwards` can look at what the check wrote, before that is taken away. */
  async run(gate: Gate, totalMs: number, afterwards?: (since: number) => Promise<void>): Promise<Evidence> {
    const { task, folder } = this;
    if (this.#fault) {
      const verdict = {
        outcome: "failed",
        why: this.#fault,
        output: "",
        ms: 0,
        isInconclusive: true,
      } as const;
      return await evidenceOf(task, verdict, null, []);
    }
    const { value: [verdict, tests], rewritten } = await this.use(`gate ${gate.ref}`, async (env) => {
      const since = Date.now();
      const verdict = await startCheck(task, gate, folder, env, totalMs);
      await afterwards?.(since);
      const tests = await this.#resultsOf(gate, verdict, since);
      const mayHideMore = tests && verdict.outcome === "failed" &&
        this.#commandsOf(gate).some(goesOnAfterTests);
      return [verdict, mayHideMore ? { ...tests, mayHideMore } : tests] as const;
    });
    if (verdict.outcome !== "passed") insist(diskProblem(task));
    if (verdict.outcome !== "passed" && task instanceof Beside && IS_BUSY.test(verdict.output)) {
      refuse("OAH_GATES_UNRUNNABLE", `${gate.ref} met another program, and has to run alone.`);
    }
    return await evidenceOf(task, verdict, tests, rewritten);
  }

  /** For as long as `act` runs, one file has other content. */
  async withFile<T>(path: string, text: string, act: () => Promise<T>): Promise<T> {
    const [file, installed] = [`${this.folder}/${path}`, this.#installed];
    const bytes = Deno.readFileSync(file);
    this.#installed = new Set([...installed, path]);
    Deno.writeTextFileSync(file, text);
    try {
      return await act();
    } finally {
      Deno.writeFileSync(file, bytes);
      this.#installed = installed;
    }
  }
}

/** The commit that holds a snapshot's files. Work that is not committed gets one that only oah uses. */
export const commitOf = async (git: Git, { head, tree }: Before): Promise<string> =>
  tree === head ? head : await privateCommit(git, tree, head, "Work in progress");
