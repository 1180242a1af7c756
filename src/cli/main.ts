#!/usr/bin/env node
import { completionsOf, QUERY } from './completion.js';
import { programFor } from './program.js';

// A closed pipe is reported to whoever writes rows. For help and messages it is no fault.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const words = process.argv.slice(2);
const program = programFor(words);
if (words[0] === QUERY) process.stdout.write(completionsOf(program, words.slice(1)));
else await program.parseAsync();
