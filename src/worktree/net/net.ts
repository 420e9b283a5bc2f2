// The net under each call, set-up, check and commit. It never fails the work that it is under.
import { isAbsolute, normalize } from "pathe";
import type { Env } from "../../platform/context.ts";
import { checked } from "../../platform/errors.ts";
import { exists, remove } from "../../platform/files.ts";
import { once } from "../../platform/memo.ts";
import { oneAtATime } from "../../platform/one_at_a_time.ts";
import { datedName, dateOf, plainGit } from "../../platform/own_refs.ts";
import { isWithin, netFolder } from "../../platform/paths.ts";
import { checkoutsAround } from "../../platform/site.ts";
import { isLargeCheckout } from "../../platform/snapshot.ts";
import { unique } from "../../platform/text.ts";
import { gatherHeld, holdOpenTasks } from "../../task/held_refs.ts";
import { Lane } from "../../task/lane.ts";
import type { Task } from "../../task/task.ts";
import { closeSpan, openSpan, type Span, spansIn, type WatchedWork } from "./span.ts";
import { readTrace, traceEnv } from "./trace.ts";
import { MAX_PAUSE_MS, Watch, type Witness } from "./watch.ts";

/** The look that ends one span also begins the next, if only this much of oah's own work lies between them. */
const FRESH_MS = 2000;
/** What the user writes during a step is copied too: as often as takes one part in this many of the time. */
const PATIENCE = 20;
const MIN_PAUSE_MS = 1000;
/** The git commands that can take uncommitted work away. */
const DISCARDS =
  /^(checkout|checkout-index|clean|merge|read-tree|rebase|reset|restore|rm|stash|submodule.*|switch)$/;

/** By the lock file of the task, which its lanes share. */
const nets = new Map<string, Net>();

class Net implements AsyncDisposable {
  readonly #folder: string;
  readonly #watch: Watch;
  readonly #inTurn = oneAtATime();
  /** The open spans, by their folders. */
  readonly #spans = new Map<string, Span>();
  /** Those of them that have been put back, and only wait for a last look at the files. */
  readonly #closed = new WeakSet<Span>();
  #waitingLook: Promise<void> | null = null;
  readonly #waiting: (() => Promise<void>)[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #users = 0;

  private constructor(private readonly task: Task) {
    this.#folder = `${netFolder(task.session.stateDir)}/${task.name.toLowerCase()}`;
    this.#watch = new Watch(task, this.#folder);
    if (exists(this.#folder)) this.#try(() => this.#recover());
  }

  /** Each user disposes of it. */
  static of(task: Task): Net {
    const net = nets.get(task.lockFile) ?? new Net(task instanceof Lane ? task.parent : task);
    nets.set(task.lockFile, net);
    net.#users++;
    return net;
  }

  /** The shared folder of hooks, the one that the config names instead, and lefthook's note of what it installed. */
  readonly #hookPlaces = once(async () => {
    const { commonDir, git } = this.task.session;
    const named = normalize(await git.ask(["config", "--type=path", "core.hooksPath"]) ?? "");
    // Inside a checkout, hooks are files like any other.
    const isShared = isAbsolute(named) && !named.startsWith("/dev/") &&
      (isWithin(commonDir, named) || checkoutsAround(named).next().value?.commonDir !== commonDir);
    return unique([`${commonDir}/hooks`, `${commonDir}/info/lefthook.checksum`, ...isShared ? [named] : []]);
  });

