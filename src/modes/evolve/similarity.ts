// How alike two specs, and two sets of questions, are. docs/evolve.md defines both measures.
import { oneLine } from "../../platform/text.ts";
import { wordReader } from "../../wiki/terms.ts";

const SAME_QUESTION = 0.7;
const REPEATED_SHARE = 0.7;
const [LOOKED_BACK, REPEATED_IN] = [3, 2];

/** Search passes over these words, but they decide what a requirement means. */
const NEGATION = /\b(?:no|not|never|none|cannot|without)\b|n['’]t\b|않|없|못|(?<![가-힣])안(?=[ 된되한하])/gi;
const DECISIVE = /\d+(?:\.\d+)?|[<>=]+|\b(?:before|after|only|more|once|or|may)\b|또는/gi;

/** Search knows the endings of Korean statements, and few of those of questions. */
const asStatement = (text: string): string =>
  text.replace(/니까(?![가-힣])/g, "니다").replace(
    /(?:할까|하는가|될까|되는가|인가|일까)요?(?![가-힣])/g,
    "한다",
  );

function termsOf(written: string): Set<string> {
  const text = asStatement(written.normalize("NFC"));
  const isNegated = (text.match(NEGATION)?.length ?? 0) % 2 === 1;
  // In Korean the ending of a negated verb, as in 하지 않는다, is no telling word either.
  const rest = text.replace(/않[가-힣]*|없[가-힣]*/g, " ").replace(NEGATION, " ");
  return new Set([
    ...wordReader()(rest).flatMap(({ terms }) => terms),
    ...rest.match(DECISIVE)?.map((word) => `=${word.toLowerCase()}`) ?? [],
    ...isNegated ? ["=not"] : [],
  ]);
}

/**
 * Equal for texts with the same telling words, in any order and inflection. One other word may be a new requirement,
 * so none may differ.
 */
export function meaningOf(text: string): string {
  const terms = termsOf(oneLine(text));
  return JSON.stringify(terms.size > 0 ? [...terms].sort() : oneLine(text));
}

/** The parts that both have, as a share of the parts that either has. */
export function similarity(a: readonly string[], b: readonly string[]): number {
  const [ours, theirs] = [new Set(a), new Set(b)];
  const either = ours.union(theirs).size;
  return either === 0 ? 1 : ours.intersection(theirs).size / either;
}

/** Whether most of these questions were asked in two of the last three generations. */
export function repeatsEarlier(questions: string[], earlier: string[][]): boolean {
  const asked = questions.map(termsOf);
  const isAlike = (a: Set<string>, b: Set<string>) =>
    2 * a.intersection(b).size / (a.size + b.size) >= SAME_QUESTION;
  const overlaps = earlier.slice(-LOOKED_BACK).map((each) => each.map(termsOf)).filter((before) =>
    asked.filter((question) => before.some((other) => isAlike(question, other))).length >=
      REPEATED_SHARE * asked.length
  );
  return asked.length > 0 && overlaps.length >= REPEATED_IN;
}
