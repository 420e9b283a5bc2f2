// An issue's comments are the factory's memory, since the next step may be taken on another machine.
import * as v from "valibot";
import { shownText } from "../github/feedback/quoting.ts";
import { type Actor, handsOn, isCollaborator, said, type Trust } from "../github/feedback/trust.ts";

const MARKER = /^<!-- oah-factory (\{[^\n]*?\}) -->/;
const COMMAND = /^`?\/oah[ \t]+([a-z]+)`?(?:\s+([^]*))?$/i;
const MAX_REPLY = 4000;

const keys = v.array(v.string());
const commit = v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/));
const note = v.variant("kind", [
  v.object({
    kind: v.literal("question"),
    code: v.string(),
    /** The same for the same question, so that its answer fits no other. */
    subject: v.string(),
    /** The pull request's head at the time. */
    head: v.nullable(commit),
    /** Each choice that `/oah CHOICE` may name, and whether it needs words. */
    choices: v.record(v.string(), v.boolean()),
    /** The choice that a reply in plain words makes. */
    plain: v.nullable(v.string()),
  }),
  v.object({
    kind: v.literal("corrected"),
    from: commit,
    head: commit,
    keys,
    /** The threads that a clean run at `head` resolves, and the checks that such a run needs. */
    addressed: keys,
    required: keys,
  }),
  v.object({ kind: v.literal("resolved"), keys }),
]);

export type Marker = v.InferOutput<typeof note>;
export type NoteOf<Kind> = Extract<Marker, { kind: Kind }>;

export const comment = v.object({ ...said.entries, viewerDidAuthor: v.optional(v.boolean(), false) });
export type Comment = v.InferOutput<typeof comment>;

export interface IssueQuestion extends NoteOf<"question"> {
  /** What was asked. */
  text: string;
  /** How many corrections had been made by then. */
  corrections: number;
  answer: { id: string; by: string; choice: string; text: string } | null;
}

export interface Conversation {
  questions: IssueQuestion[];
  corrections: NoteOf<"corrected">[];
  resolved: string[];
  /** What collaborators have written, with the question where it is an answer. */
  replies: { id: string; by: string; text: string; to: IssueQuestion | null }[];
}

export const withNote = (note: Marker, text: string): string =>
  `<!-- oah-factory ${JSON.stringify(note).replaceAll(">", "\\u003e")} -->\n${text}`;

function noteIn(body: string): Marker | null {
  try {
    return v.parse(note, JSON.parse(MARKER.exec(body)?.[1] ?? ""));
  } catch {
    return null;
  }
}

/** A factory writes as a collaborator, as this token's app, or as the repository's own workflows. */
function mayBeFactory(comment: Comment, trust: Trust): boolean {
  const isOurs = (who: Actor) =>
    who?.__typename === "Bot" &&
    (who.login === "github-actions" || (comment.viewerDidAuthor && who.login === comment.author?.login));
  return handsOn(comment).every((who) => isOurs(who) || isCollaborator(who, trust));
}

/** What a reply chooses. Quoted lines choose nothing: they may be the question's own examples. */
function choiceIn(reply: string, { choices, plain }: IssueQuestion): { choice: string; text: string } | null {
  const own = reply.split("\n").filter((line) => !/^\s*>/.test(line)).join("\n").trim();
  const [, written, words = ""] = COMMAND.exec(own) ?? [];
  if (written === undefined) return own && plain ? { choice: plain, text: reply } : null;
  const choice = written.toLowerCase();
  return Object.hasOwn(choices, choice) && (words || !choices[choice]) ? { choice, text: words } : null;
}

export function readConversation(comments: Comment[], trust: Trust): Conversation {
  const talk: Conversation = { questions: [], corrections: [], resolved: [], replies: [] };
  for (const comment of comments) {
    const { id, body, author } = comment;
    const text = shownText(body).slice(0, MAX_REPLY).toWellFormed();
    const note = mayBeFactory(comment, trust) ? noteIn(body) : null;
    if (note?.kind === "question") {
      const asked = /```text\n([^]*?)(\n```|$)/.exec(text)?.[1] ?? "";
      talk.questions.push({ ...note, text: asked, corrections: talk.corrections.length, answer: null });
    } else if (note?.kind === "corrected") talk.corrections.push(note);
    else if (note?.kind === "resolved") talk.resolved.push(...note.keys);
    else if (text && !MARKER.test(body) && handsOn(comment).every((who) => isCollaborator(who, trust))) {
      const last = talk.questions.at(-1);
      const chosen = last && !last.answer ? choiceIn(text, last) : null;
      if (chosen) last!.answer = { id, by: author!.login, ...chosen };
      if (chosen || !COMMAND.test(text)) {
        talk.replies.push({ id, by: author!.login, text, to: chosen ? last! : null });
      }
    }
  }
  return talk;
}
