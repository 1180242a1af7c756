/** A word of a command that is shown to the user, quoted for the system's shell where it has to be. */
export function shellWord(word: string): string {
  if (process.platform === 'win32')
    return /^[\p{L}\w./\\:=+-]+$/u.test(word) ? word : `"${word.replaceAll('"', '""')}"`;
  return /^[\p{L}\w./:=@,+-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
