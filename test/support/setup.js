import fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env.CITYTRACE_SEED ?? 20180901) });
