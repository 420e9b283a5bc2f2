// Some texts are stored, run and committed exactly as they are, so no mask can protect them.
import { refuse } from "../platform/errors.ts";
import { heldBy } from "../platform/published.ts";
import { targetRef } from "../platform/remote.ts";
import type { Session } from "../platform/repository.ts";
import { sightingsIn } from "../platform/secret_search.ts";
import { maskedValues } from "../platform/secrets.ts";
import { linesOf, unique } from "../platform/text.ts";
import type { Origin } from "./events.ts";

type Start = Pick<Origin, "base" | "target">;

/** The commits whose values raise no alarm. The target's counts too, since a task cannot move there uncommitted. */
export async function publishedFor({ git }: Session, { base, target }: Start): Promise<string[]> {
  return unique([base, await git.commitOf(targetRef(target)) ?? base]);
}

/** `place` names the text, given the number of a line in it. */
export async function refuseSecretIn(
  session: Session,
  start: Start,
  text: string,
  place: (line: number) => string,
): Promise<void> {
  const seen = sightingsIn(text, maskedValues(session.env));
  if (seen.length === 0) return;
  const isOld = await heldBy(
    session.git,
    await publishedFor(session, start),
    seen.map(({ secret }) => secret.value),
  );
  const first = seen.find(({ secret }) => !isOld(secret.value));
  if (!first) return;
  refuse(
    "OAH_SECRET_IN_TASK",
    `${place(linesOf(text.slice(0, first.start)).length)} holds a secret: ${first.secret.name}.`,
  );
}
