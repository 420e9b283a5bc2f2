/** The local day, as 2027-01-31. */
export function dayOf(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Text that oah will read back from a file: control characters and broken ones would not survive that. */
export const storable = (text: string): string => text.toWellFormed().replace(/[^\P{Cc}\t\n]|\ufffd/gu, " ");

interface Properties {
  title: string;
  date: string;
  sources: string[];
  tags: string[];
  lesson?: string;
}

/** A JSON string is a YAML string too. */
export function frontMatter({ title, date, sources, tags, lesson }: Properties): string {
  const list = (items: string[]) => `[${items.map((item) => JSON.stringify(item)).join(", ")}]`;
  return `---\ntitle: ${JSON.stringify(title)}\ndate: ${date}\nsources: ${list(sources)}\ntags: ${
    list(tags)
  }\n${lesson ? `lesson: ${lesson}\n` : ""}---\n`;
}
