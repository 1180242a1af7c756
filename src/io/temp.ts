import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { fileError } from '../errors.js';
import { markTemporary, removeTemporary } from './leftovers.js';
import { OWNER, removeOrphans } from './orphans.js';

/** A run's own folder, readable by its user alone, and made when first asked for. */
export class TempFolder {
  private made?: string;
  private files = 0;
  private readonly cleanUps: (() => void)[] = [];

  constructor(private readonly parent: string) {}

  get path(): string {
    if (this.made === undefined) {
      try {
        mkdirSync(this.parent, { recursive: true });
        removeOrphans(this.parent);
        this.made = mkdtempSync(join(this.parent, OWNER));
      } catch (error) {
        throw fileError(`--temp ${this.parent}`, error);
      }
      markTemporary(this.made);
    }
    return this.made;
  }

  newFile(extension: string): string {
    return join(this.path, `file-${this.files++}${extension}`);
  }

  /** For what has to last as long as the files do. */
  onRemove(cleanUp: () => void): void {
    this.cleanUps.push(cleanUp);
  }

  remove(): void {
    for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
    if (this.made !== undefined) removeTemporary(this.made);
  }
}
