// Installs what the tests need, and then runs them in a network of their own: Storm and Hadoop cannot be told to
// listen only on loopback. Arguments go to vitest.
import { spawnSync } from 'node:child_process';
import { installKafka } from '../integration/servers/kafka.js';
import { installHadoop } from './hadoop.js';
import { installStormCluster } from './storm.js';
import { SPARKS, useSpark } from './versions.js';

for (const version of Object.keys(SPARKS)) await useSpark(version);
for (const install of [installHadoop, installKafka, installStormCluster]) await install();

const asRoot = process.getuid() === 0 ? [] : ['--map-root-user'];
const inside = ['sh', '-c', 'ip link set lo up && exec npx vitest run --project cluster "$@"', 'sh'];
const { status, error } = spawnSync('unshare', ['--net', ...asRoot, ...inside, ...process.argv.slice(2)], {
  stdio: 'inherit',
});
if (error) throw error;
process.exitCode = status ?? 1;
