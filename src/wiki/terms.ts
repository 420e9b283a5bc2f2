// Korean joins particles and endings to its words, and is free about the spaces in compounds. So a word loses its
// ending, and the rest is taken in overlapping pairs of syllables. That needs no dictionary.
import { stemmer } from "stemmer";

export interface SearchWord {
  /** A text has the word if it has half of these. */
  terms: string[];
  /** The last pair, where the syllable that was taken for a particle may belong to the noun, as in 접근경로. */
  doubtful: string | null;
}

const PAIRED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー";
const OTHER = `[[\\p{L}\\p{M}\\p{N}]--[가-힣${PAIRED}]]`;
const RUN = new RegExp(`[가-힣]+|[${PAIRED}]+|${OTHER}+`, "gv");
const IS_PAIRED = new RegExp(`^[${PAIRED}]`, "u");
const CAMEL_HUMP = /(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;

const PARTICLE =
  "(?:에서|에게|한테|으로[서써]?|로[서써]|부터|까지|처럼|보다|마다|조차|밖에|이나|이랑|이란|이?라[고는면]|" +
  "[을를은는이가의에와과로도만])";
const VERB_TAIL =
  "(?:다|다고|다는|다면|고|는|는데|는지|나요|면|며|지|지만|기|게|여|도록|려고|려면|세요|자|므로|거나|던|서|야|요|줘|주세요|니다)";
const VERB =
  `(?:(?:[하되]|시키)${VERB_TAIL}|(?:[해돼했됐한된합됩]|하였|되었|되어|시[켜켰킨킵])습?${VERB_TAIL})`;
const COPULA = "(?:입니다|이다|이고|이며|이면|이었다|였다|인지|[었았]?습니다|[었았는]다)";
const ENDING = `(?:${VERB}${PARTICLE}?|${COPULA}|들?${PARTICLE}{1,2}|들)`;
const STEM = new RegExp(`^(.+?)${ENDING}$`);
const ONLY_ENDING = new RegExp(`^${ENDING}$`);
/** Many nouns end in one of these particles. */
const ALSO_IN_NOUNS = /^[이가의와과로도만]/;

const FILLER = new Set(
  ("a about after all also an and any are as at be been before but by can did do does each for from had has have how i " +
    "if in into is it its may more must my no none not of on once only or our should so than that the their them then " +
    "there these they this to us was we were what when where which while who why will with would you your " +
    "그 및 등 수 것 때 더 안 또는 그리고 그래서 하지만 대한 대해 위한 위해 있다 있는 없다 없는 않는다 않다 않고 않게 왜 어떻게 무엇 모든")
    .split(" "),
);

function pairsOf(text: string): string[] {
  const letters = [...text];
  return letters.length < 2 ? letters : letters.slice(1).map((letter, index) => letters[index] + letter);
}

function koreanWord(run: string): SearchWord | null {
  const stem = STEM.exec(run)?.[1] ?? run;
  // After a foreign word, as in Redis에서, the ending stands alone.
  if (FILLER.has(run) || (ONLY_ENDING.test(run) && !/^[이가의와과로도만]{2}/.test(run))) return null;
  if (stem === run) return { terms: pairsOf(run), doubtful: null };
  // 키를 is a noun and a particle, and 경로 is one noun.
  if (stem.length === 1) {
    return { terms: FILLER.has(stem) ? [run.slice(0, 2)] : [stem, run.slice(0, 2)], doubtful: null };
  }
  const isDoubtful = ALSO_IN_NOUNS.test(run.slice(stem.length));
  return { terms: pairsOf(stem), doubtful: isDoubtful ? run.slice(stem.length - 1, stem.length + 1) : null };
}

function spacedWord(run: string): SearchWord | null {
  const parts = run.split(CAMEL_HUMP);
  const terms = (parts.length > 1 ? [run, ...parts] : parts)
    .map((part) => part.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, ""))
    .filter((part) => part.length > 1 && !FILLER.has(part));
  return terms.length === 0 ? null : { terms: terms.map(stemmer), doubtful: null };
}

/** Returns a function that splits a text into its telling words. It remembers them, so make one for each search. */
export function wordReader(): (text: string) => SearchWord[] {
  const known = new Map<string, SearchWord | null>();
  const read = (run: string) =>
    run.length > 64 && !IS_PAIRED.test(run)
      ? null
      : /^[가-힣]/.test(run)
      ? koreanWord(run)
      : IS_PAIRED.test(run)
      ? { terms: pairsOf(run), doubtful: null }
      : spacedWord(run);
  return (text) => {
    const words: SearchWord[] = [];
    // macOS writes Hangul in file names as separate letters.
    for (const run of text.normalize("NFKC").match(RUN) ?? []) {
      let word = known.get(run);
      if (word === undefined) known.set(run, word = read(run));
      if (word) words.push(word);
    }
    return words;
  };
}
