import { CsvError, parse } from "csv-parse/sync";
import * as v from "valibot";
import { refuse } from "../platform/errors.ts";
import { capped, linesOf, oneLine, withoutColour } from "../platform/text.ts";
import { blendedPrice } from "./listings.ts";
import { identityOf, keyOf } from "./names.ts";
import type { Row, Scores, ScoreSource, Table } from "./sources.ts";
import { isHtml } from "./trouble.ts";

const MAX_BYTES = 16 << 20;
/** Each costs far more memory than its few bytes. */
const MAX_VALUES = 500_000;
const MAX_NAME = 200;
/** A spreadsheet may have put a title or a `sep=` line above the header. */
const HEADER = /\bmodel\b.*\b(eci|mean.score)\b|\b(eci|mean.score)\b.*\bmodel\b|\bmodel_version\b/i;
const NO_SCORE = /^(|-|n\/?a|nan|null|none)$/i;
const SUMMARY =
  "(sub ?)?totals?|sum|summary|overall|average|avg|mean|median|min(imum)?|max(imum)?|count|st(andar)?d ?dev(iation)?";
/** The whole name of a row that a spreadsheet has worked out from the others, or of a header that stands again. */
const NO_MODEL = new RegExp(
  `^((grand|weighted|overall) )?(${SUMMARY})( (score|eci|result|of .*|all.*|\\d+ models))?$|^\\D+ (sub)?total$|` +
    "^(all( models)?|model( version)?|합계|총계|총합계|소계|평균|合計|合计|总计|平均|summe|gesamt(ergebnis)?|mittelwert|moyenne|promedio)$",
  "i",
);
/** As an assistant or a web page hands a file on. */
const FENCE = /^\s*```\w*(?=[\r\n])|(?<=[\r\n])```(?=\s*$)/g;

interface ScoreFile {
  name: string;
  text: string;
}

type Entry = { name: string; score: number | null | undefined; price?: number };

const invalid = (where: string, why: string): never => refuse("OAH_SCORES_INVALID", `${where}: ${why}.`);

export async function scoreFile(
  name: string,
  stream: ReadableStream<Uint8Array<ArrayBuffer>>,
): Promise<ScoreFile> {
  const chunks = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > MAX_BYTES) invalid(name, "larger than 16 MiB");
    chunks.push(chunk);
  }
  return { name, text: await new Blob(chunks).text() };
}

const wordsIn = (label: string): string =>
  label.slice(0, MAX_NAME).normalize("NFKC").toLowerCase().match(/[\p{L}\d]+/gu)?.join(" ") ?? "";

/** A model is measured at several efforts. Its best stands for it. */
function tableOf(source: ScoreSource, entries: Entry[]): Table[] {
  const rows = entries.flatMap(({ name, score, price }): Row[] =>
    Number.isFinite(score) && name.trim()
      ? [{ ...identityOf(name.slice(0, MAX_NAME)), name: oneLine(name).slice(0, 100), score: score!, price }]
      : []
  );
  const best = [...Map.groupBy(rows, keyOf).values()].map((all) =>
    all.reduce((a, b) => b.score > a.score ? b : a)
  );
  return best.length > 0 ? [{ source, at: Date.now(), rows: best }] : [];
}

function layoutOf(text: string): { from_line: number; delimiter: string } {
  const top = linesOf(text.slice(0, 20_000)).slice(0, 20).map((line) => line.slice(0, 1000));
  const at = top.findIndex((line) => HEADER.test(line) && /[,;\t]/.test(line));
  return {
    from_line: Math.max(at, 0) + 1,
    delimiter: [",", ";", "\t"].find((each) => top[at]?.includes(each)) ?? ",",
  };
}

/** A spreadsheet that parts cells by semicolons writes a decimal comma. Any other noise would drop a model unseen. */
function scoreIn(file: ScoreFile, name: string, written: string, delimiter: string): number | null {
  if (NO_SCORE.test(written)) return null;
  const score = Number(written.normalize("NFKC").replace(",", delimiter === ";" ? "." : ","));
  if (Number.isFinite(score)) return score;
  const line = linesOf(file.text).findIndex((each) => each.includes(name) && each.includes(written));
  return invalid(
    `${file.name}${line < 0 ? "" : `:${line + 1}`}`,
    `the score "${written.slice(0, 30)}" is no number`,
  );
}

