import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { errorMessage, inputError, usageError } from '../errors.js';

export interface Metric {
  /** One that ends in `_total` is a counter. */
  readonly name: string;
  readonly help: string;
  /** With a `label`, a value for each of its values, which are our own words. */
  readonly value: number | Record<string, number>;
  readonly label?: string;
}

function exposition({ name, help, value, label }: Metric): string {
  const samples =
    typeof value === 'number'
      ? [`${name} ${value}`]
      : Object.entries(value).map(([key, count]) => `${name}{${label}="${key}"} ${count}`);
  return [
    `# HELP ${name} ${help}`,
    `# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}`,
    ...samples,
    '',
  ].join('\n');
}

/** Serves `/metrics` for Prometheus, and `/health`, which fails while there is `trouble`. */
export async function serveMetrics(
  address: string | number,
  metrics: () => Metric[],
  trouble: () => string | undefined,
): Promise<Server> {
  const [, host = '127.0.0.1', port] = /^(?:\[?(.+?)\]?:)?(\d{1,5})$/.exec(String(address)) ?? [];
  if (!(Number(port) >= 1 && Number(port) <= 65_535))
    throw usageError(`--metrics ${address}: give a PORT on loopback, or HOST:PORT.`);
  const server = createServer(({ url = '' }, response) => {
    const [path, fault] = [url.split('?')[0], trouble()];
    const [status, text] =
      path === '/metrics'
        ? [200, metrics().map(exposition).join('')]
        : /^\/healthz?$/.test(path)
          ? [fault ? 503 : 200, `${fault ?? 'ok'}\n`]
          : [404, 'Try /metrics or /health.\n'];
    response
      .writeHead(status, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8', connection: 'close' })
      .end(text);
  });
  await once(server.listen(Number(port), host), 'listening').catch((error) =>
    Promise.reject(inputError(`--metrics ${address}: ${errorMessage(error)}. Choose another port.`)),
  );
  return server;
}
