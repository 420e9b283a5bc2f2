// Engines skip a hook without a word, so each run leaves a mark. A file costs a hook less than an event would.
import { makeFolder, stat } from "../platform/files.ts";
import { post, type Sender } from "../platform/outbox.ts";

interface Firing {
  at: Date;
  /** Set if the hook could not do its work that time. */
  error: string | null;
}

const markOf = (stateDir: string, source: string, hook: string): string =>
  `${stateDir}/hooks/${source}.${hook}`;

/** `source` is an engine, `git`, or `ENGINE-worker` for the hooks that a worker is given. */
export function noteFiring(sender: Sender, source: string, hook: string, error = ""): void {
  const { stateDir } = sender;
  try {
    if (post(sender, { type: "fired", source, hook, error })) return;
    const [path, now] = [markOf(stateDir, source, hook), new Date()];
    // Mostly only the time has changed, which is cheaper to set than a file is to rewrite.
    if (error === "" && stat(path)?.size === 0) return Deno.utimeSync(path, now, now);
    makeFolder(`${stateDir}/hooks`);
    Deno.writeTextFileSync(path, error);
  } catch {
    // Where nothing can be written, the hook's answer still counts.
  }
}

export function lastFiring(stateDir: string, source: string, hook: string): Firing | null {
  const path = markOf(stateDir, source, hook);
  const at = stat(path)?.mtime;
  return at ? { at, error: Deno.readTextFileSync(path) || null } : null;
}