function recordsIn({ name, text }: ScoreFile): string[][] {
  try {
    return parse(text, {
      ...layoutOf(text),
      bom: true,
      trim: true,
      skip_empty_lines: true,
      record_delimiter: ["\r\n", "\n", "\r"],
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const isAtEnd = error.code === "CSV_QUOTE_NOT_CLOSED" ||
      Number(error.lines) >= linesOf(text.trimEnd()).length;
    return invalid(`${name}:${error.lines}`, isAtEnd ? "cut file; its last row is not whole" : "damaged row");
  }
}

function readEpoch(file: ScoreFile): Partial<Scores> {
  const [header = [], ...records] = recordsIn(file);
  const pairs = (...columns: [string, string]) => {
    const [first, second] = columns.map((column) => header.findIndex((each) => wordsIn(each) === column));
    return first! < 0 || second! < 0
      ? null
      : records.map((cells) => [cells[first!]!, cells[second!]!] as const);
  };
  const index = pairs("model", "eci") ?? pairs("model version", "eci score");
  const scored = index ?? pairs("model version", "mean score");
  // Most of Epoch's files for single benchmarks have these two columns, so only the name tells them apart.
  if (scored && !index && !/swe.?bench/i.test(file.name)) {
    invalid(
      file.name,
      "of the files for single benchmarks, oah reads only swe_bench_verified.csv, by that name",
    );
  }
  if (scored) {
    const { delimiter } = layoutOf(file.text);
    const entries = scored.filter(([name]) => !NO_MODEL.test(wordsIn(name))).map(([name, score]) => ({
      name,
      score: scoreIn(file, name, score, delimiter),
    }));
    const tables = tableOf(index ? "eci" : "swe-bench", entries);
    return tables.length > 0 ? { tables } : invalid(file.name, "no row has a score");
  }
  // This file has both `model` and `Model`, and the second is the index's.
  const [id, name] = [header.indexOf("model_version"), header.indexOf("Model")];
  if (id < 0 || name < 0) {
    const found = capped(header.map((each) => oneLine(each).slice(0, 30)), 6).join(", ") || "nothing";
    invalid(
      `${file.name}:1`,
      `changed columns; oah reads Model with eci or model_version, and found ${found}`,
    );
  }
  const keys = records.filter((cells) => cells[id] && cells[name])
    .map((cells) => [cells[id]!, cells[name]!].map((each) => keyOf(identityOf(each.slice(0, MAX_NAME)))));
  return { names: Object.fromEntries(keys.filter(([from, to]) => from !== to)) };
}

const figure = v.nullish(v.number());
const analysisPage = v.object({
  pagination: v.optional(v.object({ page: v.number(), total_pages: v.number() })),
  data: v.array(v.object({
    name: v.string(),
    pricing: v.nullish(v.object({ price_1m_input_tokens: figure, price_1m_output_tokens: figure })),
    evaluations: v.nullish(
      v.object({ artificial_analysis_coding_index: figure, artificial_analysis_intelligence_index: figure }),
    ),
  })),
});
type Page = v.InferOutput<typeof analysisPage>;

/** One page, a list of them, or several in a row, as a loop over `curl` prints them. */
function pagesIn({ name, text }: ScoreFile): Page[] {
  let depth = 0;
  const listed = text.replace(/"(?:[^"\\]+|\\.)*"?|[[\]{}]/g, (token) => {
    if (token === "{" || token === "[") depth++;
    return (token === "}" || token === "]") && --depth === 0 ? `${token},` : token;
  });
  let values: unknown[];
  try {
    values = JSON.parse(`[${listed.trim().replace(/,$/, "")}]`).flat();
  } catch {
    return invalid(name, depth > 0 ? "cut file; its JSON does not end" : "this is not JSON");
  }
  return values.map((value) => {
    const page = v.safeParse(analysisPage, value);
    if (page.success) return page.output;
    return v.is(v.object({ error: v.string() }), value)
      ? invalid(name, "this is an error reply, not scores; check the key and the quota")
      : invalid(
        name,
        `changed columns; ${v.getDotPath(page.issues[0]) ?? "the top level"} is not as expected`,
      );
  });
}

function readAnalysis(files: ScoreFile[]): Table[] {
  const pages = files.flatMap(pagesIn);
  const where = capped(files.map(({ name }) => name), 3).join(", ");
  const total = pages.reduce((most, { pagination }) => Math.max(most, pagination?.total_pages ?? 0), 0);
  const present = new Set(
    pages.flatMap(({ pagination }) => pagination && pagination.page <= total ? pagination.page : []),
  );
  if (present.size < total) invalid(where, `cut download; ${present.size} of its ${total} pages are here`);
  const entries = (index: "coding" | "intelligence") =>
    pages.flatMap(({ data }) => data).map(({ name, evaluations, pricing }) => ({
      name,
      score: evaluations?.[`artificial_analysis_${index}_index`],
      price: blendedPrice(pricing?.price_1m_input_tokens ?? NaN, pricing?.price_1m_output_tokens ?? NaN) ||
        undefined,
    }));
  const tables = [
    ...tableOf("aa-coding", entries("coding")),
    ...tableOf("aa-intelligence", entries("intelligence")),
  ];
  return tables.length > 0 ? tables : invalid(where, "changed columns; no row has a score");
}

/** Epoch AI's CSV files and Artificial Analysis's pages, told apart by their content. One bad file refuses all. */
export function readScoreFiles(given: ScoreFile[]): Partial<Scores> {
  const files = given.map(({ name, text }) => ({ name, text: withoutColour(text).replace(FENCE, "") }));
  for (const { name, text } of files) {
    if (text.trim() === "") invalid(name, "empty file");
    if (isHtml(text)) invalid(name, "an HTML page, not scores");
    if (text.startsWith("PK\x03\x04")) invalid(name, "a zip archive; unpack it, and import the files in it");
    if (text.includes("\0")) invalid(name, "this is not UTF-8 text");
    if (text.split(/[,;\r\n[{]|\S\t/, MAX_VALUES + 1).length > MAX_VALUES) {
      invalid(name, "more than 500,000 values");
    }
  }
  const { json = [], csv = [] } = Object.groupBy(
    files,
    ({ text }) => /^\s*([[{]|\/[/*])/.test(text) ? "json" : "csv",
  );
  const parts = [...csv.map(readEpoch), ...(json.length > 0 ? [{ tables: readAnalysis(json) }] : [])];
  return { ...Object.assign({}, ...parts), tables: parts.flatMap(({ tables }) => tables ?? []) };
}
