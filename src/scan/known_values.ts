// The part of the secret scan that needs no scanner: the values that oah knows, and what is published already.
import type { Git } from "../platform/git.ts";
import { heldBy } from "../platform/published.ts";
import type { Session } from "../platform/repository.ts";
import { sightingsIn } from "../platform/secret_search.ts";
import type { Secret } from "../platform/secret_values.ts";
import { knownSecrets } from "../platform/secrets.ts";
import type { Snapshot } from "../platform/snapshot.ts";
import { type Added, addedByTree, type Hit, joined } from "./added_lines.ts";
import { type Leak, placeOf } from "./leak.ts";

export function knownIn(lines: Added[], secrets: Secret[]): Hit[] {
  if (secrets.length === 0) return [];
  const { content, leakAt } = joined(lines);
  return sightingsIn(content, secrets).sort((a, b) => a.start - b.start).map(({ start, end, secret }) => ({
    leak: { ...leakAt(start, secret.name), isKnown: true },
    values: [secret.value],
    spelled: content.slice(start, end),
  }));
}

/** One leak for each line that has any, without those whose secret one of the `published` commits holds already. */
export async function newLeaks(git: Git, hits: Hit[], published: string[]): Promise<Leak[]> {
  const isOld = await heldBy(
    git,
    published,
    hits.flatMap(({ values, spelled = "" }) => [...values, spelled]),
  );
  const leaks = hits.filter(({ values, spelled = "" }) =>
    !isOld(spelled) && !(values.length > 0 && values.every(isOld))
  )
    .map(({ leak }) => leak);
  return [...Map.groupBy(leaks, placeOf).values()].map((all) =>
    all.find(({ isKnown }) => isKnown) ?? all[0]!
  );
}

/** The known values that a commit of `tree` would add to `head`. */
export async function leaksToCommit(
  session: Session,
  { head, tree }: Snapshot,
  published: () => Promise<string[]>,
): Promise<Leak[]> {
  const secrets = knownSecrets(session);
  if (secrets.length === 0) return [];
  const hits = (await Array.fromAsync(addedByTree(session, head, tree), (lines) => knownIn(lines, secrets)))
    .flat();
  return hits.length === 0 ? [] : await newLeaks(session.git, hits, await published());
}
