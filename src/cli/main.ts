#!/usr/bin/env node
import { completionsOf, QUERY } from './completion.js';
import { program } from './program.js';

// A closed pipe is reported to whoever writes rows. For help and messages it is no fault.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const [first, ...words] = process.argv.slice(2);
if (first === QUERY) process.stdout.write(completionsOf(program, words));
else await program.parseAsync();
