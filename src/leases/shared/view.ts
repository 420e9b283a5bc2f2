// What this clone last saw of the board. `status` reads it, so that it needs no network.
import { readText, writeText } from "../../platform/files.ts";
import type { Session } from "../../platform/repository.ts";
import type { Seen } from "./board.ts";

interface View {
  remote: string;
  at: number;
  /** This clone's name on the board. */
  clone: string;
  claims: Seen[];
}

const fileOf = ({ stateDir }: Pick<Session, "stateDir">): string => `${stateDir}/teammates.json`;

/** It is a cache, so one that cannot be read is none. */
export function readView(session: Pick<Session, "stateDir">): View | null {
  try {
    const view: View | null = JSON.parse(readText(fileOf(session)) ?? "null");
    return Array.isArray(view?.claims) ? view : null;
  } catch {
    return null;
  }
}

export function saveView(session: Pick<Session, "stateDir">, view: View): void {
  writeText(fileOf(session), JSON.stringify(view));
}
