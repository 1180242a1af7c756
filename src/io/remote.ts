/** A URI of another file system than this machine's. */
export const isRemote = (path: string): boolean => /^(?!file:)[a-z][a-z\d+.-]+:\/\//i.test(path);

/** The files of a cluster. */
export interface RemoteFiles {
  /** All the files in what a URI or a glob names. */
  list(pattern: string): Promise<{ found: { uri: string; size: number }[]; isGlob: boolean }>;
  read(uri: string, size: number, start?: number): AsyncIterable<Uint8Array>;
  /** The URI as `list` would give it. */
  qualify(uri: string): Promise<string>;
  /** An empty hidden file beside `uri`, which goes at the end of the run unless it is renamed. */
  newDraft(uri: string): Promise<string>;
  upload(source: string, uri: string): Promise<void>;
  rename(uri: string, to: string): Promise<void>;
}
