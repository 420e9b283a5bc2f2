import type { Env } from "../platform/context.ts";
import { stat } from "../platform/files.ts";
import type { Session } from "../platform/repository.ts";

/** git looks for a helper of this name, finds none, and prints the name in its error. */
const NOWHERE = "oah-workers-cannot-push://";

type Entry = [key: string, value: string];

/** The config that sends every push to one of these remotes nowhere. */
function pushBlockers(config: Entry[]): Entry[] {
  const keyed = (suffix: string) => config.filter(([key]) => key.endsWith(suffix));
  const expand = (url: string) =>
    keyed("insteadof").filter(([, short]) => url.startsWith(short))
      .map(([key, short]) => key.slice("url.".length, key.lastIndexOf(".")) + url.slice(short.length));
  const prefixes = (url: string) =>
    [url, ...expand(url)].flatMap((each) => [each, each.replace(/(\.git)?\/*$/, "")]);
  const blockers: Entry[] = [];
  for (const [key, url] of [...keyed(".url"), ...keyed(".pushurl")]) {
    for (const prefix of prefixes(url)) if (prefix) blockers.push([`url.${NOWHERE}.pushInsteadOf`, prefix]);
    // git does not apply pushInsteadOf to an explicit push URL. Where that is the fetch URL too, this stops both.
    if (key.endsWith(".pushurl")) blockers.push([`url.${NOWHERE}.insteadOf`, url]);
    // Between two rewrites of the same length, the user's comes first and wins.
    else if (keyed(".pushinsteadof").some(([, prefix]) => prefix === url)) {
      blockers.push([key.replace(/url$/, "pushurl"), NOWHERE]);
    }
  }
  return blockers;
}

const known = new WeakMap<Session, { stamp: string; entries: Promise<Entry[]> }>();

/** Every check and call needs them. They are read again when the repository's config, which holds its remotes, changes. */
function remotesOf(session: Session): Promise<Entry[]> {
  const info = stat(`${session.commonDir}/config`);
  const stamp = `${info?.ino} ${Number(info?.mtime)} ${info?.size}`;
  if (known.get(session)?.stamp !== stamp) {
    const entries = session.git.config("^(remote\\..*\\.(push)?url|url\\..*\\.(push)?insteadof)$");
    known.set(session, { stamp, entries });
  }
  return known.get(session)!.entries;
}

/**
 * An environment in which `git push` to the project's remotes fails. It uses the variable behind `git -c`,
 * because Codex can be set to drop variables with KEY in their name, as `GIT_CONFIG_KEY_0` has.
 */
export async function withoutPush(session: Session, env: Env): Promise<Env> {
  const config = await remotesOf(session);
  const quote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
  const parameters = pushBlockers(config).map(([key, value]) => `${quote(key)}=${quote(value)}`);
  if (parameters.length === 0) return env;
  return {
    ...env,
    GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS, ...parameters].filter(Boolean).join(" "),
  };
}
