// Chooses each engine's write barrier: its own sandbox, else the system's, else none.
import type { Context } from "../platform/context.ts";
import { checked } from "../platform/errors.ts";
import { exists, remove, writeText } from "../platform/files.ts";
import { dataFolder } from "../platform/paths.ts";
import { unique } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { askEngine } from "./ask.ts";
import type { WriteRule } from "./barrier/rules.ts";
import { probeSystem, type SystemSandbox, type Unavailable } from "./barrier/system.ts";
import { type Engine, enginesOf, findEngine } from "./engine.ts";

export interface Barrier {
  /** What holds the engine back, or null where nothing does. */
  name: string | null;
  /** The engine's own sandbox does it, and is to be given the rules. */
  isOwn: boolean;
  /** The words to put before the engine's command. */
  wrap(rules: WriteRule[]): string[];
  gap?: Unavailable;
  /** Why a probe of the engine's own sandbox showed nothing. */
  doubt?: string;
  /** Settings that this version of the engine would stop at. */
  unknownSettings: string[];
}

/** A process serves one machine, and asks once. */
let system: Promise<SystemSandbox> | undefined;
const barriers = new Map<string, Promise<Barrier>>();

export const systemSandbox = (context: Context): Promise<SystemSandbox> => system ??= probeSystem(context);

async function probe(context: Context, engine: Engine): Promise<Barrier> {
  const own = await engine.adapter.probeSandbox?.(askEngine(context, engine), context);
  const open = { isOwn: false, wrap: () => [], unknownSettings: own?.unknownSettings ?? [] };
  if (own && !own.gap) return { ...open, name: "its own sandbox", isOwn: true, doubt: own.doubt };
  const outer = await systemSandbox(context);
  return outer.gap ? { ...open, name: null, gap: own?.gap ?? outer.gap } : { ...open, ...outer };
}

export function barrierOf(context: Context, engine: Engine): Promise<Barrier> {
  const key = JSON.stringify([engine.name, engine.argv]);
  if (!barriers.has(key)) barriers.set(key, probe(context, engine));
  return barriers.get(key)!;
}

/** False also where the user has opened everything. */
export const holds = ({ settings }: Task, { name }: Barrier): boolean =>
  name !== null && !settings.worktree.writable.includes("/");

/** Tells the user of a state of their machine when it begins, and not with every task. Null says that it is over. */
export function noticeOnce(task: Task, topic: string, notice: Parameters<Task["notice"]> | null): void {
  const mark = `${dataFolder(task.session)}/said/${topic}`;
  if (!notice) return remove(mark);
  if (exists(mark)) return;
  task.notice(...notice);
  writeText(mark, "");
}

/** Probes for all of a task's engines, so that the user hears of a gap before anything is paid for. */
export async function probeBarriers(task: Task, called: Engine): Promise<Barrier> {
  const { session, settings, state } = task;
  const others = await Promise.all(
    enginesOf(settings).map((name) =>
      checked(() => findEngine(settings, name, { ...session, cwd: state.checkout }))
    ),
  );
  const engines = [called, ...others.flatMap(({ value }) => value ?? [])];
  const found = await Promise.all(engines.map((engine) => barrierOf(session, engine)));
  // An engine that loses its own sandbox is news also to one who knows that the system has none.
  for (const hasOwn of [false, true]) {
    const kind = engines.map((engine, n) => ({ ...found[n]!, engine }))
      .filter(({ engine }) => Boolean(engine.adapter.probeSandbox) === hasOwn);
    const gap = kind.find(({ gap }) => gap)?.gap;
    if (kind.length === 0 || settings.worktree.writable.includes("/")) continue;
    const names = unique(kind.filter(({ gap }) => gap).map(({ engine }) => engine.name)).join(", ");
    noticeOnce(
      task,
      hasOwn ? "no-engine-sandbox" : "no-barrier",
      !gap ? null : [
        "OAH_NO_BARRIER",
        `Nothing keeps ${names} from writing outside the worktree: ${gap.why}. oah goes on, and keeps a copy of ` +
        `your uncommitted work. ${gap.fix}`,
      ],
    );
  }
  return found[0]!;
}
