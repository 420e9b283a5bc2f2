// Where a store's repository was when oah last looked. The note travels with the store, so it shows a move or a copy.
import { stat, writeText } from "./files.ts";

export interface Address {
  commonDir: string;
  /** A rename keeps both numbers of the git folder, and a copy has another inode. */
  device: number;
  inode: number | null;
  /** The name of the repository's corner of the work folder. */
  corner: string;
  /** Random, and the same in every copy. It never leaves the machine, so it also salts digests of secret files. */
  secret: string;
}

const addressFile = (stateDir: string): string => `${stateDir}/address.json`;

export const newSecret = (): string => crypto.getRandomValues(new Uint8Array(16)).toHex();

/** Null for a store that has none yet. One that is damaged is written anew. */
export function readAddress(stateDir: string): Address | null {
  try {
    const address = JSON.parse(Deno.readTextFileSync(addressFile(stateDir)));
    const isWhole = ["commonDir", "corner", "secret"].every((field) => typeof address[field] === "string");
    return isWhole && /^[\w.-]*\w$/.test(address.corner) ? address : null;
  } catch {
    return null;
  }
}

export function identityOf(commonDir: string): Pick<Address, "commonDir" | "device" | "inode"> {
  const info = stat(commonDir);
  return { commonDir, device: info?.dev ?? -1, inode: info?.ino ?? null };
}

export function writeAddress(stateDir: string, address: Address): void {
  writeText(addressFile(stateDir), `${JSON.stringify(address)}\n`, 0o600);
}
