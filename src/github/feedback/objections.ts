// Which of a pull request's threads, reviews and checks become findings, and in what words.
import template from "../../../templates/briefs/objection.md" with { type: "text" };
import { digestOf, fill, unique } from "../../platform/text.ts";
import type { Objection } from "../../task/feedback_state.ts";
import { label, quote, shownText } from "./quoting.ts";
import type { Thread } from "./threads.ts";
import { handsOn, isCollaborator, isListedBot, nameOf, type Said, type Trust } from "./trust.ts";

/** What one objection may quote. */
export const MAX_QUOTED = 4000;
const MAX_COMMENTS = 8;

interface Weighed {
  objections: Objection[];
  /** What does not count and why, one line each. None of it holds the words themselves. */
  ignored: string[];
}

export const keyOf = async (...parts: unknown[]): Promise<string> => (await digestOf(...parts)).slice(0, 16);
export const detailOf = (lines: string[]): string => fill(template, { quote: lines.join("\n") }).trimEnd();
const placeOf = ({ path, line }: Thread): string =>
  `${label(path ?? "the change", 200)}${line ? `:${line}` : ""}`;

/** Why these words do not count, or null where they do. */
function whyNot(comment: Said, trust: Trust): string | null {
  const hands = handsOn(comment);
  const at = hands.findIndex((who) => !isCollaborator(who, trust) && !isListedBot(who, trust));
  if (at < 0) return comment.state === "PENDING" ? "in a review that is not submitted yet" : null;
  const who = hands[at] ?? null;
  const lack = !who
    ? ""
    : who.__typename === "Bot"
    ? ", which is not in [review] bots"
    : ", who has no write access";
  return `${at === 0 ? "written" : "edited"} by ${nameOf(who)}${lack}`;
}

/** Bots rewrite their comments to report progress, which makes no new objection. A person's edit does. */
const identity = ({ id, body, author }: Said) => author?.__typename === "Bot" ? id : [id, body];

export const threadKey = (id: string, comments: Said[]): Promise<string> =>
  keyOf("thread", id, comments.map(identity));

export const isBotOnly = (comments: Said[], trust: Trust): boolean =>
  comments.length > 0 && comments.flatMap(handsOn).every((who) => isListedBot(who, trust));

function quoteAll(comments: Said[]): string[] {
  const left = comments.length - MAX_COMMENTS;
  const shown = left > 0 ? [comments[0]!, ...comments.slice(left + 1)] : comments;
  return [
    ...shown.flatMap(({ author, body }) => [
      `${label(nameOf(author))} wrote:`,
      ...quote(shownText(body), Math.floor(MAX_QUOTED / shown.length)),
    ]),
    ...left > 0 ? [`(${left} of the early replies are left out.)`] : [],
  ];
}

export async function weighThreads(threads: Thread[], trust: Trust): Promise<Weighed> {
  const weighed: Weighed = { objections: [], ignored: [] };
  for (const thread of threads) {
    const { id, comments, isOutdated, path, line } = thread;
    const counted = comments.filter((comment) => !whyNot(comment, trust));
    const reasons = unique(comments.flatMap((comment) => whyNot(comment, trust) ?? []));
    weighed.ignored.push(...reasons.map((why) => `a comment on ${placeOf(thread)}, ${why}`));
    if (counted.length === 0) continue;
    if (isOutdated && !counted.some((each) => each !== comments[0] && isCollaborator(each.author, trust))) {
      weighed.ignored.push(
        `a thread on ${
          placeOf(thread)
        }, whose lines have changed since; a collaborator's reply makes it count`,
      );
      continue;
    }
    weighed.objections.push({
      key: await threadKey(id, counted),
      source: "thread",
      title: `Review thread of ${label(nameOf(counted[0]!.author))}`,
      detail: detailOf(quoteAll(counted)),
      path: path && label(path, 1000),
      line,
    });
  }
  return weighed;
}

export async function weighReviews(reviews: Said[], trust: Trust): Promise<Weighed> {
  const weighed: Weighed = { objections: [], ignored: [] };
  for (const review of reviews) {
    const why = whyNot(review, trust);
    if (why) weighed.ignored.push(`a review, ${why}`);
    // Without words of its own, its threads say what is wrong.
    if (why || !shownText(review.body)) continue;
    weighed.objections.push({
      key: await keyOf("review", identity(review)),
      source: "review",
      title: `${label(nameOf(review.author))} requests changes`,
      detail: detailOf(quoteAll([review])),
      path: null,
      line: null,
    });
  }
  return weighed;
}
