import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { basename, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { certificateIn } from './certificate.js';
import { installFromConda } from './conda.js';
import { installJars, QUICK } from './jars.js';
import { freePorts, serverCache } from './processes.js';

const [OPENSEARCH, ELASTICSEARCH] = ['3.5.0', '8.19.4'];
const NOBODY = 65_534;

async function installOpenSearch() {
  const folder = await installFromConda('opensearch', OPENSEARCH);
  return { home: join(folder, 'libexec', 'opensearch'), java: join(folder, 'lib', 'jvm') };
}

/** The distribution that Elastic publishes for testing plugins: the whole server, with no module but security. */
async function installElasticsearch() {
  const home = serverCache(`elasticsearch-${ELASTICSEARCH}`);
  if (!existsSync(home)) {
    const artifact = `org.elasticsearch.distribution.integ-test-zip:elasticsearch:${ELASTICSEARCH}:zip`;
    const folder = (await installJars('elasticsearch-zip', [], [artifact])).slice(0, -1);
    execFileSync('python3', ['-m', 'zipfile', '-e', `elasticsearch-${ELASTICSEARCH}.zip`, '.'], {
      cwd: folder,
    });
    renameSync(join(folder, `elasticsearch-${ELASTICSEARCH}`), home);
  }
  return { home };
}

export const INSTALLERS = { opensearch: installOpenSearch, elasticsearch: installElasticsearch };

const [USER, PASSWORD] = ['tester', 'secret-of-tests'];

/** The privileges that the manual says each use needs. */
function rolesOfManual() {
  const page = readFileSync(new URL('../../../docs/services.md', import.meta.url), 'utf8');
  const rows = page.matchAll(/^\| (Searching|Loading) +\|(.*)\|$/gm);
  return Object.fromEntries(Array.from(rows, ([, use, cell]) => [use, cell.match(/(?<=`)\w+(?=`)/g)]));
}

/** Elasticsearch gets TLS, and users who may only search and only load. conda-forge's OpenSearch has no security plugin. */
function secure(servers, home, env) {
  const { certificate, key } = certificateIn(servers.folder);
  for (const file of [certificate, key]) cpSync(file, join(home, 'config', basename(file)));
  writeFileSync(
    join(home, 'config', 'roles.yml'),
    Object.entries(rolesOfManual())
      .map(([role, privileges]) => `${role}: {indices: [{names: ['*'], privileges: [${privileges}]}]}\n`)
      .join(''),
  );
  for (const [user, role] of [
    [USER, 'superuser'],
    ['reader', 'Searching'],
    ['loader', 'Loading'],
  ])
    execFileSync(
      'bash',
      [join(home, 'bin', 'elasticsearch-users'), 'useradd', user, '-p', PASSWORD, '-r', role],
      { env: { ...process.env, ...env } },
    );
  const ssl = { enabled: true, certificate: basename(certificate), key: basename(key) };
  return {
    tlsCa: certificate,
    login: { CITYTRACE_SEARCH_USERNAME: USER, CITYTRACE_SEARCH_PASSWORD: PASSWORD },
    settings: {
      'xpack.security.enabled': true,
      ...Object.fromEntries(
        Object.entries(ssl).map(([name, value]) => [`xpack.security.http.ssl.${name}`, value]),
      ),
    },
  };
}

/** One node. It runs from a copy, since both refuse to run as root, and another user may not reach the cache. */
export async function startSearch(servers, kind, { settings = {}, isQuick = true } = {}) {
  const installed = await INSTALLERS[kind]();
  const home = join(servers.folder, kind);
  cpSync(installed.home, home, { recursive: true });
  if (installed.java) cpSync(installed.java, join(home, 'jdk'), { recursive: true, dereference: true });
  for (const folder of ['tmp', 'plugins', 'logs']) mkdirSync(join(home, folder), { recursive: true });
  execFileSync('chmod', ['-R', 'u+x', join(home, 'bin')]);
  const [port, transportPort] = await freePorts(2);
  const all = {
    'discovery.type': 'single-node',
    'network.host': '127.0.0.1',
    'http.port': port,
    'transport.port': transportPort,
    'cluster.routing.allocation.disk.threshold_enabled': false,
    ...settings,
  };
  const prefix = kind === 'opensearch' ? 'OPENSEARCH' : 'ES';
  const systemJava = () =>
    /java\.home = (.*)/.exec(execFileSync('sh', ['-c', 'java -XshowSettings:properties -version 2>&1']))[1];
  const env = {
    [`${prefix}_JAVA_HOME`]: installed.java ? join(home, 'jdk') : systemJava(),
    [`${prefix}_JAVA_OPTS`]: isQuick ? `-Xms768m -Xmx768m ${QUICK}` : '-Xms2g -Xmx2g',
    [`${prefix}_TMPDIR`]: join(home, 'tmp'),
    HOME: home,
  };
  const { tlsCa, login, settings: security } = kind === 'elasticsearch' ? secure(servers, home, env) : {};
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) {
    chmodSync(servers.folder, 0o711);
    execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, home]);
  }
  const url = `${tlsCa ? 'https' : 'http'}://127.0.0.1:${port}`;
  async function ask(method, path, body) {
    const options = {
      method,
      headers: { 'content-type': 'application/json' },
      ...(tlsCa && { ca: readFileSync(tlsCa), auth: `${USER}:${PASSWORD}` }),
      maxHeaderSize: 2 ** 24,
    };
    const request = (tlsCa ? https : http)
      .request(url + path, options)
      .end(typeof body === 'string' ? body : JSON.stringify(body));
    return json((await once(request, 'response'))[0]);
  }
  let pid;
  const start = async () => {
    const flags = Object.entries({ ...all, ...security }).map(([key, value]) => `-E${key}=${value}`);
    pid = servers.start(kind, ['bash', join(home, 'bin', kind), ...flags], env, { ...user, cwd: home });
    await servers.waitUntil(kind, async () =>
      /green|yellow/.test((await ask('GET', '/_cluster/health')).status),
    );
  };
  await start();
  return { url, tlsCa, login, ask, start, kill: () => servers.kill(pid) };
}
