import { clip, type Content, tag } from "../html/markup.ts";
import { badge, figure, firstOf, remark, section } from "../html/parts.ts";
import { isPaperwork } from "../platform/paths.ts";
import { count, shortSha } from "../platform/text.ts";
import type { Survivor } from "../task/proof_state.ts";
import { type FileDiff, MAX_FILES, MAX_LINE_LENGTH } from "./diff.ts";
import type { Report } from "./gather.ts";

/** Longer files start folded. */
const MAX_OPEN_LINES = 400;
/** A full line of a PEM or OpenSSH key. A hunk may show some without the BEGIN line above them. */
const KEY_LINE = /(?<=^.\s{0,40}|@@ )(?=\S*[a-z])(?=\S*[A-Z])(?:[A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{70})(?=\r?$)/;
const KEY_TEXT = /(?<=^.\s{0,40})[A-Za-z0-9+/=]+(?=\r?$)|(?<!^)[A-Za-z0-9+/=]{20,}/g;

/** The mask sees one line at a time, and a private key has many. Only base64 goes, so no code can hide in one. */
export function withoutPrivateKeys(lines: string[]): string[] {
  let inKey = false;
  return lines.map((line) => {
    const begins = /-----BEGIN [A-Z ]*PRIVATE KEY/.test(line);
    const shown = line.replace(inKey || begins ? KEY_TEXT : KEY_LINE, "[secret]");
    // Code that only mentions a BEGIN line has no END.
    const goesOn = shown !== line || /^.\s*([\w-]+: .*)?\r?$/.test(line);
    inKey = (begins || (inKey && goesOn)) && !/-----END [A-Z ]*PRIVATE KEY/.test(line);
    return shown;
  });
}

function rows(lines: string[], unnoticed: Survivor[]): Content {
  let [before, after] = [0, 0];
  return withoutPrivateKeys(lines).map((line) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    const sign = line[0] ?? " ";
    if (hunk || sign === "\\") {
      return tag`<tr class="hunk"><td><td><td><td>${clip(line, MAX_LINE_LENGTH)}</tr>\n`;
    }
    const kind = sign === "+" ? "add" : sign === "-" ? "del" : "same";
    const text = clip(line.slice(1).replace(/\r$/, "␍"), MAX_LINE_LENGTH);
    const notes = unnoticed.filter(({ line }) => sign !== "-" && line === after).map(({ what }) =>
      tag`<tr class="unchecked"><td><td><td><td>${badge("warn", "no check noticed")} ${what}</tr>\n`
    );
    return tag`<tr class="${kind}"><td>${sign !== "+" && before++}<td>${
      sign !== "-" && after++
    }<td>${sign}<td>${text}</tr>\n${notes}`;
  });
}

export function linesChanged(files: FileDiff[]): Content {
  const total = (side: "added" | "removed") => figure(files.reduce((sum, file) => sum + file[side], 0));
  return tag`<span class="stat"><ins>+${total("added")}</ins> <del>−${total("removed")}</del></span>`;
}

function fileBlock(file: FileDiff, unnoticed: Survivor[]): Content {
  const { path, renamedFrom, traits, lines, cut, withheld } = file;
  const isOpen = !isPaperwork(file.path) && lines.length <= MAX_OPEN_LINES;
  const badges = [
    traits.map((trait) => badge("plain", trait)),
    unnoticed.length > 0 && badge("warn", `${count(unnoticed.length, "fault")} unnoticed`),
    cut > 0 && !withheld && badge("warn", "cut"),
  ];
  const body = withheld ? remark(`Not shown. ${withheld}`) : [
    lines.length > 0
      ? tag`<table class="patch">${rows(lines, unnoticed)}</table>`
      : remark("No line changed."),
    cut > 0 && remark(`Cut: ${count(cut, "more line")}.`),
  ];
  return tag`<details class="file"${isOpen && tag` open`}><summary><code>${
    renamedFrom && `${renamedFrom} → `
  }${path}</code>${badges}${linesChanged([file])}</summary>${body}</details>\n`;
}

export function diffSection({ diff, proof, status }: Report): Content {
  if (!diff.value) return section("diff", "Diff", null, remark(diff.problem.message));
  const { base, tree, files } = diff.value;
  const aside = tag`<code>git diff ${shortSha(base)} ${shortSha(tree)}</code>${
    status.head && tree !== status.head && ", with work that is not committed"
  }`;
  const body = firstOf(
    files,
    MAX_FILES,
    "file",
    (file) => fileBlock(file, proof?.mutants?.unnoticed.filter(({ path }) => path === file.path) ?? []),
  );
  return section("diff", "Diff", aside, files.length > 0 ? body : remark("No file has changed."));
}
