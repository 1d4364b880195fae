// A store on a Redis or Valkey server, which replicas can share.
//
// It connects when a call needs it, and never queues or repeats a command. So a server that is down
// fails calls quickly, nothing is counted twice, and calls succeed again as soon as it is back.
import { isIP } from 'node:net';
import { Redis, ReplyError } from 'iovalkey';
import {
  CapsmithError,
  parseStoreUrl,
  Renewable,
  refuseStoreUrl,
  type Store,
} from '../../../runtime/core/index.js';

type Word = string | number;

const TIMEOUT_MS = 2000;
/** After a failure to connect, calls get that same failure for this long. */
const RECONNECT_PAUSE_MS = 250;

/** Each script runs as one atomic step. */
const IF_VALUE = `
  if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
  redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
  return 1`;
const INCREMENT = `
  local count = redis.call('INCR', KEYS[1])
  if count == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
  return count`;

/** The server takes only a positive whole number. */
const roundMs = (ms: number): number => Math.max(1, Math.ceil(ms));

async function connect(url: URL): Promise<Redis> {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const client = new Redis({
    host,
    port: Number(url.port || 6379),
    db: Number(url.pathname.slice(1)),
    username: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
    tls: url.protocol === 'rediss:' ? { servername: isIP(host) ? undefined : host } : undefined,
    family: 0,
    keepAlive: 30_000,
    connectTimeout: TIMEOUT_MS,
    commandTimeout: TIMEOUT_MS,
    disconnectTimeout: 0,
    lazyConnect: true,
    retryStrategy: () => null,
    // The ready check would wait without limit for a server that is loading its data.
    enableReadyCheck: false,
  });
  // The client tells the cause, such as a wrong password or database, only through this event.
  let fault: unknown;
  client.on('error', (error) => {
    fault ??= error;
  });
  try {
    await client.connect();
    await client.ping();
    if (fault) throw fault;
  } catch (error) {
    client.disconnect();
    throw fault ?? error;
  }
  // An idle connection must not keep a finished program alive.
  client.stream.unref();
  return client;
}

/** Apps that share a server do not see each other's entries. */
export function openRedis(text: string, appName: string): Store {
  const url = parseStoreUrl(text);
  if (!url.hostname) refuseStoreUrl('names no host');
  if (!/^(?:\/\d*)?$/.test(url.pathname))
    refuseStoreUrl('has a path that is not a database number');
  if (/%(?![\da-f]{2})/i.test(url.href)) refuseStoreUrl('has a % that is not written as %25');
  const prefix = `capsmith:${appName}:`;
  const connection: Renewable<Redis> = new Renewable(
    async () => {
      const client = await connect(url);
      return client.once('end', () => connection.discard(client));
    },
    () => RECONNECT_PAUSE_MS,
  );

  async function run<T>(command: (client: Redis) => Promise<T>): Promise<T> {
    let client: Redis | undefined;
    try {
      client = await connection.get();
      return await command(client);
    } catch (error) {
      // A host with several addresses fails with a code and no message.
      const cause = String(Object(error).message || Object(error).code).replace(/\.$/, '');
      // A connection that went silent is given up, and so is one whose server became a replica.
      if (client && (!(error instanceof ReplyError) || cause.startsWith('READONLY'))) {
        connection.discard(client);
        client.disconnect();
      }
      throw new CapsmithError(
        'unavailable',
        `The store at ${url.protocol}//${url.host} failed: ${cause}. Check that server and STORE_URL, then try again.`,
      );
    }
  }
  const send = (command: string, ...words: Word[]): Promise<unknown> =>
    run((client) => client.call(command, ...words));
  const runScript = (script: string, key: string, ...words: Word[]): Promise<unknown> =>
    send('EVAL', script, 1, prefix + key, ...words);

  return {
    get: async (key) => (await run((client) => client.get(prefix + key))) ?? undefined,
    async set(key, value, { ttlMs, ifAbsent, ifValue } = {}) {
      const rest = [value, ...(ttlMs === undefined ? [] : ['PX', roundMs(ttlMs)])];
      if (ifValue === undefined)
        return (await send('SET', prefix + key, ...rest, ...(ifAbsent ? ['NX'] : []))) === 'OK';
      return !ifAbsent && (await runScript(IF_VALUE, key, ifValue, 'SET', ...rest)) === 1;
    },
    async delete(key, ifValue) {
      if (ifValue === undefined) return (await send('DEL', prefix + key)) === 1;
      return (await runScript(IF_VALUE, key, ifValue, 'DEL')) === 1;
    },
    increment: async (key, ttlMs) => Number(await runScript(INCREMENT, key, roundMs(ttlMs))),
    async keys(start) {
      const match = `${(prefix + start).replace(/[\\*?[\]]/g, '\\$&')}*`;
      const pages = await run((client) => client.scanStream({ match, count: 1000 }).toArray());
      // A scan may give a key twice.
      return [...new Set<string>(pages.flat())].map((name) => name.slice(prefix.length));
    },
    async close() {
      const client = connection.value;
      // QUIT lets the commands that were sent finish first.
      await client?.quit().catch(() => client.disconnect());
    },
  };
}
