// A repository's own part of the work folder. It stays the same when the repository moves.
import { basename } from "pathe";
import { readAddress } from "../platform/address.ts";
import { cornerNamed, cornersNamed } from "../platform/layout.ts";
import type { Session } from "../platform/repository.ts";
import { sha256 } from "../platform/text.ts";

export async function usualCorner(commonDir: string): Promise<string> {
  const project = basename(commonDir.replace(/\/?\.git$/, "")).replace(/[^\w.-]+/g, "_").slice(0, 24);
  return `${project}-${(await sha256(commonDir)).slice(0, 8)}`;
}

async function nameOf({ stateDir, commonDir }: Session): Promise<string> {
  const address = readAddress(stateDir);
  return address?.commonDir === commonDir ? address.corner : await usualCorner(commonDir);
}

export const cornerOf = async (session: Session): Promise<string> =>
  cornerNamed(session, await nameOf(session));

/** Each that may hold something of this repository's. */
export const cornersOf = async (session: Session): Promise<string[]> =>
  cornersNamed(session, await nameOf(session));
