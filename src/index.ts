export { demo, type DemoOptions, type DemoStep } from './demo/demo.js';
export { CitytraceError } from './errors.js';
export { generateMetro, type GenerateMetroOptions, type Tap } from './metro/generate/generate.js';
export { metroSimilar, type MetroSimilarOptions, type SimilarPair } from './metro/similar.js';
export type { MetroOptions } from './metro/taps/rules.js';
export { metroTrips, type Trip } from './metro/trips.js';
export type { Progress, Result, Summary } from './run/options.js';
export { setjoin, type SetjoinOptions, type SetPair } from './setjoin/setjoin.js';
export type { Input } from './table/spec.js';
