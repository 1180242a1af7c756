// Fetches every server ahead of the tests, which would otherwise each wait for their own.
import { installActionlint, installNode, NODES } from './conda.js';
import { installKafka } from './kafka.js';
import { INSTALLERS } from './search.js';
import { prepareSpark } from './spark.js';
import { installStorm } from './storm.js';

// Maven's local repository takes one writer at a time, and so does conda's.
const QUEUES = [
  [prepareSpark],
  [installKafka, installStorm, INSTALLERS.elasticsearch],
  [INSTALLERS.opensearch, installActionlint, ...NODES.map((version) => () => installNode(version))],
];

await Promise.all(
  QUEUES.map(async (queue) => {
    for (const install of queue) await install();
  }),
);
