import { resolve } from "pathe";
import { messageOf, refuse } from "../platform/errors.ts";
import { lstat, stat } from "../platform/files.ts";
import { parseJson } from "../platform/schema.ts";
import { decode } from "../platform/text.ts";
import { testPattern } from "./expectation.ts";

const MAX_FILE_BYTES = 64 << 20;

function fail(why: string): never {
  refuse("OAH_CHECK_FAILED", why);
}

function textOf(cwd: string, path: string): string {
  const info = stat(resolve(cwd, path));
  if (!info?.isFile) fail(`${path} is not a file.`);
  if (info.size > MAX_FILE_BYTES) refuse("OAH_FILE_UNREADABLE", `${path} is larger than 64 MiB.`);
  const bytes = Deno.readFileSync(resolve(cwd, path));
  // No text is ever found in UTF-16, so `absent` would pass whatever the file holds.
  if (["fffe", "feff"].includes(bytes.subarray(0, 2).toHex())) {
    refuse("OAH_FILE_UNREADABLE", `${path} is not UTF-8 text. Save it as UTF-8.`);
  }
  return decode(bytes);
}

async function holds(cwd: string, path: string, text: string, regex: boolean): Promise<boolean> {
  if (text === "") refuse("OAH_USAGE", "The text to look for is empty.");
  const content = textOf(cwd, path).replaceAll("\r\n", "\n");
  if (!regex) return content.includes(text);
  let pattern: RegExp;
  try {
    pattern = new RegExp(text, "m");
  } catch (error) {
    refuse("OAH_USAGE", `${messageOf(error)}.`);
  }
  return await testPattern(pattern, content) ?? fail(`${text} took too long to match.`);
}

export function assertExists(cwd: string, paths: string[]): void {
  const missing = paths.filter((path) => !stat(resolve(cwd, path)));
  if (missing.length > 0) fail(`Missing: ${missing.join(", ")}.`);
}

export async function assertContains(cwd: string, path: string, text: string, regex: boolean): Promise<void> {
  if (!await holds(cwd, path, text, regex)) fail(`${path} does not contain ${text}.`);
}

/** With `text`, the file must exist: a mistyped path would otherwise pass for ever. */
export async function assertAbsent(
  cwd: string,
  path: string,
  text: string | undefined,
  regex: boolean,
): Promise<void> {
  if (text === undefined && lstat(resolve(cwd, path))) fail(`${path} exists.`);
  if (text !== undefined && await holds(cwd, path, text, regex)) fail(`${path} contains ${text}.`);
}

function canonical(value: unknown): string {
  const sorted = (_: string, each: unknown) =>
    each && typeof each === "object" && !Array.isArray(each)
      ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => a < b ? -1 : 1))
      : each;
  return JSON.stringify(value, sorted);
}

function isValue(value: unknown, written: string): boolean {
  try {
    return value === written || canonical(value) === canonical(JSON.parse(written));
  } catch {
    return false;
  }
}

/** `key` is a dotted path; `equals` is JSON, or a bare string. */
export function assertJson(cwd: string, path: string, key?: string, equals?: string): void {
  let value = parseJson({ name: path, text: textOf(cwd, path), invalid: "OAH_CHECK_FAILED" });
  for (const part of key?.split(".") ?? []) {
    if (value === null || typeof value !== "object" || !Object.hasOwn(value, part)) {
      fail(`${path} has no key ${key}.`);
    }
    value = (value as Record<string, unknown>)[part];
  }
  if (equals !== undefined && !isValue(value, equals)) {
    fail(`${key ?? "The value"} in ${path} is ${canonical(value).slice(0, 200)}, not ${equals}.`);
  }
}
