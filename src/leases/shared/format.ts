// The board as text. Anyone who can push may have written it, so it is data and nothing in it is trusted.
import * as v from "valibot";
import { oah } from "../../platform/advice.ts";
import { refuse } from "../../platform/errors.ts";
import { encode } from "../../platform/text.ts";
import { BOARD_REF, type Claim } from "./board.ts";

const VERSION = 1;
const MAX_CLAIMS = 1000;
export const MAX_BOARD_BYTES = 1 << 20;
const MAX_TERM_MS = 168 * 3_600_000;
const MAX_NAME = 64;
const MAX_PATH = 1024;
/** A name is shown inside commands for the user to type. */
export const CLAIM_NAME = /^[A-Za-z0-9][\w.:/-]{0,63}$/;

/** Without what would move a terminal's cursor or turn its text around. */
const printable = (text: string): string => text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, "?");
export const sharedName = (text: string): string => printable(text.slice(0, MAX_NAME));
/** A path too long to share is shared as a folder that holds it. */
export const sharedPath = (path: string): string =>
  printable(
    path.length <= MAX_PATH ? path : path.slice(0, Math.max(0, path.lastIndexOf("/", MAX_PATH))) || ".",
  );

const time = v.pipe(v.number(), v.minValue(0), v.maxValue(8e15));
const schema = v.object({
  version: v.literal(VERSION),
  claims: v.pipe(
    v.array(v.pipe(
      v.object({
        clone: v.pipe(v.string(), v.regex(/^[0-9a-f]{16}$/)),
        kind: v.picklist(["held", "ready", "key"]),
        name: v.pipe(v.string(), v.regex(CLAIM_NAME)),
        by: v.pipe(v.string(), v.transform(sharedName)),
        scope: v.array(v.pipe(v.string(), v.transform(sharedPath))),
        renewedAt: time,
        expiresAt: time,
      }),
      v.transform((claim) => ({
        ...claim,
        expiresAt: Math.min(claim.expiresAt, claim.renewedAt + MAX_TERM_MS),
      })),
    )),
    v.maxLength(MAX_CLAIMS),
  ),
});

export function refuseUnreadable(remote: string, why: string): never {
  refuse(
    "OAH_LEASES_UNREADABLE",
    `${BOARD_REF} on ${remote} ${why}, so nobody's paths can be told to be free.`,
  );
}

export function parseBoard(text: string, remote: string): Claim[] {
  let value: { version?: unknown; claims?: unknown } | null;
  try {
    value = JSON.parse(text);
  } catch {
    refuseUnreadable(remote, "is not a list of leases");
  }
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output.claims;
  if (typeof value?.version === "number" && value.version > VERSION) {
    refuse("OAH_LEASES_UNREADABLE", `A newer oah wrote ${BOARD_REF} on ${remote}.`, { next: oah`update` });
  }
  const isOverfull = Array.isArray(value?.claims) && value.claims.length > MAX_CLAIMS;
  refuseUnreadable(remote, isOverfull ? `has more than ${MAX_CLAIMS} leases` : "is not a list of leases");
}

/** Field by field, so that nothing else about this machine can slip in. */
export function formatBoard(claims: Claim[]): string {
  const lines = claims.map(({ clone, kind, name, by, scope, renewedAt, expiresAt }) =>
    JSON.stringify({ clone, kind, name, by, scope, renewedAt, expiresAt })
  );
  const text = `{"version":${VERSION},"claims":[\n${lines.join(",\n")}\n]}\n`;
  // The commit around the text counts too when it is read.
  if (claims.length > MAX_CLAIMS || encode(text).length > MAX_BOARD_BYTES - 1024) {
    refuse("OAH_LEASES_FULL", `The shared leases would be more than ${MAX_CLAIMS}, or larger than 1 MiB.`);
  }
  return text;
}
