import { installFromConda } from '../integration/servers/conda.js';
import { installSpark } from '../integration/servers/spark.js';

/** Each Spark that is tested, and its Java if that is not the system's. */
export const SPARKS = { '3.3.4': '8', '3.5.10': undefined, '4.1.4': undefined, '4.3.0': undefined };

const { JAVA_HOME } = process.env;

/** Gives this process the environment of one Spark. */
export async function useSpark(version) {
  const java = SPARKS[version] ? await installFromConda('openjdk', SPARKS[version]) : JAVA_HOME;
  delete process.env.JAVA_HOME;
  Object.assign(process.env, java && { JAVA_HOME: java }, {
    SPARK_HOME: await installSpark(version),
    SPARK_LOCAL_IP: '127.0.0.1',
  });
}
