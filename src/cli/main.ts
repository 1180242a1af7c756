#!/usr/bin/env node
import { languageOfLocale } from '../language/catalogue.js';
import type { Language } from '../language/say.js';
import { completionsOf, QUERY } from './completion.js';
import { withListsJoined } from './powershell.js';
import { programFor } from './program.js';

// A closed pipe is reported to whoever writes rows. For help and messages it is no fault.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const words = withListsJoined(process.argv.slice(2));
// Help and errors in the flags come before the flags are parsed.
const asked = /(?:^|\0)--lang[=\0](en|zh)(?:\0|$)/i.exec(words.join('\0'))?.[1].toLowerCase() as
  Language | undefined;
const program = programFor(words, asked ?? languageOfLocale());
if (words[0] === QUERY) process.stdout.write(completionsOf(program, words.slice(1)));
else await program.parseAsync(words, { from: 'user' });
