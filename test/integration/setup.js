import { Servers } from './servers/processes.js';
import { startSpark } from './servers/spark.js';

/** Starts every server once for all the integration tests. One that cannot start fails the run. */
export default async function setup({ provide }) {
  const servers = new Servers();
  try {
    provide('spark', await startSpark(servers));
  } catch (error) {
    servers.stop();
    throw error;
  }
  return servers.stop;
}
