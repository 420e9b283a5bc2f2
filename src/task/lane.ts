import type { Code } from "../platform/codes.ts";
import type { Config } from "../platform/config.ts";
import type { OnSpawn, Progress } from "../platform/context.ts";
import type { Git } from "../platform/git.ts";
import { capped } from "../platform/text.ts";
import { remaining } from "./budget.ts";
import type { TaskEvent } from "./events.ts";
import { type LanePlace, type LaneState, lengthOf, runningLanes, type Stretch } from "./lanes.ts";
import { MARK, markOf } from "./process_marks.ts";
import type { TaskState } from "./state.ts";
import { Task } from "./task.ts";

/** An id names a folder, and is part of the mark on the lane's processes. */
const LANE_ID = /^[a-z0-9][a-z0-9_-]{0,63}$/;
/** Of an equal share of all the money that is left. */
const LEAST_SHARE = 0.1;

/** The task's budget as a lane sees it: the calls that other lanes are making are as good as spent. */
function budgetBeside(task: TaskState, others: LaneState[]): Pick<TaskState, "spend" | "workedMs"> {
  const { spend, workedMs, lanes } = task;
  if (others.length === 0) return { spend, workedMs };
  const running = others.map(({ own }): Stretch => [own.openCall!.startedAt, Date.now()]);
  return {
    spend: { ...spend, calls: spend.calls + others.length },
    workedMs: workedMs + lengthOf([...lanes!.worked, ...running]) - lengthOf(lanes!.worked),
  };
}

/**
 * One line of work beside others in a task. Whatever takes a task takes a lane. It has its own open call, outage and
 * logs, and perhaps its own worktree; the name, intent, settings, words and budget are the task's.
 */
export class Lane extends Task {
  private constructor(
    session: Task["session"],
    readonly parent: Task,
    readonly id: string,
    private readonly width: number,
  ) {
    super(session, parent.name);
  }

  /**
   * The lane of this id, which is opened unless it exists. `width` is how many lanes may be in a call at once: they
   * share the money that is left.
   */
  static async open(parent: Task, id: string, width = 1, place: LanePlace | null = null): Promise<Lane> {
    if (!LANE_ID.test(id)) throw new Error(`"${id}" cannot name a lane.`);
    if (!parent.state.lanes?.byId.has(id)) parent.record({ type: "lane-opened", lane: id, place });
    const outer = parent.session;
    const onSpawn: OnSpawn = (pid, what) =>
      lane.record({ type: "spawned", pid, what, startedAt: Date.now() });
    const session = {
      ...outer,
      env: { ...outer.env },
      onSpawn,
      git: outer.git.beside(outer.root, onSpawn),
      report: (progress: Progress) => lane.#report(progress),
    };
    const lane: Lane = new Lane(session, parent, id, width);
    session.env[MARK] = await markOf(lane);
    return lane;
  }

  get #own(): LaneState {
    return this.parent.state.lanes!.byId.get(this.id)!;
  }

  get #others(): LaneState[] {
    const own = this.#own;
    return runningLanes(this.parent.state).filter((lane) => lane !== own);
  }

  override get state(): TaskState {
    const task = this.parent.state;
    const lane = task.lanes!.byId.get(this.id)!;
    const { base, rules, settings, kept, accepted, ledger, said, notices, limits, reviews, record, routes } =
      task;
    return {
      ...lane.own,
      base,
      rules,
      settings,
      kept,
      accepted,
      ledger,
      said,
      proof: task.proof,
      conversation: task.conversation,
      resolved: task.resolved,
      notices,
      limits,
      reviews,
      record,
      adjustments: task.adjustments,
      ...budgetBeside(task, runningLanes(task).filter((other) => other !== lane)),
      routes: {
        ...routes,
        unavailable: [...routes.unavailable, ...lane.own.routes.unavailable],
        limited: [...routes.limited, ...lane.own.routes.limited],
      },
    };
  }

  override get git(): Git {
    return this.parent.git.beside(this.#own.own.worktree, this.session.onSpawn);
  }

  override get settings(): Config {
    return this.parent.settings;
  }

  override get baseSettings(): Config {
    return this.parent.baseSettings;
  }

  override get logFolder(): string {
    return this.parent.laneFolder(this.id);
  }

  override get markSuffix(): string {
    return `-lane-${this.id}.`;
  }

  override get nextCall(): number {
    return this.#own.own.spend.calls + 1;
  }

  override get usdForCall(): number {
    return this.#own.usd;
  }

  /** An equal share of the money that no running call has been given. */
  #share(): number {
    const others = this.#others;
    const free = remaining(this.parent.state, this.settings).usd -
      others.reduce((sum, { usd }) => sum + usd, 0);
    return Math.max(0, free) / Math.max(1, this.width - others.length);
  }

  /** Whether the running calls have been given so much of the money that one more would stop at once. */
  get isStarved(): boolean {
    const { usd } = remaining(this.parent.state, this.settings);
    return this.#others.length > 0 && this.#share() < LEAST_SHARE * usd / this.width;
  }

  override record(...events: TaskEvent[]): void {
    this.parent.record(...events.map((event) => this.wrap(event)));
  }

  /** For recording an event of the lane together with one of its task. */
  wrap(event: TaskEvent): TaskEvent {
    return {
      type: "in-lane",
      lane: this.id,
      event,
      ...event.type === "call-started" && { usd: this.#share() },
    };
  }

  override notice(code: Code, text: string): void {
    this.parent.notice(code, text);
  }

  /** The task shows one thing as under way, so that is every running call. */
  #report(progress: Progress): void {
    const { session, state } = this.parent;
    const running = runningLanes(state).map(({ own }) => own.openCall!.label);
    if (progress.kind !== "doing" || running.length === 0) {
      session.report("spend" in progress ? { ...progress, spend: state.spend } : progress);
    }
    if (running.length > 0 && (progress.kind === "doing" || progress.kind === "did")) {
      session.report({ kind: "doing", text: capped(running, 4).join(", "), spend: state.spend });
    }
  }
}
