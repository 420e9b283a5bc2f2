import type { Context } from "../platform/context.ts";
import { CONFIG_FILE } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import type { Planned } from "./changes.ts";
import type { DoctorFinding } from "./finding.ts";
import type { RulesLanguage } from "./rules.ts";

/** Runs a maker's command with the user's terminal, so that oah never sees a password. It refuses on failure. */
export type Installer = (line: string) => Promise<void>;

/** Something done outside the project. Each one is asked for by itself. */
export interface Action {
  about: string;
  /** It installs or removes a program, so it takes a person's own yes, and no flag stands for that. */
  explicit?: boolean;
  run(install: Installer): Promise<unknown> | void;
}

export interface Manner {
  /** Default: whether the project is private now. */
  isPrivate?: boolean;
  language?: RulesLanguage;
  /** The changes are about to be written, so an engine may be asked for what goes into them. */
  fresh?: boolean;
}

export const setting = (at: string[], value: string | boolean, about: string): SettingsChange => (
  { kind: "entry", path: CONFIG_FILE, at, value, about }
);

/** One option of `init`. `doctor`, `update` and `uninstall` work from the same description. */
export interface InitOption {
  /** Its line in the list to choose from. */
  offer: string;
  /** It is ticked in that list, and `--yes` takes it. */
  byDefault: boolean;
  /** Why it is not on offer here. */
  unavailable?(context: Context): string | null;
  /** The key of the config that turns it on. */
  setting?: SettingsChange;
  /** Its parts in the project's other files. */
  changes?(session: Session, manner?: Manner): SettingsChange[] | Promise<SettingsChange[]>;
  /** What to do in a private project that cannot have oah's part in this file. */
  insteadOf?: Record<string, string>;
  /** Where taking them out needs more than `undoChanges`. */
  undo?(session: Session, dryRun: boolean): Promise<Planned[]>;
  /** What is still to be done outside the project, in order. The changes depend on it. */
  actions?(session: Session): Action[] | Promise<Action[]>;
  /** What would keep it from working, for `init` and `doctor` to show. */
  remarks?(session: Session, manner?: Manner): string[] | Promise<string[]>;
  /** What `doctor` shows beside the state of the changes. */
  findings?(session: Session): Promise<DoctorFinding[]>;
}
