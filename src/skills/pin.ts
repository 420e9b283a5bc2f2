// The record that lies in the folder of a third party's skill, and is committed with it.
import * as v from "valibot";
import { lstat, readText } from "../platform/files.ts";
import { readJson } from "../platform/schema.ts";
import { contentOf } from "../platform/settings_edit/edit.ts";
import { readExactly } from "../platform/settings_edit/user_file.ts";
import { sha256 } from "../platform/text.ts";
import type { Fetched } from "./fetch.ts";

export const PIN_FILE = ".oah-source.json";

const inFolder = v.pipe(
  v.string(),
  v.check((path) => !/^\/|(^|\/)\.\.(\/|$)|[\\:]/.test(path), "leads out of the skill's folder"),
);
const schema = v.object({
  url: v.string(),
  ref: v.string(),
  commit: v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/, "must be a whole commit id")),
  licence: v.string(),
  /** The digest of each file as it was installed. */
  files: v.record(inFolder, v.string()),
});

export type Pin = v.InferOutput<typeof schema>;

const digest = (text: string): Promise<string> => sha256(contentOf(text));

export async function pinOf({ url, ref, commit, licence, files }: Fetched): Promise<Pin> {
  const digests = await Promise.all(files.map(async ({ path, text }) => [path, await digest(text)]));
  return { url, ref, commit, licence, files: Object.fromEntries(digests) };
}

export function readPin(folder: string): Pin | null {
  const name = `${folder}/${PIN_FILE}`;
  const text = readText(name);
  return text === null ? null : readJson(schema, { name, text, invalid: "OAH_SKILL_INVALID" });
}

export interface Installed {
  path: string;
  text: string;
  edited: boolean;
}

/** The pin's files that are still there, and the pin itself. */
export function installedFiles(folder: string, { files }: Pin): Promise<Installed[]> {
  const present = [...Object.keys(files), PIN_FILE].filter((path) => lstat(`${folder}/${path}`)?.isFile);
  return Promise.all(present.map(async (path) => {
    const text = readExactly(`${folder}/${path}`)!;
    return { path, text, edited: path !== PIN_FILE && await digest(text) !== files[path] };
  }));
}

/** The paths that were added, changed or dropped. */
export function changedBetween({ files: before }: Pin, { files: after }: Pin): string[] {
  return Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]).sort();
}
