// The places at which a mode takes part in the loop. The loop knows modes by this alone.
import type { Gate } from "../gates/ledger.ts";
import type { Content } from "../html/markup.ts";
import type { Warning } from "../html/parts.ts";
import type { Refusal } from "../platform/errors.ts";
import type { Session } from "../platform/repository.ts";
import type { PlanStep, TaskEvent } from "../task/events.ts";
import { type ModeOutline, modesInUse } from "../task/mode.ts";
import type { Packet } from "../task/packet.ts";
import type { Plan } from "../task/plan.ts";
import type { TaskState } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import type { BareFacts, Facts } from "./facts.ts";
import type { Job } from "./jobs.ts";
import type { Section } from "./screen.ts";
import type { Due, Next } from "./step.ts";
import type { Stop } from "./stop.ts";

/** `nextStep` asks the modes at each of these, in this order. */
type Phase =
  /** Before a rebase goes on. */
  | "sync"
  /** Work of the mode's own that must be settled before any rule looks at the files. */
  | "unsettled"
  /** Before the planner is called. */
  | "plan"
  /** Before a plan is written into the packet and the ledger. */
  | "draft"
  /** Once the gates have run on the base. */
  | "baseline"
  /** Before the builder is called, and in place of that. */
  | "build"
  /** Once the commit is proven, and before the review. */
  | "verify"
  /** After the review. */
  | "finish";

/** What the flags of `oah run` come to. */
export interface ModeStart {
  /** They are recorded with the task's opening. */
  events: TaskEvent[];
  /** Stands in where the user gave no words. */
  request?: string;
  /** The user's commands in those events, which are kept exactly and so must hold no secret. */
  commands?: string[];
}

interface Planning {
  /**
   * `request` follows the user's words, `steps` asks for the plan's steps, `kinds` replaces the rule on what gates
   * must show, and `feedback` is for a first plan only.
   */
  brief?(
    task: Task,
    tree: string,
  ): Awaitable<Partial<Record<"request" | "steps" | "kinds" | "feedback", string>>>;
  /** The brief quotes the project's files, so what they name must not be attached to it. */
  quotesFiles?: boolean;
  /** In place of the plan's own scope. */
  scope?(task: Task, plan: Plan): Promise<string[]>;
  /** The plan's steps, or a refusal for the planner to read. */
  steps?(task: Task, plan: Plan): Awaitable<PlanStep[]>;
  /** What is recorded in place of the draft, if anything is. */
  insteadOfDraft?(task: Task, tree: string, plan: Plan): Promise<TaskEvent | null>;
  afterwards?(task: Task): unknown;
}

export interface Reported {
  state: TaskState;
  facts: Facts | BareFacts;
  isRunning: boolean;
  /** The packet as it was last agreed. */
  packet: Packet | null;
}

export interface ModeReport {
  /** The ordinary section that the mode's own follows. */
  after?: "tiles" | "intent" | "gates";
  section?(reported: Reported): Content;
  warnings?(reported: Reported): Warning[];
}

interface View {
  /** For the confirmation. `scope` is the packet's. */
  plan?(facts: Facts, scope: string[]): Section[];
  status?(
    facts: Facts | BareFacts,
    shown: { inFull: boolean; isRunning: boolean; stop: Stop | null },
  ): Section[];
  summary?(facts: Facts): Section[];
  /** For `--json`: beside every status, and beside the summary. */
  statusData?(state: TaskState, isRunning: boolean): object;
  summaryData?(facts: Facts): object;
  /** What to say of one gate: in the confirmation, and once it is met. */
  gate?(state: TaskState, gate: Gate, when: "planned" | "met"): string | null;
  /** Its part of the HTML report. */
  report?(): Promise<ModeReport>;
  /** The line of `oah log` for one of its events. */
  log?(event: TaskEvent): string | null;
}

type Awaitable<T> = T | Promise<T>;

/** A mode gives only the parts that it needs. */
export interface Behaviour<Flags = never> {
  /** Each is called if one of the mode's flags was given. */
  start?(session: Session, flags: Flags): Awaitable<ModeStart>;
  resume?(task: Task, flags: Flags): unknown;
  /** Facts of its own. */
  observe?(task: Task, facts: Facts): Promise<Partial<Facts>>;
  next?: Partial<Record<Phase, (facts: Facts) => Due>>;
  /** In place of the confirmation, of which `shown` is the screen. */
  confirm?(facts: Facts, shown: string[]): Stop | null;
  /** In place of the ordinary work, or of the stop or the end that this has come to. */
  insteadOf?(facts: Facts, ordinary: Next): Due;
  /** Keeps the single steps and landing from getting round the mode. */
  refuses?: Partial<Record<"accept" | "gates" | "finish", (facts: Facts) => Refusal | null>>;
  planning?: Planning;
  /** May change what any worker is asked. */
  job?(task: Task, facts: Facts, job: Job): Awaitable<Job>;
  view?: View;
}

export type Mode = ModeOutline<Behaviour>;

export const loadModes = (isWanted: (mode: Mode) => boolean): Promise<Behaviour[]> =>
  Promise.all((modesInUse() as Mode[]).filter(isWanted).map(async ({ load }) => (await load()).behaviour));

export const modesOf = (state: TaskState): Promise<Behaviour[]> => loadModes(({ isOn }) => isOn(state));

/** The first answer that any of the task's modes gives. */
export const askModes = <T>(
  { modes }: Pick<Facts, "modes">,
  ask: (mode: Behaviour) => T | null | undefined,
): T | null => modes.reduce<T | null>((found, mode) => found ?? ask(mode) ?? null, null);

export const dueIn = (phase: Phase, facts: Facts): Due =>
  askModes(facts, ({ next }) => next?.[phase]?.(facts));

export const refusedByMode = (what: keyof NonNullable<Behaviour["refuses"]>, facts: Facts): Refusal | null =>
  askModes(facts, ({ refuses }) => refuses?.[what]?.(facts));
