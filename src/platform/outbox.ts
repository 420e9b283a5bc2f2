// A worker cannot write the store. What its hooks and tools have to record, they leave for the run that started it.
import type { Env } from "./context.ts";
import { exists, writeText } from "./files.ts";
import { isWithin } from "./paths.ts";

export interface Sender {
  env: Env;
  stateDir: string;
}

/** The folder that the open call may write. A project's tests may run oah on other repositories, which have none. */
export function outboxOf({ env: { OAH_OUTBOX: folder }, stateDir }: Sender): string | null {
  return folder && isWithin(stateDir, folder) && exists(folder) ? folder : null;
}

export const LETTER_SUFFIX = ".letter";
let posted = 0;

/** False outside a worker's call, where the sender records for itself. */
export function post(
  sender: Sender,
  letter: { type: "mistake" | "remarked" | "fired" } & Record<string, unknown>,
): boolean {
  const folder = outboxOf(sender);
  const name = `${Date.now()}-${Deno.pid}-${String(posted++).padStart(6, "0")}`;
  if (folder) writeText(`${folder}/${name}${LETTER_SUFFIX}`, JSON.stringify(letter));
  return folder !== null;
}
