import type { Env } from "../platform/context.ts";
import { replaceFenced } from "../platform/markdown.ts";
import { privateIn } from "../platform/privacy.ts";
import { masker } from "../platform/secrets.ts";
import { startOf } from "../platform/section.ts";
import { MAX_TEXT, plainLine } from "./receipt.ts";

/** Paths below the folders that systems keep people's files in, and any path on a drive or a share. */
const LOCAL_PATH =
  /(?<![\w.-])(?:\/(?:home|Users|root|tmp|var|private|mnt|media|Volumes|opt|usr|srv|run)\/|~\/|[A-Za-z]:[\\/](?!\/)|\\\\\w)[^\s"'`<>)]*/g;

/**
 * Returns a function that makes a person's or a model's words fit to leave this machine. A path inside one of
 * `checkouts` becomes relative. Code blocks go, since that is how output is quoted.
 */
export function publishable(env: Env, checkouts: string[]): (text: string, max?: number) => string {
  const mask = masker(env);
  const spellings = (folder: string) => [folder, folder.replaceAll("/", "\\")];
  const longestFirst = (folders: (string | undefined)[]) =>
    folders.flatMap((each) => each && each.length > 3 ? spellings(each.replace(/[\\/]$/, "")) : [])
      .sort((a, b) => b.length - a.length);
  const roots = longestFirst(checkouts);
  const others = longestFirst([env.HOME, env.USERPROFILE, env.OAH_DATA_DIR, env.XDG_DATA_HOME]);
  return (written, max = MAX_TEXT) => {
    let text = replaceFenced(mask(written), "[code]").slice(0, 4 * max);
    for (const root of roots) text = text.replaceAll(`${root}/`, "").replaceAll(`${root}\\`, "");
    for (const folder of [...roots, ...others]) text = text.replaceAll(folder, "~/");
    text = plainLine(text.replace(LOCAL_PATH, "[path]"));
    const what = privateIn(text, {});
    if (what) return `[left out: it holds ${what}]`;
    return text.length > max ? `${startOf(text, max - 1)}…` : text;
  };
}
