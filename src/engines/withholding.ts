// How a tool is taken from a worker once a lesson has reached L4.
import standIn from "../../templates/withheld-program.sh" with { type: "text" };
import type { WrongWay } from "../lessons/kinds.ts";
import { withheld } from "../lessons/record.ts";
import { readText, writeText } from "../platform/files.ts";
import { captureProgram } from "../platform/process.ts";
import { withoutServiceKeys } from "../platform/service_keys.ts";
import type { Task } from "../task/task.ts";
import { engineFor } from "./engine.ts";

const TERMINAL_PROGRAMS = "vi vim nvim view nano pico emacs micro less more most htop btop watch tig".split(
  " ",
);
const LISTING_MS = 20_000;

/** With hashline off, the engine's own tools are the only way to edit, and they stay. */
export function withheldFrom({ session, settings }: Task): Set<WrongWay> {
  const ways = withheld(session.store);
  return settings.edit.hashline === "off" ? ways.intersection(new Set(["terminal"])) : ways;
}

/** Folders for the front of a worker's PATH, which hide the programs that it is to be without. */
export function hidingFolders({ session }: Task): string[] {
  if (!withheld(session.store).has("terminal")) return [];
  const folder = `${session.stateDir}/withheld-bin`;
  for (const path of TERMINAL_PROGRAMS.map((name) => `${folder}/${name}`)) {
    if (readText(path) !== standIn) writeText(path, standIn, 0o755);
  }
  return [folder];
}

/**
 * Codex has no switch for apply_patch: a model has it if the catalogue says so. This writes the catalogue of the
 * open call's Codex with that taken out, and returns the file.
 */
export async function catalogueWithoutPatch(task: Task): Promise<string | null> {
  const { session, state: { openCall, worktree } } = task;
  const { argv } = engineFor(task, openCall!.stage, openCall!.engine);
  const { stdout } = await captureProgram(session, {
    argv: [...argv, "debug", "models"],
    cwd: worktree,
    env: withoutServiceKeys(session.env, task.settings),
    totalMs: LISTING_MS,
  });
  let models: object[];
  try {
    models = JSON.parse(stdout).models.map((model: object) => ({ ...model, apply_patch_tool_type: null }));
  } catch {
    task.notice(
      "OAH_LESSON_TOOL_KEPT",
      "Codex did not list its models, so it keeps apply_patch. The hook still refuses the mistake.",
    );
    return null;
  }
  const file = `${session.stateDir}/codex-models.json`;
  writeText(file, JSON.stringify({ models }), 0o600);
  return file;
}
