import { type Config, type EngineSettings, engineSettings, type Stage, STAGES } from "../platform/config.ts";
import { refuse } from "../platform/errors.ts";
import { CONFIG_FILE } from "../platform/paths.ts";
import { findProgram, type Lookup } from "../platform/programs.ts";
import { suggestion } from "../platform/schema.ts";
import { unique } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import type { Adapter } from "./adapter.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { command } from "./command.ts";

const ADAPTERS = new Map([["claude", claude], ["codex", codex]]);
const BYPASS = /^--(allow-)?dangerously-|^--yolo$|bypassPermissions|danger-full-access/;

export const adapterFor = (name: string): Adapter => ADAPTERS.get(name) ?? command;

/** Those that a config gives work to. */
export const enginesOf = ({ stages, team }: Config): string[] =>
  unique([...STAGES.map((stage) => stages[stage]), ...team.engines]);

export interface Engine {
  name: string;
  adapter: Adapter;
  settings: EngineSettings;
  /** The program, found, and its configured arguments. */
  argv: string[];
}

/** A model among a CLI's own arguments is a pin. Left there, it would clash with the one that oah passes. */
function withModelAsPin(engine: Engine): Engine {
  const { argv, settings } = engine;
  const at = argv.findIndex((arg) =>
    /^--model(=|$)/.test(arg) || (arg === "-m" && /codex[^/]*$/.test(argv[0]!))
  );
  if (at < 0) return engine;
  const inline = argv[at]!.split("=")[1];
  const model = settings.model || (inline ?? argv[at + 1] ?? "");
  return {
    ...engine,
    settings: { ...settings, model },
    argv: argv.toSpliced(at, inline === undefined ? 2 : 1),
  };
}

/** A program named by a relative path is looked for from `lookup.cwd`. */
export function findEngine(config: Config, name: string, lookup: Lookup): Engine {
  const settings = engineSettings(config, name);
  const adapter = ADAPTERS.get(name);
  if (!adapter && !settings.command) {
    const hint = suggestion(
      name,
      [...ADAPTERS.keys(), ...Object.keys(config.engines)].filter((each) => each !== name),
    );
    refuse("OAH_CONFIG_INVALID", `${CONFIG_FILE}: there is no engine "${name}".${hint}`, {
      next: `Name claude or codex, or add [engines.${name}] with command = ["program", "arguments"].`,
    });
  }
  const [program = name, ...args] = settings.command ?? [];
  const bypass = args.find((arg) => BYPASS.test(arg));
  if (adapter && bypass) {
    refuse(
      "OAH_CONFIG_INVALID",
      `${CONFIG_FILE}: engines.${name}.command has ${bypass}, which oah never runs an engine with.`,
    );
  }
  const path = findProgram(program, lookup) ??
    refuse("OAH_ENGINE_MISSING", `The engine ${name} needs ${program}, which was not found.`, {
      next: `${
        program === name && adapter ? "Install it (oah doctor shows how)" : "Install it"
      }, or give its stages to another engine in ${CONFIG_FILE}.`,
    });
  const engine = { name, adapter: adapterFor(name), settings, argv: [path, ...args] };
  return adapter ? withModelAsPin(engine) : engine;
}

/** Where the work is in the user's own checkout, its config is part of the change, and must not pick the judge. */
export function configFor(task: Task, stage: Stage): Config {
  const { own, rules } = task.state;
  return stage === "review" && !own && rules.config !== null ? task.baseSettings : task.settings;
}

export function engineFor(task: Task, stage: Stage, name?: string): Engine {
  const config = configFor(task, stage);
  return findEngine(config, name ?? config.stages[stage], { ...task.session, cwd: task.state.checkout });
}