  #try(work: () => Promise<unknown>): Promise<void> {
    return this.#inTurn(async () => {
      try {
        await work();
      } catch (error) {
        // Ctrl-C reaches git too. With a full disk, not even the notice can be recorded.
        if (!this.task.session.signal.aborted) await checked(() => this.#watch.warn("your work", error));
      }
    });
  }

  #witnessOf(spans: [string, Span][]): Witness | null {
    if (spans.length === 0) return null;
    const runs = once(async () => (await Promise.all(spans.map(([at]) => readTrace(`${at}/trace`)))).flat());
    return {
      during: unique(spans.map(([, { label }]) => label)).join(" or "),
      since: Math.min(...spans.map(([at]) => dateOf(at))),
      edits: spans.some(([, { edits }]) => edits),
      discardedIn: async (root) =>
        (await runs()).some(({ verb, worktree }) => worktree === root && DISCARDS.test(verb)),
    };
  }

  /**
   * A set-up or check that is still running may have changed hooks or settings, which are its own to find. So a call that
   * ends beside it waits, and so does whatever ends beside the set-up of the task's worktree, which keeps its hooks.
   */
  async #putBack(at: string, span: Span): Promise<void> {
    const { session, state } = this.task;
    const commands = [...this.#spans].filter(([other, each]) =>
      other !== at && each.kind !== "call" && !this.#closed.has(each)
    );
    const mustWait = commands.some(([, { kind, worktree }]) =>
      span.kind === "call" || (kind === "setup" && worktree === state.worktree)
    );
    const later = (putBack: () => Promise<void>) => this.#waiting.push(putBack);
    const runs = await readTrace(`${at}/trace`);
    await closeSpan(this.task, plainGit(session.git), span, runs, mustWait ? later : undefined);
    if (commands.length === 0) { for (const putBack of this.#waiting.splice(0)) await putBack(); }
  }

  /** Closes the spans that a dead command left open. */
  async #recover(): Promise<void> {
    // Those of a repository that was moved or copied are about another place.
    const spans = spansIn(this.#folder).filter(([, span]) => span.commonDir === this.task.session.commonDir);
    await this.#watch.recall();
    try {
      for (const [at, span] of spans) await this.#putBack(at, span);
      await this.#watch.look(this.#witnessOf(spans));
    } catch (error) {
      await this.#watch.keepUncompared();
      throw error;
    }
    for (const [at] of spansIn(this.#folder)) remove(at);
  }

  /** Lanes that ask at once share one look, which begins after all of them have asked. */
  #look(): Promise<void> {
    return this.#waitingLook ??= this.#try(async () => {
      this.#waitingLook = null;
      await this.#watch.look(this.#witnessOf([...this.#spans]));
    });
  }

  /** Looks again and again, for as long as a span is open. */
  #keepLooking(): void {
    clearTimeout(this.#timer);
    if (this.#spans.size === 0 || this.task.session.signal.aborted) return;
    const isOutOfReach = [...this.#spans.values()].every(({ confined, worktree }) => confined && worktree);
    const pause = isOutOfReach ? MAX_PAUSE_MS : Math.max(MIN_PAUSE_MS, PATIENCE * this.#watch.lookMs);
    const due = this.#watch.lookedAt + Math.min(pause, MAX_PAUSE_MS) - Date.now();
    this.#timer = setTimeout(() => this.#look().then(() => this.#keepLooking()), Math.max(MIN_PAUSE_MS, due));
  }

  settled(): Promise<void> {
    return this.#try(() => Promise.resolve());
  }

  /** Returns the span's folder. */
  async begin(task: Task, activity: WatchedWork): Promise<string> {
    const at = `${this.#folder}/${datedName()}`;
    const hookPlaces = this.#hookPlaces().catch(() => []);
    await this.#try(async () => {
      if (Date.now() - this.#watch.lookedAt > FRESH_MS || this.#watch.isTouched) {
        await this.#watch.look(this.#witnessOf([...this.#spans]));
      }
    });
    await this.#try(async () => {
      this.#spans.set(at, openSpan(task, at, activity, await hookPlaces, this.#watch.sharedRefs));
    });
    this.#keepLooking();
    return at;
  }

  async end(at: string): Promise<void> {
    const span = this.#spans.get(at);
    let isTouched = true;
    await this.#try(async () => {
      if (span) await this.#putBack(at, span).finally(() => this.#closed.add(span));
    });
    await this.#try(async () => {
      isTouched = this.#watch.isTouched;
      if (isTouched) await this.#watch.look(this.#witnessOf([...this.#spans]));
    });
    this.#spans.delete(at);
    this.#keepLooking();
    await this.#try(() => Promise.resolve(remove(at)));
    // Nothing is gone, so the look for the next span can run beside oah's own work.
    // In a large checkout that takes long enough to be done no more often than the next span asks for.
    const { root, signal } = this.task.session;
    const isTooSoon = Date.now() - this.#watch.lookedAt < FRESH_MS / 2 && isLargeCheckout(root);
    if (!isTouched && this.#users > 1 && !signal.aborted && !isTooSoon) this.#look();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (--this.#users > 0) return;
    nets.delete(this.task.lockFile);
    await this.#try(async () => {
      await this.#watch.release();
      remove(this.#folder);
    });
  }
}

/**
 * Runs `act` above the net. The programs that it starts must get `traced` in their environment, by which git tells
 * their changes from the user's.
 */
export async function withNet<T>(
  task: Task,
  activity: WatchedWork,
  act: (traced: Env) => Promise<T>,
): Promise<T> {
  await using net = Net.of(task);
  const at = await net.begin(task, activity);
  try {
    return await act(traceEnv(`${at}/trace`));
  } finally {
    await net.end(at);
  }
}

/** Reports what went under a command that died, and puts back what it left changed. The caller holds the task. */
export function recoverNet(task: Task): Promise<void> {
  // A new net recovers before it does anything else.
  return Net.of(task)[Symbol.asyncDispose]();
}

/**
 * For the whole of a command that holds a task. It reports what went under a command that died, lets one span's look
 * serve the next, and sees that git keeps what the store names.
 */
export async function spreadNet(task: Task): Promise<AsyncDisposable> {
  const { session, name } = task;
  const net = Net.of(task);
  await Promise.all([net.settled(), checked(() => holdOpenTasks(session))]);
  return {
    async [Symbol.asyncDispose]() {
      await Promise.all([
        net[Symbol.asyncDispose](),
        task.hasHeld && checked(() => gatherHeld(session, name)),
      ]);
    },
  };
}
