/** A file, or bytes that the report holds in base64. */
export type Attachment = { name: string } & ({ path: string } | { body: string });

export interface Test {
  title: string;
  flows: string[];
  status: "passed" | "failed" | "skipped";
  error: string;
  /** No browser started, which says nothing about the work. */
  couldNotRun: boolean;
  entrypoints: string[];
  accounts: string[];
  assertions: string[];
  attachments: Attachment[];
}

export interface TestReport {
  startedAt: number;
  /** Where the tests were, if the report says. */
  folder: string | null;
  /** Those outside any test. */
  errors: string[];
  tests: Test[];
}
