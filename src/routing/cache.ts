import type { Context } from "../platform/context.ts";
import { writeText } from "../platform/files.ts";
import { dataFolder } from "../platform/paths.ts";

export const HOUR_MS = 3_600_000;
/** In each file's name, so that two versions of oah never read each other's. */
const FORMAT = 1;

type Home = Pick<Context, "env" | "platform">;

const fileOf = (home: Home, name: string): string => `${dataFolder(home)}/models/${name}.${FORMAT}.json`;

/** Null for whatever cannot be read, or lacks its `list`. That is then made again. */
export function readCache<T>(home: Home, name: string, list?: keyof T): T | null {
  try {
    const value = JSON.parse(Deno.readTextFileSync(fileOf(home, name)));
    return !list || Array.isArray(value[list]) ? value : null;
  } catch {
    return null;
  }
}

export function writeCache(home: Home, name: string, value: object): void {
  writeText(fileOf(home, name), JSON.stringify(value));
}

/** For what a call can do without. */
export function tryWriteCache(home: Home, name: string, value: object): void {
  try {
    writeCache(home, name, value);
  } catch {
    // The next call finds it out again.
  }
}

/** A time in the future comes from a wrong clock, and must not stay fresh until then. */
export const isFresh = (at: number, ms: number): boolean => Date.now() >= at && Date.now() - at < ms;
