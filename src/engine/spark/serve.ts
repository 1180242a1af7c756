// The program that an executor starts. It imports nothing before it knows that this Node can run the rest.
const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  process.stderr.write(`too old: ${process.version}`);
  process.exit(1);
}
void import('./executor.js');

export {};
