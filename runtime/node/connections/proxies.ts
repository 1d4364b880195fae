// HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
import type { Agent, AgentOptions } from 'node:http';
import { type ConnectionOptions, checkServerIdentity, type PeerCertificate } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import type { Config } from '../../core/config/config.js';
import { CapsmithError } from '../../core/error.js';
import { httpUrl } from '../../core/http-syntax.js';

/** Gives nothing for an origin that is reached directly. */
type FindProxy = (origin: string) => { createAgent(): Agent; tls: ConnectionOptions } | undefined;

function readProxy(config: Config, name: 'HTTP_PROXY' | 'HTTPS_PROXY'): string {
  const text = config[name] ?? '';
  const url = !text || text.includes('://') ? text : `http://${text}`;
  if (!url || httpUrl(url)) return url;
  throw new CapsmithError(
    'misconfigured',
    `${name} is not an HTTP proxy's address. Write it like http://proxy.example.com:3128.`,
  );
}

/** An entry is a host with any port, and covers its subdomains. */
function isExempt({ hostname, port, protocol }: URL, noProxy = ''): boolean {
  const names = [`.${hostname}`, `.${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  return (noProxy.toLowerCase().match(/[^,\s]+/g) ?? []).some(
    (entry) => entry === '*' || names.some((name) => name.endsWith(entry.replace(/^\*?\.?/, '.'))),
  );
}

export function openProxies(config: Config, options: AgentOptions): FindProxy {
  const plain = readProxy(config, 'HTTP_PROXY');
  const secure = readProxy(config, 'HTTPS_PROXY') || plain;
  return (origin) => {
    const url = new URL(origin);
    // Proxies commonly refuse to tunnel to port 80, so plain HTTP is forwarded.
    const [proxy, ProxyAgent] =
      url.protocol === 'https:' ? [secure, HttpsProxyAgent] : [plain, HttpProxyAgent];
    if (!proxy || isExempt(url, config.NO_PROXY)) return undefined;
    const createAgent = (): Agent => new ProxyAgent(proxy, options);
    // Through a tunnel, the agents would check an IP address's certificate against "localhost".
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const check = (_: string, peer: PeerCertificate) => checkServerIdentity(host, peer);
    return { createAgent, tls: { checkServerIdentity: check } };
  };
}
