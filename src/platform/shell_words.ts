// How a command is written for a shell. What the user is told to type suits their platform's; scripts are for sh.
import type { Platform } from "./context.ts";
import { encode } from "./text.ts";

/**
 * One word for sh. A control character is spelled out, since it would not survive being shown, and what follows a
 * line break would pass for a command of its own.
 */
export function posixWord(word: string): string {
  if (/^(?!=)[\w@%+=:,./-]+$/.test(word)) return word;
  if (!/[^\P{Cc}\t]/u.test(word)) return `'${word.replaceAll("'", `'\\''`)}'`;
  const octal = (character: string) =>
    Array.from(encode(character), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  // Not every sh knows $'…', and $(…) drops the line breaks at its end.
  const start = word.replace(/(?<!\n)\n+$/, "");
  const end = start === word ? "" : `'${word.slice(start.length)}'`;
  return `"$(printf '${start.replace(/[\p{Cc}'\\%]|^-/gu, octal)}')"${end}`;
}

/** A string for PowerShell, which takes typographic quotation marks for plain ones. */
export function powerShellString(word: string): string {
  if (!/\p{Cc}/u.test(word)) return `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
  const escaped = word.replace(/[`$"\u201c-\u201e]/g, "`$&");
  return `"${escaped.replace(/\p{Cc}/gu, (character) => `$([char]${character.charCodeAt(0)})`)}"`;
}

/** Bare, a comma would make a list, `@a` would be a variable, and `-a.b` two words. */
const powerShellWord = (word: string): string =>
  /^(\w[\w+=:./-]*|[./][\w./-]*|--?[a-zA-Z][\w-]*|--)$/.test(word) ? word : powerShellString(word);

export function shellOf(platform: Platform = Deno.build.os) {
  const isPowerShell = platform === "windows";
  const shellWord = isPowerShell ? powerShellWord : posixWord;
  return {
    /** One word of a command. */
    shellWord,
    /** The last words of a command, none of which is then taken for an option. */
    operands: (...words: string[]): string =>
      [...words.some((word) => word.startsWith("-")) ? ["--"] : [], ...words.map(shellWord)].join(" "),
    /** A program with its arguments. To PowerShell, a line that starts with a string is only that string. */
    commandLine(words: readonly string[]): string {
      const line = words.map(shellWord).join(" ");
      return isPowerShell && /^['"]/.test(line) ? `& ${line}` : line;
    },
    /** Each command runs only if the one before it succeeded. The PowerShell that comes with Windows has no `&&`. */
    inTurn: (...commands: string[]): string =>
      commands.reduceRight((rest, command) =>
        isPowerShell ? `${command}; if ($?) { ${rest} }` : `${command} && ${rest}`
      ),
  };
}

export const { shellWord, operands, commandLine, inTurn } = shellOf();
