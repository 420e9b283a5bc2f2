// The two columns in which a plan, a status and a summary are shown.

/** A mode's lines on a screen. `after` is the label of the ordinary lines that they follow. */
export interface Section {
  after: string;
  label: string;
  lines: string[];
}

export function labelled(label: string, lines: string[]): string[] {
  return lines.map((line, index) => (index === 0 ? label : "").padEnd(11) + line);
}

/** `ordinary` has the lines under each label, in their order. A label without lines is left out. */
export function screen(ordinary: Record<string, string[]>, sections: Section[] = []): string[] {
  return Object.entries(ordinary).flatMap(([label, lines]) => [
    ...labelled(label, lines),
    ...sections.filter(({ after }) => after === label).flatMap((each) => labelled(each.label, each.lines)),
  ]);
}
