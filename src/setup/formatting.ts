// Has the project's own formatter lay out what `init` wrote. It runs in the trial's room, never in the checkout.
import { isAbsolute } from "pathe";
import { parseLedger } from "../gates/ledger.ts";
import { builtinRunner } from "../gates/runner.ts";
import { checked } from "../platform/errors.ts";
import { lstat } from "../platform/files.ts";
import { STANDING_FILE } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { contentOf, editPart } from "../platform/settings_edit/edit.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { wordingOf } from "../platform/settings_edit/part.ts";
import { readExactly } from "../platform/settings_edit/user_file.ts";
import { parseToml } from "../platform/toml.ts";
import type { CleanRoom } from "../proof/room.ts";
import { recordedChanges } from "./changes.ts";
import { rewrite, withoutParts } from "./rewrite.ts";

const TIME_LIMIT_MS = 120_000;

/** What must be the same after formatting: the meaning of oah's text, and each byte of the user's. */
async function essenceOf(path: string, text: string, changes: SettingsChange[]): Promise<unknown> {
  if (path === STANDING_FILE) return (await parseLedger(text, path, true)).map(({ digest }) => digest);
  if (changes.some(({ kind }) => kind === "file")) {
    return path.endsWith(".toml") ? parseToml(text) : wordingOf(text, path);
  }
  return [changes.map((part) => editPart(text, part, path).found), withoutParts(text, changes)];
}

/** Returns the files that it has changed in the checkout. */
export async function formatOwnFiles(
  session: Session,
  room: CleanRoom,
  formatter: (paths: string[]) => string,
): Promise<string[]> {
  const read = (top: string, path: string) =>
    lstat(`${top}/${path}`)?.isFile ? readExactly(`${top}/${path}`) : null;
  const shared = recordedChanges(session).filter(({ path, local }) =>
    !local && !isAbsolute(path) && /\.(md|json|toml)$/.test(path)
  );
  const files = [...Map.groupBy(shared, ({ path }) => path)].flatMap(([path, changes]) => {
    const [before, there] = [read(session.root, path), read(room.folder, path)];
    return before !== null && there !== null && contentOf(before) === contentOf(there)
      ? [{ path, changes, before, there }]
      : [];
  });
  if (files.length === 0) return [];
  const command = formatter(files.map(({ path }) => path));
  session.report({ kind: "doing", text: "formatting oah's files" });
  const { value: texts } = await room.use("the formatter", async (env) => {
    const check = { command, expect: null, cwd: null, inputs: [], timeoutSeconds: null };
    // Its exit says little: most formatters fail on a kind of file that they do not know, and do the others.
    await builtinRunner({ ...session, cwd: room.folder, env }, check, TIME_LIMIT_MS);
    return files.map(({ path }) => read(room.folder, path));
  });
  const changed: string[] = [];
  for (const [at, { path, changes, before, there }] of files.entries()) {
    const after = texts[at];
    if (!after || after === there) continue;
    const { value: isSame } = await checked(async () => {
      const [was, now] = await Promise.all(
        [before, after].map((text) => essenceOf(path, contentOf(text), changes)),
      );
      return JSON.stringify(was) === JSON.stringify(now);
    });
    if (!isSame) continue;
    await rewrite(session, path, after);
    changed.push(path);
  }
  return changed;
}
