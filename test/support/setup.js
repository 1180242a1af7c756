import fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env.CITYTRACE_SEED ?? 20180901) });

// The command line speaks the locale's language.
delete process.env.LC_ALL;
process.env.LC_MESSAGES = 'C';
