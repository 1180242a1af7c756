import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installed, run } from './processes.js';

const PLUGIN = 'org.apache.maven.plugins:maven-dependency-plugin:2.8';

/** For runs that are over before Java's optimising compiler would pay, and are largely the loading of classes. */
export const QUICK =
  '-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -XX:MetaspaceSize=256m';

export const JAVA = ['java', ...QUICK.split(' '), '-XX:+UseSerialGC', '-Djava.net.preferIPv4Stack=true'];

/** Fetches jars from Maven Central: `artifacts` with all they need, and `alone` without. Returns a class path. */
export async function installJars(name, artifacts, alone = []) {
  const folder = await installed(name, async (draft) => {
    const tags = (artifact) =>
      ['groupId', 'artifactId', 'version']
        .map((tag, at) => `<${tag}>${artifact.split(':')[at]}</${tag}>`)
        .join('');
    const dependencies = artifacts.map((artifact) => `<dependency>${tags(artifact)}</dependency>`).join('');
    writeFileSync(
      join(draft, 'pom.xml'),
      `<project><modelVersion>4.0.0</modelVersion>${tags('citytrace:servers:1')}<dependencies>${dependencies}</dependencies></project>`,
    );
    const maven = (...args) =>
      run(['mvn', '-q', '-B', ...args, '-DoutputDirectory=.'], {
        cwd: draft,
        env: { MAVEN_OPTS: `${process.env.MAVEN_OPTS ?? ''} -Xmx512m ${QUICK}` },
      });
    if (artifacts.length > 0) await maven(`${PLUGIN}:copy-dependencies`);
    for (const artifact of alone) await maven(`${PLUGIN}:copy`, `-Dartifact=${artifact}`);
  });
  return join(folder, '*');
}
