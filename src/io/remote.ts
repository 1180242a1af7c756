/** A URI of another file system than this machine's. */
export const isRemote = (path: string): boolean => /^(?!file:)[a-z][a-z\d+.-]+:\/\//i.test(path);

/** The files of a cluster, as the process that submits a job sees them. */
export interface RemoteFiles {
  /** All the files in what a URI or a glob names. `readAt` can then read them. */
  list(pattern: string): Promise<{ found: { uri: string; size: number }[]; isGlob: boolean }>;
  /** The URI as `list` would give it. */
  qualify(uri: string): Promise<string>;
  /** Undefined unless it is a folder. */
  namesIn(uri: string): Promise<string[] | undefined>;
  /** An empty hidden file or folder beside `uri`, which goes at the end of the run unless it is renamed. */
  newDraft(uri: string, kind: 'file' | 'folder'): Promise<string>;
  /** A place that all tasks reach, for the length of the run. Undefined if they see this machine's paths. */
  newStagingFolder(): Promise<string | undefined>;
  /** Where tasks can read files of this machine. The folders below `base` keep their names. */
  shareAll(paths: readonly string[], base: string): Promise<{ paths: string[]; base: string }>;
  upload(source: string, uri: string): Promise<void>;
  download(uri: string, target: string): Promise<void>;
  rename(uri: string, to: string): Promise<void>;
  /** Any other request to Spark's driver, and one whose reply is records. */
  call<Reply>(action: string, values?: object): Promise<Reply>;
  fetch(action: string, values: object): Promise<Uint8Array[]>;
}

/** A way from this process to some files of a cluster. */
export interface Reach {
  has(uri: string): boolean;
  readonly files: {
    readAt(uri: string, offset: number, target: Uint8Array): number;
    /** Moves a local file to `attempt`, and renames that to `uri`. */
    put(local: string, attempt: string, uri: string): void;
  };
}

/** An executor's process has one, and the submitting process one for each run. */
export const reaches = new Set<Reach>();

export const filesAround = (uri: string): Reach['files'] =>
  [...reaches].find((reach) => reach.has(uri))!.files;
