// Whose words on GitHub count.
import * as v from "valibot";
import { request, shaped } from "../client.ts";
import { type GitHubReader, valueOf } from "./reader.ts";

/** Null stands for a deleted account. */
export const actor = v.nullable(v.object({ __typename: v.string(), login: v.string() }));
export type Actor = v.InferOutput<typeof actor>;

/** A comment, a review or an issue. */
export const said = v.object({
  id: v.string(),
  body: v.string(),
  author: actor,
  editor: v.optional(actor, null),
  lastEditedAt: v.nullish(v.string(), null),
  /** PENDING for a review comment that the token's owner has only drafted. */
  state: v.optional(v.string()),
});
export type Said = v.InferOutput<typeof said>;
export const SAID = "id body author { __typename login } editor { __typename login } lastEditedAt";

export interface Trust {
  /** Whether each login that was asked about, in lower case, has write access. */
  writes: Map<string, boolean>;
  /** `[review] bots` */
  bots: string[];
}

export const trustIn = (bots: string[], writes: Trust["writes"] = new Map()): Trust => ({ writes, bots });

/** Has write access asked about again. What is known of strangers stays, since they may be many. */
export function forgetWriters({ writes }: Pick<Trust, "writes">): void {
  for (const [login, mayWrite] of writes) if (mayWrite) writes.delete(login);
}

/** The author, and whoever saved the text last. */
export const handsOn = ({ author, editor, lastEditedAt }: Said): Actor[] =>
  editor || lastEditedAt ? [author, editor] : [author];

export const isCollaborator = (who: Actor, { writes }: Trust): boolean =>
  who?.__typename === "User" && writes.get(who.login.toLowerCase()) === true;

/** GraphQL leaves the suffix out of an app's login. A person may have the same login, so the type decides. */
export function isListedBot(who: Actor, { bots }: Trust): boolean {
  const bare = (login: string) => login.toLowerCase().replace(/\[bot\]$/, "");
  return who?.__typename === "Bot" && bots.some((login) => bare(login) === bare(who.login));
}

export const nameOf = (who: Actor): string =>
  who ? `${who.login}${who.__typename === "Bot" ? "[bot]" : ""}` : "a deleted account";

/**
 * Asks GitHub who of `actors` may write to the repository, and adds them to `trust`. A comment's
 * `authorAssociation` cannot tell: MEMBER is anyone in the organisation, COLLABORATOR includes read access,
 * and a private member shows as NONE to an app's token.
 */
export async function learnWho(github: GitHubReader, { writes }: Trust, actors: Actor[]): Promise<void> {
  for (const who of actors) {
    const login = who?.__typename === "User" && who.login.toLowerCase();
    if (!login || writes.has(login)) continue;
    const path = `collaborators/${encodeURIComponent(login)}/permission`;
    const answer = await request(github.session, github.repository, "GET", path);
    const { permission } = answer.kind === "error" && answer.status === 404
      ? { permission: "none" }
      : valueOf(`The access of ${login}`, shaped(v.object({ permission: v.string() }), answer));
    // `maintain` is given as `write`, and `triage` as `read`.
    writes.set(login, permission === "admin" || permission === "write");
  }
}
