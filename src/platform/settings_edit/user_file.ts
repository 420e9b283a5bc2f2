import type { Platform } from "../context.ts";
import { refuse } from "../errors.ts";
import { remove, stat, writeText } from "../files.ts";
import { encode } from "../text.ts";

/** The text with its byte order mark, so that writing it back gives the same bytes. */
export function readExactly(path: string, name = path, maxMib = 16): string | null {
  const info = stat(path);
  if (!info) return null;
  if (!info.isFile) refuse("OAH_FILE_UNREADABLE", `${name} is not a regular file.`);
  if (info.size > maxMib << 20) refuse("OAH_FILE_UNREADABLE", `${name} is larger than ${maxMib} MiB.`);
  const bytes = Deno.readFileSync(path);
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  const isLossless = !text.includes("\ufffd") || encode(text).toHex() === bytes.toHex();
  if (isLossless && !text.includes("\0")) return text;
  const line = text.slice(0, text.search(/[\0\ufffd]/)).split("\n").length;
  refuse("OAH_FILE_UNREADABLE", `${name}:${line}: this is not UTF-8 text. Save it as UTF-8.`);
}

/** Replaces the file at a real path, or removes it for null. Its mode and its other names stay. */
export function writeExactly(
  path: string,
  text: string | null,
  executable = false,
  platform: Platform = Deno.build.os,
): void {
  if (text === null) return remove(path);
  const old = stat(path);
  const mode = old?.mode ? old.mode & 0o7777 : undefined;
  // A rename would part the file from its hard links.
  if ((old?.nlink ?? 1) > 1) Deno.writeTextFileSync(path, text);
  else writeText(path, text, mode);
  // The umask has trimmed the mode. Windows has none to set.
  const now = mode ?? stat(path)!.mode;
  if (now && (old || executable) && platform !== "windows") {
    Deno.chmodSync(path, (now & 0o7777) | (executable ? (now & 0o444) >> 2 : 0));
  }
}
